#include "executor/pipes/expression_parser.h"

#include <algorithm>

#include "executor/pipes/stop.h"

namespace tilefuzz::executor::pipes {
namespace {

using Kind = Expr::Kind;

constexpr int kMostDepth = 500;

struct Infix {
  std::string_view text;
  int precedence;
  Operator op;
  Kind kind = Kind::Binary;
};

// clang-format off
constexpr Infix kInfixes[] = {
    {"||", 1, Operator::Or, Kind::OrElse}, {"&&", 2, Operator::And, Kind::AndThen},
    {"|", 3, Operator::Or}, {"^", 4, Operator::Xor}, {"&", 5, Operator::And},
    {"==", 6, Operator::Eq}, {"!=", 6, Operator::Ne},
    {"<", 7, Operator::Lt}, {"<=", 7, Operator::Le}, {">", 7, Operator::Gt}, {">=", 7, Operator::Ge},
    {"<<", 8, Operator::Shl}, {">>", 8, Operator::Shr},
    {"+", 9, Operator::Add}, {"-", 9, Operator::Sub},
    {"*", 10, Operator::Mul}, {"/", 10, Operator::Div}, {"%", 10, Operator::Rem}};

constexpr std::string_view kQualifiers[] = {
    "const", "constexpr", "__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__"};
constexpr std::string_view kTypeNames[] = {
    "Tile", "GlobalTensor", "Shape", "Stride", "Layout", "RoundMode", "SaturationMode", "event_t",
    "auto"};
// clang-format on

bool isQualifier(std::string_view text) { return std::ranges::count(kQualifiers, text) > 0; }

template <class... Operands>
Expr node(Kind kind, Operands... operands) {
  Expr expr{kind};
  (expr.operands.push_back(std::move(operands)), ...);
  return expr;
}

}  // namespace

ExpressionParser::Deeper::Deeper(ExpressionParser& parser) : parser_(parser) {
  if (++parser.depth_ > kMostDepth) refuse("nesting over {} deep", kMostDepth);
}

const Token& ExpressionParser::peek(size_t ahead) const {
  return tokens_[std::min(position + ahead, tokens_.size() - 1)];
}

const Token& ExpressionParser::take() {
  if (peek().kind == Token::Kind::End) refuseToken();
  return tokens_[position++];
}

bool ExpressionParser::accept(std::string_view text) {
  if (peek().text != text) return false;
  ++position;
  return true;
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) refuseToken();
}

std::string_view ExpressionParser::takeName() {
  if (peek().kind != Token::Kind::Name) refuseToken();
  return take().text;
}

void ExpressionParser::refuseToken() const {
  throw Stop{Verdict::Unsupported,
             "unreadable-code",
             fmt::format("the model cannot read '{}' here", peek().text),
             {{"at", peek().line}}};
}

const ExpressionParser::Name* ExpressionParser::find(std::string_view text) const {
  const auto found = positions_.find(text);
  return found == positions_.end() || found->second.empty() ? nullptr
                                                            : &names_[found->second.back()];
}

void ExpressionParser::declare(Name name) {
  positions_[name.text].push_back(names_.size());
  names_.push_back(std::move(name));
}

void ExpressionParser::keepNames(size_t count) {
  for (; names_.size() > count; names_.pop_back()) positions_[names_.back().text].pop_back();
}

bool ExpressionParser::startsType(size_t ahead) const {
  if (peek(ahead).kind != Token::Kind::Name) return false;
  const std::string_view text = peek(ahead).text;
  if (const Name* name = find(text)) return name->alias.has_value();
  return isQualifier(text) || scalarNamed(text) || std::ranges::count(kTypeNames, text) > 0;
}

Type ExpressionParser::type() {
  const Deeper deeper(*this);
  while (isQualifier(peek().text)) take();
  Type result{.name = takeName()};
  result.scalar = scalarNamed(result.name);
  if (const Name* name = find(result.name); name != nullptr && name->alias) result = *name->alias;
  if (accept("<")) {
    do {
      result.arguments.push_back(templateArgument());
    } while (accept(","));
    expect(">");
  }
  result.isPointer |= accept("*");
  return result;
}

Type ExpressionParser::templateArgument() {
  if (peek().kind == Token::Kind::Name) return type();
  const int sign = accept("-") ? -1 : 1;
  if (peek().kind != Token::Kind::Number) refuseToken();
  return {.number = sign * decisive(convert(parseNumber(take().text), ElementType::I32))};
}

Expr ExpressionParser::expression() {
  const Deeper deeper(*this);
  Expr condition = binary(1);
  if (!accept("?")) return condition;
  Expr then = expression();
  expect(":");
  return node(Kind::Ternary, std::move(condition), std::move(then), expression());
}

Expr ExpressionParser::binary(int leastPrecedence) {
  Expr left = unary();
  for (int length = 0; length < kMostDepth; ++length) {
    const bool shifts = peek().text == ">" && peek(1).text == ">";
    const Infix* infix = std::ranges::find(kInfixes, shifts ? ">>" : peek().text, &Infix::text);
    if (infix == std::end(kInfixes) || infix->precedence < leastPrecedence) return left;
    position += shifts ? 2 : 1;
    left = node(infix->kind, std::move(left), binary(infix->precedence + 1));
    left.op = infix->op;
  }
  refuse("over {} operators in a row", kMostDepth);
}

Expr ExpressionParser::unary() {
  const Deeper deeper(*this);
  if (accept("-")) return node(Kind::Negate, unary());
  if (accept("!")) return node(Kind::Not, unary());
  if (accept("~")) return node(Kind::Complement, unary());
  if (peek().text == "(" && startsType(1)) {
    take();
    Type target = type();
    expect(")");
    Expr cast = node(Kind::Cast, unary());
    cast.type = std::move(target);
    return cast;
  }
  Expr expr = primary();
  if (accept("[")) {
    expr = node(Kind::Subscript, std::move(expr), expression());
    expect("]");
  } else if (accept(".")) {
    expr = node(Kind::Method, std::move(expr));
    expr.type.name = takeName();
    expr = withArguments(std::move(expr));
  }
  return expr;
}

Expr ExpressionParser::primary() {
  if (accept("(")) {
    Expr inner = expression();
    expect(")");
    return inner;
  }
  if (peek().kind == Token::Kind::Number) return {.number = parseNumber(take().text)};
  if (peek().text == "true" || peek().text == "false")
    return {.number = {ElementType::Bool, take().text == "true" ? 1U : 0U}};
  if (startsType()) return withArguments({.kind = Kind::Construct, .type = type()});
  if (const Name* name = find(peek().text)) {
    take();
    return {.kind = Kind::Variable, .slot = name->slot};
  }
  if (peek(1).text != "(" && peek(1).text != "<")
    return {.kind = Kind::Symbol, .type = {.name = takeName()}};
  Expr call = withArguments({.kind = Kind::Call, .type = type()});
  const bool casts = call.type.name == "static_cast" || call.type.name == "reinterpret_cast";
  if (casts && call.operands.size() == 1 && call.type.arguments.size() == 1)
    return {Kind::Cast, std::move(call.operands), call.type.arguments.front()};
  called.push_back(call.type.name);
  return call;
}

Expr ExpressionParser::withArguments(Expr expr) {
  expect("(");
  if (accept(")")) return expr;
  do {
    expr.operands.push_back(expression());
  } while (accept(","));
  expect(")");
  return expr;
}

}  // namespace tilefuzz::executor::pipes
