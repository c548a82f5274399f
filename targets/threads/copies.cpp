#include "targets/threads/copies.h"

#include <algorithm>
#include <span>

#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::threads {
namespace {

using namespace ir;

constexpr int kVectorBytes = 16;

bool isCopy(const Stmt& statement) {
  return statement.is(Op::Assign) && statement[0].type().isPlace() && statement[1].is(Op::Load);
}

// `factor` is a power of two, so wrapping keeps its multiples.
bool isMultiple(const Expr& value, int64_t factor) {
  const auto holds = [&](const Expr& operand) { return isMultiple(operand, factor); };
  if (value.is(Op::Mul)) return std::ranges::any_of(value.operands(), holds);
  if (value.is(Op::Add) || value.is(Op::Sub)) return std::ranges::all_of(value.operands(), holds);
  return value.integer() && *value.integer() % factor == 0;
}

}  // namespace

bool isGather(const Expr& target) {
  return target.is(Op::Index) &&
         std::ranges::any_of(std::span(target.operands()).subspan(1), &Node::holdsTile);
}

Copies::Copies(const Kernel& kernel) : padded_(kernel) {
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.strides.empty() && !parameter.padding) dense_.insert(parameter.variable);
  visit(kernel.body, [&](const Node& node) {
    if (node.is(Op::Shared) && node.attributes().hints.empty()) dense_.insert(node.variable());
  });
}

bool Copies::isPrefetch(const Stmt& statement) const {
  if (!isCopy(statement)) return false;
  const Expr& from = statement[1][0];
  return statement[0].type().isShared() && !isGather(statement[0]) &&
         from.type().access == launch::Access::In && !padded_.has(from);
}

int64_t Copies::widthOf(const Stmt& statement) const {
  if (!isCopy(statement) || statement[0].shape() != statement[1].shape()) return 1;
  const int64_t width = kVectorBytes / byteSize(statement[1].element());
  return liesInRuns(statement[0], width) && liesInRuns(statement[1][0], width) ? width : 1;
}

bool Copies::liesInRuns(const Expr& place, int64_t width) const {
  const Variable& buffer = baseOf(place);
  if (!dense_.contains(buffer) || place.shape().empty() || place.shape().back() % width != 0)
    return false;
  if (buffer.type().rank() > 1 && buffer.type().shape.back() % width != 0) return false;
  if (place.is(Op::Ref)) return true;
  const Node& last = place.operands().back();
  return last.is(Op::All) || (last.is(Op::Slice) && isMultiple(last[0], width));
}

}  // namespace tilefuzz::targets::threads
