// Steps that replace an expression by a simpler one.
#include <algorithm>
#include <cmath>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

ir::Expr literalOf(const ir::Number& number, ElementType element) {
  return {Op::Literal, {}, {.number = number, .element = element}};
}

const oracle::Observation* observationOf(const Subject& subject, const ir::Expr& expr) {
  const auto found = subject.observations.find(expr.identity());
  return found == subject.observations.end() ? nullptr : &found->second;
}

// The parameter that can stand for an expression without the compiler seeing its value.
std::optional<ir::Parameter> inputFor(const ir::Expr& expr, const oracle::Observation& seen) {
  using Kind = ir::Initializer::Kind;
  const bool constant = seen.least == seen.greatest;
  if (expr.type().isScalar()) {
    if (!constant) return std::nullopt;
    return ir::Parameter{{"n", ir::Role::Parameter, expr.type()}, {Kind::Fill, {seen.first}}};
  }
  const ir::Variable input("a", ir::Role::Parameter,
                           ir::Type::global(expr.element(), expr.shape(), launch::Access::In));
  if (constant) return ir::Parameter{input, {Kind::Fill, {seen.first}}};
  const auto whole = [](const ir::Number& bound) {
    constexpr double kLimit = 1e9;
    const double* real = std::get_if<double>(&bound);
    return real == nullptr ? bound : Integer(std::clamp(std::round(*real), -kLimit, kLimit));
  };
  return ir::Parameter{input,
                       {Kind::Random, {Integer{1}, whole(seen.least), whole(seen.greatest)}}};
}

std::optional<Op> oppositeOf(Op comparison) {
  for (const auto& [one, other] : {std::pair(Op::Eq, Op::Ne), {Op::Lt, Op::Ge}, {Op::Gt, Op::Le}})
    if (comparison == one || comparison == other) return comparison == one ? other : one;
  return std::nullopt;
}

std::vector<ir::Expr> bypassesOf(const ir::Node& node) {
  if (node.is(Op::Slice)) return {ir::leaf(Op::All), node[0]};
  if (node.is(Op::Index) && node.type().rank() > 0 && node.type().isPlace()) return {node[0]};
  if (node.is(Op::Load) || !(node.type().isValue() || node.type().isRecord())) return {};
  std::vector<ir::Expr> operands;
  if (node.is(Op::Cast) && node.element() == ElementType::Bool)
    operands.emplace_back(Op::Ne, std::vector{node[0], ir::literal(0, node[0].element())});
  if (const std::optional<Op> opposite = node.is(Op::Not) ? oppositeOf(node[0].op()) : std::nullopt)
    operands.emplace_back(*opposite, node[0].operands());
  for (const ir::Expr& operand : node.operands()) {
    const ir::Expr value = ir::read(operand);
    if (value.is(Op::Literal) || value.type().kind != node.type().kind) continue;
    operands.push_back(ir::cast(value, node.element()));
    // A cast that stays would be no progress, but the type of a `let` is free to change.
    if (node.size() == 1 && value.element() != node.element()) operands.push_back(value);
  }
  return operands;
}

}  // namespace

ir::Kernel useObservedValues(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, [&](const ir::Node& node) -> std::vector<ir::Node> {
    if (!node.type().isValue() || node.is(Op::Literal)) return {};
    const oracle::Observation* seen = observationOf(subject, node);
    if (seen == nullptr) return {ir::literal(0, node.element())};
    // A wrong result that is 0 shows less often, as much memory holds 0 anyway.
    return {literalOf(seen->greatest, node.element())};
  });
}

ir::Kernel bypassOperators(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, bypassesOf);
}

ir::Kernel bypassRepeats(const Subject& subject, Edits& edits) {
  std::vector<ir::Expr> seen;
  ir::visit(subject.kernel, [&](const ir::Node& node) {
    if (node.type().isValue() && node.size() > 0) seen.push_back(node);
  });
  for (const ir::Expr& repeated : seen) {
    if (std::ranges::count(seen, repeated) < 2) continue;
    for (const ir::Expr& operand : bypassesOf(repeated))
      if (edits.takeNext())
        return ir::rewrite(subject.kernel, nullptr, [&](const ir::Node& node) {
          return node == repeated ? std::optional(operand) : std::nullopt;
        });
  }
  return subject.kernel;
}

ir::Kernel useSimpleSources(const Subject& subject, Edits& edits) {
  std::vector<ir::Expr> counters;
  ir::visit(subject.kernel, [&](const ir::Node& node) {
    if (node.is(Op::For)) counters.push_back(ir::ref(node.variable()));
  });
  std::vector<ir::Parameter> inputs;
  const ir::Kernel result = replaceNodes(subject.kernel, edits, [&](const ir::Node& node) {
    std::vector<ir::Expr> sources;
    const oracle::Observation* seen = observationOf(subject, node);
    if (seen == nullptr || node.is(Op::Literal)) return sources;
    if (seen->least != seen->greatest) {
      const ir::Expr ramp =
          node.type().isTile() ? ir::arange(node.shape().back()) : ir::leaf(Op::Thread);
      sources.push_back(ir::cast(ramp, node.element()));
      for (const ir::Expr& counter : counters) sources.push_back(ir::cast(counter, node.element()));
    }
    if (std::optional<ir::Parameter> input = inputFor(node, *seen)) {
      sources.push_back(ir::read(ir::ref(input->variable)));
      inputs.push_back(std::move(*input));
    }
    return sources;
  });
  return withThoseUsed(result, inputs);
}

ir::Kernel shrinkLiterals(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, [](const ir::Node& node) {
    std::vector<ir::Expr> smaller;
    if (!node.is(Op::Literal)) return smaller;
    for (const int value : {1, 0, 2}) smaller.push_back(ir::literal(value, node.element()));
    return smaller;
  });
}

}  // namespace tilefuzz::reducer
