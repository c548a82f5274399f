#include "targets/threads/padding.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "compiler/analysis/coordinates.h"
#include "compiler/analysis/editing.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::threads {
namespace {

using namespace ir;
using compiler::indexTypeOf;

// Further than any buffer reaches, and near enough for sums.
constexpr Integer kFar = Integer{1} << 40;

// Whether it is below 2^16 or so, whatever the inputs are.
bool isSmall(const Expr& integer) {
  const std::optional<Integer> value = integer.integer();
  return value ? *value >= INT16_MIN && *value <= UINT16_MAX : byteSize(integer.element()) <= 2;
}

Expr converted(const Expr& integer, ElementType type) {
  const std::optional<Integer> value = integer.integer();
  return value && *value <= highest(type) && *value >= lowest(type) ? literal(*value, type)
                                                                    : cast(integer, type);
}

Expr clamped(const Expr& integer) {
  const ElementType type = integer.element();
  if (byteSize(type) < 8 || isSmall(integer)) return integer;
  const Expr below(Op::Min, {integer, literal(kFar, type)});
  return isSigned(type) ? Expr(Op::Max, {below, literal(-kFar, type)}) : below;
}

Expr both(const Expr& a, const Expr& b) {
  return a.integer() == 1 ? b : Expr(Op::LogicalAnd, {a, b});
}

class Guarder {
 public:
  Guarder(const Kernel& kernel, bool keepViews)
      : kernel_(kernel), padded_(kernel), keepViews_(keepViews) {}

  Node operator()(const Node& node) {
    if (node.is(Op::View)) return keepViews_ && !padded_.has(node[0]) ? node : dissolve(node);
    if (node.is(Op::Index)) return inBuffer(node);
    return compiler::isAccess(node) && padded_.has(node[0]) ? guarded(node) : node;
  }

 private:
  Stmt dissolve(const Stmt& view) {
    std::vector<Stmt> offsets;
    const auto bind = [&](const Node& part) -> std::optional<Node> {
      if (!part.type().isScalar()) return std::nullopt;
      if (compiler::isFixed(part)) return part;
      return ref(offsets.emplace_back(let("offset", part)).variable());
    };
    views_.emplace(view.variable(), rewrite(view[0], nullptr, bind));
    return block(std::move(offsets));
  }

  [[nodiscard]] Expr inBuffer(const Expr& place) const {
    const auto view = views_.find(baseOf(place));
    // A view of a view is followed from its accesses.
    if (view == views_.end() || place.type().rank() != 0) return place;
    const Expr& window = view->second;
    if (window.is(Op::Ref)) return inBuffer(place.withOperand(0, window));
    std::vector<Expr> parts;
    size_t next = 1;
    for (const Node& part : std::span(window.operands()).subspan(1)) {
      if (part.is(Op::Slice))
        parts.push_back(shifted(part[0], place[next++], padded_.has(place)));
      else
        parts.push_back(part.is(Op::All) ? place[next++] : part);
    }
    return inBuffer(index(window[0], parts));
  }

  static Expr isInside(const Expr& place, const Parameter& buffer) {
    Expr inside = boolean(true);
    for (int axis = 0; axis + 1 < std::ssize(place.operands()); ++axis) {
      const Expr& part = place[axis + 1];
      const Expr extent = buffer.extent(axis);
      const Integer constant = part.integer().value_or(-1);
      if (constant >= 0 && constant < extent.integer().value_or(0)) continue;
      const ElementType type = indexTypeOf(part);
      const Expr position = converted(part, type);
      inside = both(inside, Expr(Op::Ge, {position, literal(0, type)}));
      inside = both(inside, Expr(Op::Lt, {position, converted(extent, type)}));
    }
    return inside;
  }

  [[nodiscard]] Node guarded(const Node& access) const {
    const Parameter& buffer = *kernel_.findParameter(baseOf(access[0]));
    const Expr inside = isInside(access[0], buffer);
    // An atomic outside the bounds is undefined.
    if (inside.integer() == 1 || isAtomic(access.op())) return access;
    if (access.is(Op::MaskedStore)) return access.withOperand(2, both(access[2], inside));
    if (access.isStatement()) return ifElse(inside, access);
    const Expr value(Op::Ternary, {inside, read(access[0]), buffer.padding.value()});
    return access.is(Op::Load) ? value : Expr(Op::Ternary, {access[1], value, access[2]});
  }

  const Kernel& kernel_;
  PaddedPlaces padded_;
  bool keepViews_;
  std::unordered_map<Variable, Expr> views_;  // Their places, with offsets that cannot change.
};

}  // namespace

PaddedPlaces::PaddedPlaces(const Kernel& kernel) {
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.padding) names_.insert(parameter.variable);
  visit(kernel.body, [&](const Node& node) {
    if (node.is(Op::View) && has(node[0])) names_.insert(node.variable());
  });
}

bool PaddedPlaces::has(const Node& place) const {
  return place.type().isGlobal() && names_.contains(baseOf(place));
}

Expr shifted(const Expr& offset, const Expr& position, bool mayLeave) {
  if (offset.integer() == 0) return position;
  if (position.integer() == 0) return offset;
  // A position lies within its slice wherever the sum is used.
  const bool wide = mayLeave && !isSmall(offset);
  const ElementType type =
      wide ? ElementType::I64 : std::max(indexTypeOf(offset), indexTypeOf(position));
  return {Op::Add, {converted(wide ? clamped(offset) : offset, type), converted(position, type)}};
}

Kernel guardPadding(const Kernel& kernel, bool keepViews) {
  Kernel result = kernel.withBody(rewrite(kernel.body, Guarder(kernel, keepViews)));
  for (Parameter& parameter : result.parameters) parameter.padding.reset();
  return result;
}

}  // namespace tilefuzz::targets::threads
