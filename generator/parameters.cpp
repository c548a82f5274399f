#include "generator/parameters.h"

#include <algorithm>
#include <array>

namespace tilefuzz::generator {
namespace {

using Kind = ir::Initializer::Kind;

struct Span {
  int64_t lo;
  int64_t hi;
};

// clang-format off
constexpr auto kSpans = std::to_array<Weighted<Span>>({
    {{-8, 8}, 24}, {{-4, 4}, 12}, {{-3, 5}, 6}, {{0, 7}, 6}, {{1, 8}, 8}, {{-8, -1}, 8},
    {{3, 40}, 3}, {{-50, -2}, 3}, {{0, 15}, 6},
    {{-16, 16}, 6}, {{-100, 100}, 10}, {{0, 255}, 5}, {{-128, 127}, 4}, {{-2000, 2000}, 4},
    {{-32768, 32767}, 1}, {{0, 65535}, 1}, {{-(1 << 20), 1 << 20}, 2}, {{0, UINT32_MAX}, 2},
    {{INT32_MIN, INT32_MAX}, 1}, {{-(int64_t{1} << 40), int64_t{1} << 40}, 5},
    {{0, int64_t{1} << 61}, 3}});
constexpr auto kKinds = std::to_array<Weighted<Kind>>({
    {Kind::Random, 40}, {Kind::Iota, 3}, {Kind::List, 20}});
// clang-format on

constexpr int64_t kLongestList = 8;

ir::Number numberOf(double value, ElementType element) {
  return constant(value, element).attributes().number;
}

Range rangeOf(Span span) { return {static_cast<double>(span.lo), static_cast<double>(span.hi)}; }

Span drawSpan(Random& random, ElementType element) {
  if (element == ElementType::Bool) return {0, 1};
  const auto weightOf = [&](const Weighted<Span>& row) {
    return fits(rangeOf(row.value), element) ? row.weight : 0;
  };
  return random.row(kSpans, weightOf)->value;
}

}  // namespace

Expr scalarParameter(Builder& b, double value, ElementType element) {
  if (!b.has(Feature::ScalarParameter)) return constant(value, element);
  const ir::Initializer contents{Kind::Fill, {numberOf(value, element)}};
  const Type type = Type::value(element);
  for (const ir::Parameter& known : b.kernel().parameters)
    if (known.variable.type() == type && known.initializer.numbers == contents.numbers)
      return ir::ref(known.variable);
  const Variable variable(b.name(isFloat(element) ? "scale" : "n"), ir::Role::Parameter, type);
  b.addParameter({variable, contents});
  return ir::ref(variable);
}

Expr number(Builder& b, double value, ElementType element) {
  return b.chance(Odds::RunTimeNumber) ? scalarParameter(b, value, element)
                                       : constant(value, element);
}

ir::Initializer randomIn(Random& random, int64_t lo, int64_t hi) {
  ir::Initializer contents{Kind::Random, {Integer{0}, Integer{lo}, Integer{hi}}};
  reseed(random, contents);
  return contents;
}

void reseed(Random& random, ir::Initializer& contents) {
  if (contents.kind == Kind::Random) contents.numbers[0] = Integer{random.between(1, 9999)};
}

ir::Initializer drawRandomContents(Random& random, ElementType element) {
  const auto [lo, hi] = drawSpan(random, element);
  return randomIn(random, lo, hi);
}

ir::Initializer drawContents(Random& random, ElementType element, int64_t cells) {
  const Kind kind = random.draw(kKinds);
  if (kind == Kind::Iota && cells > kLongestList && fits(rangeOf({0, cells}), element))
    return {Kind::Iota};
  if (kind != Kind::List || cells > kLongestList) return drawRandomContents(random, element);
  const Span span = drawSpan(random, element);
  // Only a list can give fractions.
  const double unit = isFloat(element) ? 0.25 : 1;
  ir::Initializer list{Kind::List};
  for (int64_t i = 0; i < cells; ++i)
    list.numbers.push_back(numberOf(unit * random.between(span.lo, span.hi), element));
  return list;
}

ir::Parameter denseBuffer(Builder& b, const Type& type, ir::Initializer contents) {
  const std::string_view stem = type.access == launch::Access::In    ? "a"
                                : type.access == launch::Access::Out ? "o"
                                                                     : "io";
  if (type.access == launch::Access::InOut && !b.has(Feature::InOutBuffer)) b.fail();
  return {{b.name(stem), ir::Role::Parameter, type}, std::move(contents)};
}

Expr addBuffer(Builder& b, const ir::Parameter& buffer) {
  b.addParameter(buffer);
  if (buffer.variable.type().access == launch::Access::In)
    b.addMemory({buffer.variable, ir::geometryOf(b.kernel(), buffer).shape});
  return ir::ref(buffer.variable);
}

std::vector<int64_t> drawStrides(Random& random, const Shape& extents) {
  std::vector<size_t> fastestFirst;
  for (size_t axis = extents.size(); axis-- > 0;) fastestFirst.push_back(axis);
  if (random.sometimes()) std::ranges::reverse(fastestFirst);
  std::vector<int64_t> strides(extents.size());
  int64_t stride = extents.size() == 1 ? random.pick({1, 2, 3}) : random.pick({1, 1, 1, 1, 2});
  for (const size_t axis : fastestFirst) {
    strides[axis] = stride;
    stride = stride * extents[axis] + random.pick({0, 1, 2, 4, 8});
  }
  return strides;
}

}  // namespace tilefuzz::generator
