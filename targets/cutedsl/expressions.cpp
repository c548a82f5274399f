#include "targets/cutedsl/expressions.h"

#include <fmt/format.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::cutedsl {
namespace {

using ir::Expr;
using ir::Op;

// The DSL keeps a constant as a double, so it is given the value that the literal means.
double rounded(double value, ElementType element) {
  llvm::APFloat number(value);
  bool inexact = false;
  number.convert(element == ElementType::F16    ? llvm::APFloat::IEEEhalf()
                 : element == ElementType::BF16 ? llvm::APFloat::BFloat()
                 : element == ElementType::F32  ? llvm::APFloat::IEEEsingle()
                                                : llvm::APFloat::IEEEdouble(),
                 llvm::APFloat::rmNearestTiesToEven, &inexact);
  return number.convertToDouble();
}

Text number(const Expr& literal) {
  std::string text;
  if (literal.element() == ElementType::Bool) {
    text = literal.integer() == 0 ? "False" : "True";
  } else if (const auto integer = literal.integer()) {
    text = fmt::format("{}", *integer);
  } else {
    const double value = rounded(std::get<double>(literal.attributes().number), literal.element());
    text = fmt::format("{}", value);
    if (std::isinf(value)) return {fmt::format("float(\"{}\")", text)};
    if (!text.contains('.') && !text.contains('e')) text += ".0";
  }
  return {text, text.starts_with('-') ? Precedence::Unary : Precedence::Atom};
}

// A longer chain of plain tests is written with `&` and `|`, as masks are.
constexpr int kMostTerms = 4;

int countTerms(const Expr& expr) {
  return expr.info().rule == ir::Rule::Logical ? countTerms(expr[0]) + countTerms(expr[1]) : 1;
}

bool cannotFail(const Expr& expr) {
  return !ir::contains(expr, [](const Expr& node) {
    const bool divides = node.is(Op::Div) || node.info().rule == ir::Rule::Integer2;
    return node.effects() != ir::Effects::Pure || node.is(Op::Call) ||
           node.info().rule == ir::Rule::Shift ||
           (node.is(Op::Cast) && isFloat(node[0].element())) ||
           (divides && node[1].integer().value_or(0) <= 0);
  });
}

}  // namespace

std::string Text::atLeast(Precedence least) const {
  return precedence < least ? "(" + text + ")" : text;
}

Text Operator::apply(const Text& left, const Text& right) const {
  const auto tighter = static_cast<Precedence>(std::to_underlying(precedence) + 1);
  // Comparisons would chain.
  return {fmt::format("{} {} {}",
                      left.atLeast(precedence == Precedence::Comparison ? tighter : precedence),
                      symbol, right.atLeast(tighter)),
          precedence};
}

void Expressions::learn(const ir::Stmt& declaration) {
  const bool rises = !declaration.is(Op::For) || declaration[2].integer().value_or(1) > 0;
  if (rises && isNonNegative(declaration[0])) nonNegative_.insert(declaration.variable());
}

bool Expressions::isNonNegative(const Expr& expr) const {
  if (!expr.type().isScalar() || isFloat(expr.element())) return false;
  if (!isSigned(expr.element()) || expr.info().rule == ir::Rule::Id) return true;
  const auto holds = [&](const Expr& operand) { return isNonNegative(operand); };
  switch (expr.op()) {
    case Op::Literal: return expr.integer() >= 0;
    case Op::Ref: return nonNegative_.contains(expr.variable());
    case Op::Abs: return true;
    case Op::Cast: return holds(expr[0]) && highest(expr[0].element()) <= highest(expr.element());
    case Op::Rem:
    case Op::Shr: return holds(expr[0]);
    case Op::FloorMod: return holds(expr[1]);
    case Op::And:
    case Op::Max: return std::ranges::any_of(expr.operands(), holds);
    case Op::Add:
    case Op::Mul:
    case Op::Div:
    case Op::FloorDiv:
    case Op::Min: return std::ranges::all_of(expr.operands(), holds);
    default: return false;
  }
}

