#include "ir/literals.h"

#include <cmath>

#include "ir/build.h"

namespace tilefuzz::ir {

std::optional<size_t> firstPeer(Op op) {
  const Rule rule = infoOf(op).rule;
  if (rule == Rule::Ternary || rule == Rule::Select) return 1;
  if (rule >= Rule::Numeric1 && rule <= Rule::Float1) return 0;
  if (rule >= Rule::Numeric2 && rule <= Rule::Order) return 0;
  return std::nullopt;
}

bool passesContextOn(Op op) {
  const Rule rule = infoOf(op).rule;
  return firstPeer(op) && rule != Rule::Equality && rule != Rule::Order;
}

Expr defaultLiteral(const Number& number, Location location) {
  const bool real = std::holds_alternative<double>(number);
  return {Op::Literal,
          {},
          {.number = number, .element = real ? ElementType::F32 : ElementType::I32},
          location};
}

Expr withLiteralType(const Expr& expr, ElementType element) {
  if (expr.is(Op::Literal)) {
    if (const std::optional<Integer> value = expr.integer())
      return literal(*value, element).withLocation(expr.location());
    if (!isFloat(element)) return expr;
    return expr.withAttributes({.number = expr.attributes().number, .element = element});
  }
  std::vector<Node> operands = expr.operands();
  for (size_t i = firstPeer(expr.op()).value(); i < operands.size(); ++i)
    operands[i] = withLiteralType(operands[i], element);
  return expr.withOperands(std::move(operands));
}

bool fits(const Number& number, ElementType element) {
  if (const Integer* value = std::get_if<Integer>(&number))
    return !isFloat(element) && *value >= lowest(element) && *value <= highest(element);
  if (!isFloat(element)) return false;
  const FloatFormat format = floatFormat(element);
  const double magnitude = std::abs(std::get<double>(number));
  if (std::isinf(magnitude)) return format.hasInfinity;
  const double halfStep = std::ldexp(1.0, std::ilogb(format.largest) - format.fractionBits - 1);
  return magnitude - format.largest < halfStep;
}

}  // namespace tilefuzz::ir
