#include "prover/tile/scalars.h"

#include <algorithm>

namespace tilefuzz::prover::tile {
namespace {

using namespace ir;

bool isFollowed(const Type& type) { return type.isScalar() && !isFloat(type.element); }

Width widthOf(ElementType element) { return {bitWidth(element), isSigned(element)}; }

std::optional<Operator> operatorOf(Op op) {
  switch (op) {
    case Op::Add: return Operator::Add;
    case Op::Mul: return Operator::Mul;
    case Op::Div: return Operator::Div;
    case Op::Rem: return Operator::Rem;
    case Op::FloorDiv: return Operator::FloorDiv;
    case Op::FloorMod: return Operator::FloorMod;
    case Op::And: return Operator::BitAnd;
    case Op::Or: return Operator::BitOr;
    case Op::Xor: return Operator::BitXor;
    default: return std::nullopt;
  }
}

}  // namespace

Scalars::Scalars(const Kernel& kernel, Builder& builder)
    : builder_(builder), terms_(builder.model.terms) {
  for (size_t position = 0; position < kernel.parameters.size(); ++position) {
    const Variable& variable = kernel.parameters[position].variable;
    if (!isFollowed(variable.type())) continue;
    const ElementType element = variable.type().element;
    const Term input =
        builder.input(variable.name(),
                      {.least = lowest(element), .most = highest(element), .position = position});
    values_[variable] = element == ElementType::Bool ? terms_.asBool(input) : input;
  }
  const std::pair<Op, int64_t> extents[] = {{Op::BlockX, kernel.grid.x},
                                            {Op::BlockY, kernel.grid.y},
                                            {Op::BlockZ, kernel.grid.z},
                                            {Op::Subblock, kernel.subblocks}};
  for (const auto& [op, extent] : extents)
    ids_[op] =
        extent == 1 ? kZero : builder.input(std::string(infoOf(op).spelling), {.most = extent - 1});
}

Term Scalars::termOf(const Expr& expr) {
  const std::optional<Term> term = isFollowed(expr.type()) ? compute(expr) : std::nullopt;
  return term ? *term : builder_.unknown("unknown", expr.element() == ElementType::Bool);
}

Term Scalars::fixed(const Expr& expr) {
  const Term term = termOf(expr);
  const bool mayChange = std::ranges::any_of(terms_.variablesOf(term),
                                             [&](Term part) { return changing_.contains(part); });
  return mayChange ? builder_.keep("kept", term) : term;
}

Term Scalars::lastConjunct(const Expr& mask) {
  if (mask.is(Op::And) || mask.is(Op::Broadcast) || mask.is(Op::Convert) ||
      mask.is(Op::Reinterpret))
    return lastConjunct(mask.operands().back());
  if (mask.type().isScalar()) return fixed(mask);
  return mask.is(Op::Ref) && masks_.contains(mask.variable()) ? masks_.at(mask.variable()) : kTrue;
}

void Scalars::declare(const Stmt& declaration) {
  const Variable& variable = declaration.variable();
  const Expr& value = declaration[0];
  if (!isFollowed(variable.type())) {
    if (declaration.is(Op::Let) && value.type().isTile() && value.element() == ElementType::Bool)
      masks_[variable] = lastConjunct(value);
  } else if (declaration.is(Op::Let)) {
    values_[variable] = fixed(value);
  } else {
    changing_.insert(values_[variable] = builder_.keep(variable.name(), termOf(value)));
  }
}

Term Scalars::declareCounter(const Variable& counter) {
  return values_[counter] = terms_.variable(counter.name());
}

void Scalars::assign(const Variable& variable, const Expr& value) {
  if (values_.contains(variable)) builder_.add(Assign{{{values_.at(variable), termOf(value)}}});
}

void Scalars::forget(const Variable& variable) {
  if (values_.contains(variable)) builder_.add(Choose{values_.at(variable)});
}

std::optional<Term> Scalars::compute(const Expr& expr) {
  if (const std::optional<Integer> value = expr.integer())
    return expr.element() == ElementType::Bool ? terms_.asBool(terms_.number(*value))
                                               : terms_.number(*value);
  if (ids_.contains(expr.op())) return ids_.at(expr.op());
  if (expr.is(Op::Ref) && values_.contains(expr.variable())) return values_.at(expr.variable());
  const auto isScalar = [](const Expr& operand) { return isFollowed(operand.type()); };
  if (expr.size() == 0 || !std::ranges::all_of(expr.operands(), isScalar)) return std::nullopt;
  std::vector<Term> operands;
  for (const Expr& operand : expr.operands()) operands.push_back(termOf(operand));
  if (expr.is(Op::Ternary) || expr.is(Op::Select)) return terms_.make(Operator::Choice, operands);
  if (operands.size() == 1) return unary(expr, operands[0]);
  return operands.size() == 2 ? binary(expr, operands[0], operands[1]) : std::nullopt;
}

std::optional<Term> Scalars::unary(const Expr& expr, Term a) {
  const ElementType to = expr.element();
  const ElementType from = expr[0].element();
  if (expr.is(Op::Not)) return terms_.no(a);
  if (to == ElementType::Bool)
    return expr.is(Op::Cast) ? std::optional(terms_.asBool(a)) : std::nullopt;
  a = terms_.asNumber(a);
  const Term negated = builder_.arithmetic(Operator::Mul, a, terms_.number(-1), widthOf(to));
  switch (expr.op()) {
    case Op::Neg: return negated;
    case Op::Abs: return terms_.choice(terms_.less(a, kZero), negated, a);
    case Op::Cast:
    case Op::Bitcast:
      return lowest(to) <= lowest(from) && highest(from) <= highest(to)
                 ? a
                 : builder_.wrap(a, widthOf(to));
    default: return std::nullopt;
  }
}

std::optional<Term> Scalars::binary(const Expr& expr, Term a, Term b) {
  const Op op = expr.op();
  if (op == Op::Eq) return terms_.equal(a, b);
  if (op == Op::Ne) return terms_.no(terms_.equal(a, b));
  if (terms_[a].isBool) {
    if (op == Op::And || op == Op::LogicalAnd) return terms_.all({a, b});
    if (op == Op::Or || op == Op::LogicalOr) return terms_.any({a, b});
    return op == Op::Xor ? std::optional(terms_.no(terms_.equal(a, b))) : std::nullopt;
  }
  const Width width = widthOf(expr[0].element());
  if (const std::optional<Operator> plain = operatorOf(op))
    return builder_.arithmetic(*plain, a, b, width);
  switch (op) {
    case Op::Sub: return builder_.arithmetic(Operator::Add, a, terms_.times(b, -1), width);
    case Op::CeilDiv: return terms_.ceilDiv(a, b);
    case Op::Min: return terms_.min(a, b);
    case Op::Max: return terms_.max(a, b);
    case Op::Shl:
    case Op::Shr: return builder_.shift(op == Op::Shl, a, b, width);
    case Op::Lt: return terms_.less(a, b);
    case Op::Le: return terms_.atMost(a, b);
    case Op::Gt: return terms_.less(b, a);
    case Op::Ge: return terms_.atMost(b, a);
    default: return std::nullopt;
  }
}

}  // namespace tilefuzz::prover::tile