// Python's numbers become Int32 and Float32, which the other operand must not be promoted to.
bool Expressions::isBare(const Expr& expr) const {
  if (expr.is(Op::Ref)) return python_.contains(expr.variable());
  if (!expr.is(Op::Literal) || style_.typedLiterals || !style_.stages.constants) return false;
  const ElementType type = expr.element();
  if (!isInteger(type)) return type == ElementType::F32;
  return byteSize(type) >= 4 && expr.integer() >= INT32_MIN && expr.integer() <= INT32_MAX;
}

Text Expressions::operand(const Expr& expr) {
  if (!isBare(expr)) return value(expr);
  return expr.is(Op::Ref) ? Text{module_.names().of(expr.variable())} : number(expr);
}

Text Expressions::coordinate(const Expr& expr) {
  if (expr.is(Op::Literal) && expr.element() == ElementType::I32) return number(expr);
  return operand(ir::cast(expr, ElementType::I32));
}

Text Expressions::condition(const Expr& expr) {
  if (expr.is(Op::Not))
    return {"not " + condition(expr[0]).atLeast(Precedence::Not), Precedence::Not};
  return expr.info().rule == ir::Rule::Logical ? logical(expr, true) : value(expr);
}

// A view of one cell is a tensor of one.
std::vector<std::string> Expressions::coordinates(const Expr& place) {
  if (place.is(Op::Ref)) return {"0"};
  std::vector<std::string> parts;
  for (size_t position = 1; position < place.size(); ++position) {
    const Expr& part = place[position];
    parts.push_back(part.is(Op::All) ? "0" : coordinate(part.is(Op::Slice) ? part[0] : part).text);
  }
  return parts;
}

std::string Expressions::cell(const Expr& place) {
  return fmt::format("{}[{}]", module_.names().of(ir::baseOf(place)),
                     fmt::join(coordinates(place), ", "));
}

std::string Expressions::tensorAndCoordinates(const Expr& place) {
  return fmt::format("{}, {}", module_.names().of(ir::baseOf(place)), tuple(coordinates(place)));
}

std::string Expressions::address(const Expr& place) {
  return fmt::format("{}({})", module_.helper(Helper::Address), tensorAndCoordinates(place));
}

Text Expressions::call(std::string_view function, const std::vector<Expr>& arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Expr& argument : arguments) texts.push_back(value(argument).text);
  return {fmt::format("{}({})", function, fmt::join(texts, ", "))};
}

Text Expressions::typed(ElementType element, const Text& text) {
  return {fmt::format("{}({})", module_.type(element), text.text)};
}

Text Expressions::literal(const Expr& expr) {
  const ElementType type = expr.element();
  if (style_.stages.constants) return typed(type, number(expr));
  // IR has no signs, so the bits are given in the way that it prints them.
  Expr bits = expr;
  if (isUnsigned(type)) {
    const ElementType twin = integerType(byteSize(type), true);
    const Integer integer = expr.integer().value_or(0);
    bits = ir::literal(integer > highest(twin) ? integer - highest(type) - 1 : integer, twin);
  }
  return typed(type, {typed(bits.element(), number(bits)).text + ".ir_value()"});
}

// Sub-blocks are blocks of their own, along z.
Text Expressions::id(Op op) {
  const int subblocks = module_.kernel().subblocks;
  if (op == Op::Thread) return {"tidx"};
  if (op == Op::BlockX) return {"bidx"};
  if (op == Op::BlockY) return {"bidy"};
  if (op == Op::BlockZ && subblocks == 1) return {"bidz"};
  return {fmt::format("bidz {} {}", op == Op::BlockZ ? "//" : "%", subblocks), Precedence::Product};
}

Text Expressions::cast(const Expr& expr) {
  const ElementType from = expr[0].element();
  const ElementType to = expr.element();
  if (!style_.stages.conversions && isInteger(from) && isInteger(to))
    return typed(to, typed(integerType(byteSize(to), isSigned(from)), value(expr[0])));
  if (!style_.castMethods) return typed(to, value(expr[0]));
  return {fmt::format("{}.to({})", value(expr[0]).atLeast(Precedence::Atom), module_.type(to))};
}

