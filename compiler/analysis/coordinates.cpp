#include "compiler/analysis/coordinates.h"

#include "compiler/analysis/editing.h"
#include "ir/build.h"
#include "ir/indexing.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

// The tile with its first axis on `axis` of a result of that rank.
Expr aligned(const Expr& tile, int axis, int rank) {
  if (axis + tile.type().rank() == rank) return tile;
  std::vector<Expr> parts(tile.type().rank(), leaf(Op::All));
  parts.resize(rank - axis, leaf(Op::NewAxis));
  return index(tile, parts);
}

// The elements of an index tile, whose first axis lies on `axis`, at these coordinates.
Expr gathered(const Expr& tile, int axis, const std::vector<Expr>& at) {
  std::vector<Expr> parts;
  for (const int64_t extent : tile.shape()) {
    parts.push_back(extent == 1 ? i32(0) : at[axis]);
    ++axis;
  }
  return index(tile, parts);
}

Expr plus(const Expr& a, const Expr& b) {
  if (a.integer() == 0) return b;
  const ElementType wider = std::max(indexTypeOf(a), indexTypeOf(b));
  return {Op::Add, {cast(a, wider), cast(b, wider)}};
}

Node withBoundOffsets(const Node& node, Splitter& splitter) {
  if (node.type().isScalar()) return isFixed(node) ? node : splitter.bind("offset", node);
  std::vector<Node> operands = node.operands();
  for (Node& operand : operands) operand = withBoundOffsets(operand, splitter);
  return rebuilt(node, std::move(operands));
}

}  // namespace

ElementType indexTypeOf(const Expr& integer) {
  return highest(integer.element()) <= INT32_MAX ? ElementType::I32 : ElementType::I64;
}

Stmt Coordinates::declare(const Stmt& view, Splitter& splitter) {
  const Expr place = withBoundOffsets(view[0], splitter);
  views_.emplace(view.variable(), place);
  return rebuilt(view, {place});
}

std::vector<Expr> Coordinates::of(const Expr& place) const {
  const int rank = place.type().rank();
  std::vector<Expr> at(rank);
  for (int axis = 0; axis < rank; ++axis)
    at[axis] = aligned(arange(place.shape()[axis]), axis, rank);
  return follow(place, std::move(at), true);
}

std::vector<Expr> Coordinates::follow(const Expr& place, std::vector<Expr> at,
                                      bool outermost) const {
  if (place.is(Op::Ref)) {
    const auto view = views_.find(place.variable());
    return view == views_.end() ? at : follow(view->second, std::move(at), false);
  }
  const Indexing indexing = *analyseIndex(place.operands());
  std::vector<Expr> inBase;
  for (const auto& [part, axis] : indexing.axes) {
    if (axis < 0)
      inBase.push_back(part);
    else if (part.type().isTile())
      inBase.push_back(outermost ? aligned(part, axis, place.type().rank())
                                 : gathered(part, axis, at));
    else
      inBase.push_back(part.is(Op::Slice) ? plus(part[0], at[axis]) : at[axis]);
  }
  return follow(place[0], std::move(inBase), false);
}

}  // namespace tilefuzz::compiler
