// Decides which thread holds each element of each tile, and marks where elements must move.
//
//   let t = a;  o = transpose(t) + t;   =>   o = transpose(t) + convert(t);
//
// A variable keeps one layout: the one that its hints ask for, that of a product that it
// accumulates, or that in which its first value is cheapest. Loads give each thread a run of
// neighbours, so that they can become vectors. The naive twin gives every tile one element at a
// time, in row order.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/lowering/layout_propagation.h"
#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/sequence.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kAtomicStaysInOwner{
    "layout-atomic-stays-in-owner",
    "leaves a tile atomic's result in the thread that ran it, although others hold copies",
    "a tile atomic, fewer elements than threads, its result broadcast"};
constexpr Fault kComparesAxesOnly{
    "layout-compares-axes-only",
    "skips a conversion between layouts that spread the same axes over the threads",
    "two named tiles, different vector widths, an op on both"};
constexpr std::array kFaults = {kAtomicStaysInOwner, kComparesAxesOnly};

Layout vectorLayout(const Type& type, int threads) {
  return blockedLayout(type.shape, threads, kVectorBytes / byteSize(type.element));
}

// Follows the layouts that tiles have already, so that few conversions are needed.
class CheapestLayouts : public LayoutPropagation {
 public:
  CheapestLayouts(const Kernel& kernel, const Faults& faults)
      : LayoutPropagation(kernel.threads), faults_(faults) {
    visit(kernel.body, [&](const Node& node) {
      if (node.is(Op::Assign) && node[0].type().isTile() && node[1].is(Op::Mma) &&
          node[0].shape() == node[1].shape())
        accumulators_.emplace(node[0].variable(), *own(node[1]));
    });
  }

  [[nodiscard]] Layout choose(const Expr& tile) const override {
    return own(tile).value_or(vectorLayout(tile.type(), threads()));
  }

  [[nodiscard]] Layout chooseForVariable(const Stmt& declaration) const override {
    const Type& type = declaration.variable().type();
    const bool columnMajor = declaration.hint(HintKind::ColumnMajor).has_value();
    if (columnMajor || declaration.hint(HintKind::Vector))
      return blockedLayout(type.shape, threads(), declaration.hint(HintKind::Vector).value_or(1),
                           columnMajor);
    if (const auto found = accumulators_.find(declaration.variable()); found != accumulators_.end())
      return found->second;
    return ownOfOperands(declaration, type.shape).value_or(vectorLayout(type, threads()));
  }

 private:
  [[nodiscard]] Layout chooseForAccess(const Node& node) const override {
    return ownOfOperands(node, node[0].shape()).value_or(vectorLayout(node[0].type(), threads()));
  }

  [[nodiscard]] bool canStay(const Expr& tile, const Layout& wanted) const override {
    const Layout& layout = tile.type().layout;
    if (!faults_.has(kAtomicStaysInOwner) && isAtomic(tile.op()) &&
        copyMask(layout, threads()) != 0)
      return false;
    if (faults_.has(kComparesAxesOnly))
      return std::ranges::equal(layout.threadBits, wanted.threadBits, {}, &CoordinateBit::axis,
                                &CoordinateBit::axis);
    return layout == wanted;
  }

  [[nodiscard]] std::optional<Layout> ownOfOperands(const Node& node, const Shape& shape) const {
    for (const Expr& operand : node.operands())
      if (operand.type().isTile() && operand.shape() == shape)
        if (std::optional<Layout> layout = own(operand)) return layout;
    return std::nullopt;
  }

  // The layout that the tile has without any conversion, unless any layout would do.
  [[nodiscard]] std::optional<Layout> own(const Expr& tile) const {
    if (tile.is(Op::Ref)) return tile.type().layout;
    if (tile.is(Op::Mma)) return mmaLayouts(tile.shape(), tile[1].element(), threads()).accumulator;
    if (isAtomic(tile.op())) return chooseForAccess(tile);
    const Rule rule = tile.info().rule;
    if (rule == Rule::Scan) return choose(tile[0]);
    if (rule == Rule::Reduce) return withoutAxis(choose(tile[0]), static_cast<int>(tile.ints()[0]));
    if (rule != Rule::Transpose && rule != Rule::Reshape) return ownOfOperands(tile, tile.shape());

    const std::optional<Layout> inner = own(tile[0]);
    if (!inner) return std::nullopt;
    if (rule == Rule::Reshape) return reshaped(*inner, tile[0].shape(), tile.shape());
    std::vector<int64_t> inverse(tile.ints().size());
    for (size_t axis = 0; axis < inverse.size(); ++axis)
      inverse[tile.ints()[axis]] = static_cast<int64_t>(axis);
    return permuted(*inner, inverse);
  }

  const Faults& faults_;
  std::unordered_map<Variable, Layout> accumulators_;
};

Kernel layOut(const Kernel& kernel, const LayoutPropagation& layouts) {
  std::unordered_map<Variable, Variable> laidOut;
  return lowerTileNodes(kernel, [&](const Node& node, Sequence&) {
    if (node.is(Op::Ref) && node.type().isTile())
      return node.withVariable(laidOut.at(node.variable()));
    if (!node.isStatement()) return node;
    if (node.is(Op::Eval)) return node.withOperand(0, layouts.access(node[0]));
    if (node[0].type().isPlace()) return layouts.access(node);
    if (node.is(Op::Assign))
      return node.withOperand(1, layouts.operand(node[1], node[0].shape(), node[0].type().layout));

    Type type = node.variable().type();
    if (type.isScalar()) return node.withOperand(0, layouts.inLayout(node[0], layouts.copies()));
    type.layout = layouts.chooseForVariable(node);
    const Variable variable = node.variable().withType(type);
    laidOut.emplace(variable, variable);
    return node.withOperand(0, layouts.operand(node[0], type.shape, type.layout))
        .withVariable(variable);
  });
}

Kernel assignLayouts(const Kernel& kernel, const Faults& faults) {
  return layOut(kernel, CheapestLayouts(kernel, faults));
}

Kernel assignLayoutsNaively(const Kernel& kernel) {
  return layOut(kernel, LayoutPropagation(kernel.threads));
}

}  // namespace

const Pass kAssignLayouts = {"assign-layouts", assignLayouts, assignLayoutsNaively, kFaults};

}  // namespace tilefuzz::compiler