Expr Expressions::rightOperand(const Expr& binary) {
  const Expr& right = binary[1];
  if (const auto count = right.integer(); count >= 0 && count <= highest(binary[0].element()))
    return ir::literal(count.value_or(0), binary[0].element());
  return ir::cast(right, binary[0].element());
}

std::optional<Operator> Expressions::operatorOf(const Expr& binary) const {
  using enum Precedence;
  const std::string_view symbol = binary.info().spelling;
  const bool signsAgree = isNonNegative(binary[0]) && isNonNegative(binary[1]);
  const auto where = [](bool fits, std::string_view product) {
    return fits ? std::optional(Operator{product, Product}) : std::nullopt;
  };
  switch (binary.op()) {
    case Op::Add:
    case Op::Sub: return Operator{symbol, Sum};
    case Op::Mul: return Operator{symbol, Product};
    case Op::Div: return isFloat(binary.element()) ? where(true, "/") : where(signsAgree, "//");
    case Op::Rem: return where(signsAgree, "%");
    case Op::FloorDiv: return where(true, "//");
    case Op::FloorMod: return where(signsAgree || style_.pythonRemainder, "%");
    case Op::And: return Operator{symbol, BitAnd};
    case Op::Or: return Operator{symbol, BitOr};
    case Op::Xor: return Operator{symbol, BitXor};
    case Op::Shl:
    case Op::Shr: return Operator{symbol, Shift};
    case Op::CeilDiv:
    case Op::Min:
    case Op::Max: return std::nullopt;
    default: return Operator{symbol, Comparison};
  }
}

Text Expressions::binary(const Expr& expr) {
  const Expr right = rightOperand(expr);
  const std::optional<Operator> infix = operatorOf(expr);
  if (!infix && !expr.is(Op::Min) && !expr.is(Op::Max))
    return call(module_.helper(expr.is(Op::Div)        ? Helper::TruncDiv
                               : expr.is(Op::Rem)      ? Helper::TruncRem
                               : expr.is(Op::FloorMod) ? Helper::FloorMod
                                                       : Helper::CeilDiv),
                expr.operands());
  const Text a = isBare(right) ? value(expr[0]) : operand(expr[0]);
  const Text b = operand(right);
  if (infix) return infix->apply(a, b);
  return {fmt::format("{}({}, {})", expr.info().spelling, a.text, b.text)};
}

Text Expressions::logical(const Expr& expr, bool asCondition) {
  const bool isAnd = expr.is(Op::LogicalAnd);
  if (!style_.longChains && countTerms(expr) > kMostTerms && cannotFail(expr))
    return value(ir::rewrite(expr, [](const Expr& node) {
      if (node.info().rule != ir::Rule::Logical) return node;
      return Expr(node.is(Op::LogicalAnd) ? Op::And : Op::Or, node.operands());
    }));
  if (!style_.stages.andOr)
    return isAnd ? branch(expr[0], expr[1], ir::boolean(false))
                 : branch(expr[0], ir::boolean(true), expr[1]);
  const Operator word = isAnd ? Operator{"and", Precedence::And} : Operator{"or", Precedence::Or};
  const Text left = asCondition ? condition(expr[0]) : value(expr[0]);
  return word.apply(left, asCondition ? condition(expr[1]) : value(expr[1]));
}

Text Expressions::branch(const Expr& test, const Expr& then, const Expr& otherwise) {
  const std::string arguments = fmt::format("{}, lambda: {}, lambda: {}", condition(test).text,
                                            value(then).text, value(otherwise).text);
  const std::string type = module_.type(then.type());
  if (then.type().isRecord())
    return {fmt::format("{}({}, {})", module_.helper(Helper::Choose), arguments, type)};
  return {fmt::format("cutlass.if_generate({}, return_types=[{}])", arguments, type)};
}

Text Expressions::ternary(const Expr& test, const Expr& then, const Expr& otherwise) {
  const bool keepsType = style_.version >= kWithTypedTernaries;
  if (!style_.stages.ternaries || (then.type().isRecord() && !keepsType))
    return branch(test, then, otherwise);
  const Text text{fmt::format("{} if {} else {}", value(then).atLeast(Precedence::Or),
                              condition(test).atLeast(Precedence::Or), value(otherwise).text),
                  Precedence::Ternary};
  return keepsType ? text : typed(then.element(), text);
}

