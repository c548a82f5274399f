// Marks the tile loads, stores and copies that can move several neighbours at once, and the shared
// loads whose layout is what `ldmatrix` delivers.
//
//   o = a[k * 8 +: 512];   =>   o = a[k * 8 +: 512] vector(4) vector(4);
//
// A vector needs its elements in consecutive registers and consecutive cells, an aligned address,
// and one mask and one answer to "is this padding" for all of them.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kIgnoresOffset{"vector-ignores-offset",
                               "takes a run-time offset within a row to be aligned",
                               "a tile access, a run-time offset that is not aligned"};
constexpr Fault kIgnoresStride{"vector-ignores-row-length",
                               "checks the alignment of the first row only",
                               "a slice of a matrix, rows whose length is not aligned"};
constexpr Fault kIgnoresTail{"vector-ignores-tail",
                             "lets the last vector of a row run past a ragged extent",
                             "a tile access, a ragged extent"};
constexpr Fault kIgnoresMask{"vector-ignores-mask",
                             "lets the first element's mask decide for the whole vector",
                             "a masked access, a mask that changes within a vector"};
constexpr std::array kFaults = {kIgnoresOffset, kIgnoresStride, kIgnoresTail, kIgnoresMask};

// The greatest power of two, up to a vector's length, that surely divides an integer.
class Divisibility {
 public:
  explicit Divisibility(const Kernel& kernel) {
    visit(kernel.body, [&](const Node& node) {
      if (node.is(Op::Let) && node[0].type().isScalar()) known_[node.variable()] = of(node[0]);
      if (node.is(Op::For)) known_[node.variable()] = std::min(of(node[0]), of(node[2]));
    });
  }

  [[nodiscard]] int64_t of(const Expr& expr) const {
    if (!isInteger(expr.element())) return 1;
    if (const std::optional<Integer> value = expr.integer()) {
      const auto low = static_cast<int64_t>(*value & (kVectorBytes - 1)) | kVectorBytes;
      return low & -low;
    }
    switch (expr.op()) {
      case Op::Ref: return known_.contains(expr.variable()) ? known_.at(expr.variable()) : 1;
      case Op::Cast:
      case Op::Neg: return of(expr[0]);
      case Op::Add:
      case Op::Sub:
      case Op::Min:
      case Op::Max: return std::min(of(expr[0]), of(expr[1]));
      case Op::Mul: return std::min<int64_t>(of(expr[0]) * of(expr[1]), kVectorBytes);
      case Op::Shl:
        return std::min<int64_t>(
            of(expr[0]) << std::clamp<Integer>(expr[1].integer().value_or(0), 0, 4), kVectorBytes);
      default: return 1;
    }
  }

 private:
  std::unordered_map<Variable, int64_t> known_;
};

// Lanes 0 to 3 take the 32-bit words of a 16-byte row, and the groups of four take eight rows.
Layout fragmentLanes(int wordAxis, ElementType element) {
  const int packed = coordinateBits(4 / byteSize(element));
  const int other = 1 - wordAxis;
  return {{{wordAxis, packed}, {wordAxis, packed + 1}, {other, 0}, {other, 1}, {other, 2}}};
}

class Vectorizer {
 public:
  Vectorizer(const Kernel& kernel, const Faults& faults)
      : threads_(kernel.threads), places_(kernel), divisibility_(kernel), faults_(faults) {}

  [[nodiscard]] Node mark(const Node& node) const {
    if (placeOf(node) == nullptr || node[0].type().rank() == 0 || isAtomic(node.op())) return node;
    if (const std::optional<int64_t> form = matrixForm(node))
      return node.withHint({HintKind::Matrix, *form});
    return markVector(node.isStatement() ? withoutMatricesOfTarget(node) : node);
  }

 private:
  // One lane reads a whole row for `ldmatrix`, and no barrier can part that from the statement's
  // own store.
  [[nodiscard]] Stmt withoutMatricesOfTarget(const Stmt& store) const {
    return rewrite(store, [&](const Node& node) {
      const bool rereads =
          node.hint(HintKind::Matrix) && places_.bufferOf(node[0]) == places_.bufferOf(store[0]);
      return rereads ? markVector(node.withoutHint(HintKind::Matrix)) : node;
    });
  }

