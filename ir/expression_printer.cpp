#include "ir/expression_printer.h"

#include <algorithm>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/lexer.h"
#include "ir/literals.h"
#include "ir/printer.h"

namespace tilefuzz::ir {
namespace {

using Context = ExpressionPrinter::Context;

constexpr int kPrefix = 11;
constexpr int kPostfix = 12;
// No number has this type, so each will spell its own.
constexpr Context kSpellType = ElementType::Bool;

std::span<const Node> peersOf(const Expr& expr) {
  return std::span(expr.operands()).subspan(std::min(firstPeer(expr.op()).value(), expr.size()));
}

bool isOpen(const Expr& expr) {
  if (expr.is(Op::Literal)) return expr.element() != ElementType::Bool;
  return passesContextOn(expr.op()) && std::ranges::all_of(peersOf(expr), isOpen);
}

int precedence(const Expr& expr) {
  if (expr.is(Op::Ternary)) return 0;
  if (expr.is(Op::Literal) || expr.info().syntax == Syntax::Prefix) return kPrefix;
  return expr.info().syntax == Syntax::Infix ? precedenceOf(expr.op()) : kPostfix;
}

// Few readers know C's order among the bit operators, so their operands always get parentheses.
int operandPrecedence(const Expr& expr, size_t position) {
  const Rule rule = expr.info().rule;
  const bool chain = position == 0 && expr[0].is(expr.op());
  if ((rule == Rule::Bitwise || rule == Rule::Shift) && !chain) return kPrefix;
  if (rule == Rule::Equality) return precedenceOf(Op::Shl);
  return precedenceOf(expr.op()) + static_cast<int>(position);
}

std::string literalText(const Expr& literal, Context context) {
  const Number& number = literal.attributes().number;
  const ElementType element = literal.attributes().element;
  if (element == ElementType::Bool) return number == Number(Integer{0}) ? "false" : "true";
  if (context.value_or(defaultLiteral(number, {}).element()) == element) return toString(number);
  return fmt::format("{}({})", nameOf(element), toString(number));
}

std::string constantArguments(const Node& call) {
  std::string text;
  const Rule rule = call.info().rule;
  if (rule == Rule::Transpose && std::ranges::is_sorted(call.ints(), std::greater{})) return text;
  if (rule == Rule::Partial)
    text += fmt::format(", {}", infoOf(call.attributes().combiner).spelling);
  if (rule == Rule::Transpose || rule == Rule::Reshape || rule == Rule::Broadcast ||
      rule == Rule::Reinterpret)
    return text + ", " + toString(call.ints());
  for (const int64_t value : call.ints()) text += fmt::format(", {}", value);
  return text;
}

}  // namespace

const std::string& ExpressionPrinter::declare(const Variable& variable) {
  const std::string& wanted = variable.name();
  const bool forbidden =
      isReserved(wanted) || (variable.role() == Role::Function && isBuiltIn(wanted));
  std::string name = wanted;
  while ((forbidden && name == wanted) || !taken_.insert(name).second)
    name = fmt::format("{}_{}", wanted, ++suffixes_[wanted] + 1);
  declared_.push_back(name);
  return names_[variable] = name;
}

void ExpressionPrinter::endScope(size_t mark) {
  for (; declared_.size() > mark; declared_.pop_back()) taken_.erase(declared_.back());
}

const std::string& ExpressionPrinter::nameOf(const Variable& variable) const {
  const auto found = names_.find(variable);
  return found == names_.end() ? variable.name() : found->second;
}

Context ExpressionPrinter::contextAmong(std::span<const Node> peers, Context outer) {
  if (peers.empty()) return outer;
  if (peers.front().element() != peers.back().element()) return kSpellType;
  return std::ranges::all_of(peers, isOpen) ? outer : peers.front().element();
}

std::string ExpressionPrinter::print(const Expr& expr, Context context, int leastPrecedence) const {
  if (firstPeer(expr.op()))
    context = contextAmong(peersOf(expr), passesContextOn(expr.op()) ? context : Context());
  const std::string text = withoutParentheses(expr, context);
  return precedence(expr) < leastPrecedence ? "(" + text + ")" : text;
}

std::string ExpressionPrinter::withoutParentheses(const Expr& expr, Context context) const {
  const std::string_view spelling = expr.info().spelling;
  switch (expr.info().syntax) {
    case Syntax::Word: return std::string(spelling);
    // A minus straight before a literal would become part of it.
    case Syntax::Prefix: return std::string(spelling) + print(expr[0], context, kPostfix);
    case Syntax::Infix:
      return fmt::format("{} {} {}", print(expr[0], context, operandPrecedence(expr, 0)), spelling,
                         print(expr[1], context, operandPrecedence(expr, 1)));
    case Syntax::Special: return special(expr, context);
    case Syntax::Call:
    case Syntax::Statement: break;
  }
  const bool showsLayout = expr.is(Op::Convert) || expr.is(Op::Reinterpret);
  return fmt::format("{}({}{}){}", spelling, arguments(expr, context),
                     showsLayout ? printLayout(expr.type().layout) : "", printHints(expr));
}

std::string ExpressionPrinter::arguments(const Node& call, Context context) const {
  std::string text;
  for (size_t i = 0; i < call.size(); ++i) {
    // The callee's signature, the record's field or the place gives a literal its type.
    const bool typed = call.is(Op::Call) || call.is(Op::MakeRecord) || call[0].type().isPlace();
    const Context own = typed ? call[i].element() : firstPeer(call.op()) ? context : Context();
    text += ", " + print(call[i], own);
  }
  text += call.is(Op::Call) ? "" : constantArguments(call);
  return text.erase(0, 2);
}

std::string ExpressionPrinter::special(const Expr& expr, Context context) const {
  const std::string_view element = tilefuzz::nameOf(expr.attributes().element);
  switch (expr.op()) {
    case Op::Literal: return literalText(expr, context);
    case Op::Ref: return nameOf(expr.variable());
    case Op::Cast:
      return fmt::format("{}({})", element,
                         print(expr[0], expr[0].is(Op::Literal) ? kSpellType : Context()));
    case Op::Bitcast: return fmt::format("bitcast({}, {})", element, print(expr[0]));
    case Op::Ternary:
      return fmt::format("{} ? {} : {}", print(expr[0], {}, 1), print(expr[1], context, 1),
                         print(expr[2], context));
    case Op::Index: {
      std::string parts;
      for (size_t i = 1; i < expr.size(); ++i) parts += (i > 1 ? ", " : "") + print(expr[i]);
      // Without parentheses this would index the place, not the tile that is loaded from it.
      const bool loaded = expr[0].is(Op::Load) && isOpenEnded(expr[0][0]);
      return fmt::format("{}[{}]", print(expr[0], {}, loaded ? kPostfix + 1 : kPostfix), parts);
    }
    case Op::Slice: return fmt::format("{} +: {}", print(expr[0]), expr.ints().at(0));
    case Op::Load: return print(expr[0]) + printHints(expr);
    case Op::Call: return fmt::format("{}({})", nameOf(expr.variable()), arguments(expr, {}));
    case Op::MakeRecord:
      return fmt::format("{}({})", expr.attributes().record->name, arguments(expr, {}));
    default:
      return fmt::format(
          "{}.{}", print(expr[0], {}, kPostfix),
          expr.type().isValid() ? expr[0].type().record->fields[expr.ints()[0]].name : "?");
  }
}

std::string printHints(const Node& node) {
  std::string text;
  for (const Hint& hint : node.attributes().hints) {
    const HintInfo& info = infoOf(hint.kind);
    text += fmt::format(" {}", info.spelling);
    if (info.maxValue != 0) text += fmt::format("({})", hint.value);
  }
  return text;
}

std::string printLayout(const Layout& layout) {
  std::string text;
  for (const CoordinateBit& bit : layout.threadBits)
    text += bit.axis < 0 ? " -" : fmt::format(" {}:{}", bit.axis, bit.bit);
  if (!text.empty()) return " threads<" + text.substr(1) + ">";
  if (layout.rowPadding != 0) return fmt::format(" row_padding<{}>", layout.rowPadding);
  if (layout.phases > 1) return fmt::format(" xor<{}, {}>", layout.rowsPerPhase, layout.phases);
  return text;
}

}  // namespace tilefuzz::ir
