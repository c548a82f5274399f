#include "ir/indexing.h"

#include <algorithm>
#include <cassert>
#include <span>

namespace tilefuzz::ir {
namespace {

bool addsAxis(const Node& part) {
  return part.is(Op::All) || part.is(Op::Slice) || part.is(Op::NewAxis);
}

// The common shape of the integer tiles among the parts.
Result<Shape> gatherShape(std::span<const Node> parts) {
  Shape shape;
  bool closed = false;
  for (const Node& part : parts) {
    if (addsAxis(part)) {
      closed = !shape.empty();
      continue;
    }
    if (!part.type().isValue() || !isInteger(part.element()))
      return failure("an index needs integers, got {}", toString(part.type()));
    if (!part.type().isTile()) continue;
    if (closed) return failure("no slice may stand between two integer tiles of one index");
    const std::optional<Shape> wider = broadcast(shape, part.shape());
    if (!wider)
      return failure("an index cannot broadcast {} with {}", toString(shape),
                     toString(part.shape()));
    shape = *wider;
  }
  return shape;
}

}  // namespace

Result<Indexing> analyseIndex(const std::vector<Node>& operands) {
  const Type& base = operands.front().type();
  if (base.rank() == 0) return failure("{} cannot be indexed", toString(base));
  if (base.isPlace() && !operands.front().is(Op::Ref))
    return failure("only a buffer or view can be indexed in memory; name this slice with 'view'");
  const std::span<const Node> parts = std::span(operands).subspan(1);
  const auto given = std::ranges::count_if(parts, [](const Node& n) { return !n.is(Op::NewAxis); });
  if (given != base.rank())
    return failure("{} has {} {}, but the index has {}", toString(base), base.rank(),
                   base.rank() == 1 ? "axis" : "axes", given);
  const Result<Shape> gather = gatherShape(parts);
  if (!gather) return std::unexpected(gather.error());

  Indexing result;
  int gatherEnd = 0;
  for (const Node& part : parts) {
    const int next = static_cast<int>(result.shape.size());
    if (part.is(Op::NewAxis)) {
      result.shape.push_back(1);
    } else if (addsAxis(part)) {
      result.shape.push_back(part.is(Op::All) ? base.shape[result.axes.size()] : part.ints()[0]);
      result.axes.push_back({part, next});
    } else if (part.type().isTile()) {
      if (gatherEnd == 0) {
        result.shape.insert(result.shape.end(), gather->begin(), gather->end());
        gatherEnd = static_cast<int>(result.shape.size());
      }
      result.axes.push_back({part, gatherEnd - part.type().rank()});
    } else {
      result.axes.push_back({part});
    }
  }
  if (std::ranges::count(result.shape, kRunTimeExtent) != 0)
    return failure("':' needs a constant extent; write 'offset +: size' for a run-time one");
  if (std::ssize(result.shape) > kMaxRank) return failure("a tile has rank 1 to {}", kMaxRank);
  return result;
}

bool isOpenEnded(const Node& place) {
  if (!place.is(Op::Index)) return true;
  const auto isInteger = [](const Node& part) { return part.type().isScalar(); };
  const std::span<const Node> parts = std::span(place.operands()).subspan(1);
  return std::all_of(std::ranges::find_if_not(parts, isInteger), parts.end(),
                     [](const Node& part) { return part.is(Op::All); });
}

const Variable& baseOf(const Node& place) {
  assert(place.is(Op::Ref) || place.is(Op::Index) || place.is(Op::Field) || place.is(Op::At));
  return place.is(Op::Ref) ? place.variable() : baseOf(place[0]);
}

}  // namespace tilefuzz::ir