  [[nodiscard]] Node markVector(const Node& node) const {
    int64_t width = contiguousRun(node.attributes().layout, node[0].shape());
    for (const Node& operand : node.operands())
      if (operand.type().isPlace()) width = std::min(width, alignedRun(operand));
    const size_t mask = node.is(Op::MaskedLoad) ? 1 : 2;
    if (!faults_.has(kIgnoresMask) && mask < node.size())
      width = std::min(width, equalRun(node[mask]));
    return width > 1 ? node.withHint({HintKind::Vector, width}) : node;
  }

  // The longest vector that the cells of a place allow.
  [[nodiscard]] int64_t alignedRun(const Expr& place) const {
    const Cells cells = places_.cellsOf(place);
    const Cells::Axis& last = cells.axes.back();
    if (last.gather || last.placeAxis != place.type().rank() - 1 || last.stride.integer() != 1)
      return 1;
    int64_t width = kVectorBytes / byteSize(place.element());
    const auto limitBy = [&](const Expr& multiple) {
      width = std::min(width, divisibility_.of(multiple));
    };
    if (!faults_.has(kIgnoresTail)) limitBy(i32(place.shape().back()));
    if (!faults_.has(kIgnoresOffset) || last.offset.integer()) limitBy(last.offset);
    for (const Cells::Axis& axis : std::span(cells.axes).first(cells.axes.size() - 1)) {
      limitBy(times(axis.offset, axis.stride));
      if (!faults_.has(kIgnoresStride) && axis.placeAxis >= 0) limitBy(axis.stride);
    }
    return width;
  }

  // How many aligned neighbours on the last axis surely have the same mask.
  [[nodiscard]] int64_t equalRun(const Expr& mask) const {
    if (mask.shape().empty() || mask.shape().back() == 1) return kVectorBytes;
    if (mask.is(Op::And) || mask.is(Op::Or)) return std::min(equalRun(mask[0]), equalRun(mask[1]));
    if ((mask.is(Op::Lt) || mask.is(Op::Ge)) && mask[1].type().isScalar())
      return std::min(countingRun(mask[0]), divisibility_.of(mask[1]));
    return 1;
  }

  // For a tile that counts up along its last axis: what its start is a multiple of.
  [[nodiscard]] int64_t countingRun(const Expr& tile) const {
    if (tile.is(Op::Arange)) return kVectorBytes;
    if (tile.is(Op::Reshape) && tile[0].shape().back() == tile.shape().back())
      return countingRun(tile[0]);
    for (const size_t side : {0, 1})
      if (tile.is(Op::Add) && tile[side].type().isScalar())
        return std::min(countingRun(tile[1 - side]), divisibility_.of(tile[side]));
    return 1;
  }

  [[nodiscard]] std::optional<int64_t> matrixForm(const Node& load) const {
    if (!load.is(Op::Load) || !load[0].type().isShared() || load.type().rank() != 2 ||
        load.element() == ElementType::Bool || byteSize(load.element()) > 4 ||
        !hasWholeWarps(threads_) || std::ranges::any_of(load.shape(), isPadded) ||
        load[0].holdsTile() || alignedRun(load[0]) * byteSize(load.element()) < kVectorBytes)
      return std::nullopt;
    const Layout& layout = load.type().layout;
    for (const int wordAxis : {1, 0}) {
      if (wordAxis == 0 && byteSize(load.element()) != 2) break;
      const Layout lanes = fragmentLanes(wordAxis, load.element());
      bool matches =
          std::ranges::equal(lanes.threadBits, std::span(layout.threadBits).first(kLaneBits));
      for (int bit = 0; bit < lanes.threadBits[0].bit; ++bit)
        matches = matches && !threadBitOf(layout, {wordAxis, bit});
      if (matches) return 2 - wordAxis;
    }
    return std::nullopt;
  }

  int threads_;
  Places places_;
  Divisibility divisibility_;
  const Faults& faults_;
};

Kernel vectorizeAccesses(const Kernel& kernel, const Faults& faults) {
  const Vectorizer vectorizer(kernel, faults);
  return rewrite(kernel, [&](const Node& node) { return vectorizer.mark(node); });
}

}  // namespace

const Pass kVectorizeAccesses = {
    .name = "vectorize-accesses", .run = vectorizeAccesses, .faults = kFaults};

}  // namespace tilefuzz::compiler