Text Expressions::maskedLoad(const Expr& expr) {
  // A ternary would skip the index or the other value.
  if (style_.ternaryMasks && !writesMemory(expr))
    return ternary(expr[1], ir::read(expr[0]), expr[2]);
  return {fmt::format("{}({}, {}, {})", module_.helper(Helper::LoadIf),
                      tensorAndCoordinates(expr[0]), value(expr[1]).text, value(expr[2]).text)};
}

Text Expressions::atomic(const Expr& expr) {
  const ElementType type = expr.element();
  const bool orders = expr.is(Op::AtomicMin) || expr.is(Op::AtomicMax);
  const llvm::StringRef name = llvm::StringRef(expr.info().spelling).rsplit('_').second;
  const std::string pointer = address(expr[0]);
  const std::string first = value(expr[1]).text;
  const std::string second = expr.is(Op::AtomicCas) ? value(expr[2]).text : "";
  if (style_.version < kWithAtomics) {
    const char* prefix = isFloat(type) ? "F" : orders && isUnsigned(type) ? "U" : "";
    return {fmt::format("{}(\"{}{}\", {}, {}{})", module_.helper(Helper::Atomic), prefix,
                        name.upper(), pointer, first, second.empty() ? "" : ", " + second)};
  }
  if (expr.is(Op::AtomicCas))
    return {fmt::format("cute.arch.atomic_cas({}, cmp={}, val={})", pointer, first, second)};
  return {fmt::format("cute.arch.atomic_{}{}({}, {})", orders && isFloat(type) ? "f" : "",
                      name.str(), pointer, first)};
}

Text Expressions::value(const Expr& expr) {
  const ElementType type = expr.element();
  const bool hasMethods = style_.stages.methods && style_.version >= kWithNumericMethods;
  switch (expr.op()) {
    case Op::Literal: return literal(expr);
    case Op::Ref:
      return isBare(expr) ? typed(type, operand(expr)) : Text{module_.names().of(expr.variable())};
    case Op::Neg: return {"-" + value(expr[0]).atLeast(Precedence::Atom), Precedence::Unary};
    // `not` would turn a constant into a Python bool.
    case Op::Not:
    case Op::BitNot: return {"~" + value(expr[0]).atLeast(Precedence::Atom), Precedence::Unary};
    case Op::Abs:
      if (hasMethods) return call("abs", expr.operands());
      if (isUnsigned(type)) return value(expr[0]);
      return call(module_.helper(Helper::Absolute), expr.operands());
    case Op::Sqrt:
    case Op::Exp2:
      return typed(type, call(fmt::format("cute.math.{}", expr.info().spelling), expr.operands()));
    case Op::Cast: return cast(expr);
    case Op::Bitcast:
      if (hasMethods)
        return {fmt::format("{}.bitcast({})", value(expr[0]).atLeast(Precedence::Atom),
                            module_.type(type))};
      return {fmt::format("{}({}, {})", module_.helper(Helper::Bitcast), value(expr[0]).text,
                          module_.type(type))};
    case Op::Ternary: return ternary(expr[0], expr[1], expr[2]);
    case Op::Select: return typed(type, call("cutlass.select_", expr.operands()));
    case Op::Load: {
      const Text loaded{cell(expr[0])};
      return type == ElementType::Bool || !style_.stages.elementTypes ? typed(type, loaded)
                                                                      : loaded;
    }
    case Op::MaskedLoad: return maskedLoad(expr);
    case Op::Call: return call(module_.names().of(expr.variable()), expr.operands());
    case Op::MakeRecord: return call(module_.type(expr.type()), expr.operands());
    case Op::Field:
      return {value(expr[0]).atLeast(Precedence::Atom) + "." +
              module_.field(expr[0].type(), expr.ints().front())};
    default: break;
  }
  switch (expr.info().rule) {
    case ir::Rule::Id: return id(expr.op());
    case ir::Rule::Logical: return logical(expr, false);
    case ir::Rule::Atomic: return atomic(expr);
    default: return binary(expr);
  }
}

}  // namespace tilefuzz::targets::cutedsl
