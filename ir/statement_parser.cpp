#include "ir/statement_parser.h"

#include <algorithm>
#include <array>

#include "ir/build.h"

namespace tilefuzz::ir {

Stmt StatementParser::block() {
  const Tokens::Nesting nesting(tokens_);
  tokens_.expect("{");
  expressions_.openScope();
  Stmt body = statements();
  expressions_.closeScope();
  if (tokens_.at("return"))
    throw SyntaxError{tokens_.peek().location, "'return' stands only at the end of a function"};
  tokens_.expect("}");
  return body;
}

Stmt StatementParser::statements() {
  std::vector<Stmt> result;
  while (!tokens_.at("}") && !tokens_.at("return") && tokens_.peek().kind != Token::Kind::End)
    if (!tokens_.accept(";")) result.push_back(statement());
  return ir::block(std::move(result));
}

Stmt StatementParser::statement() {
  const Location location = tokens_.peek().location;
  Stmt result;
  if (tokens_.accept("if")) {
    result = branch();
  } else if (tokens_.accept("for")) {
    result = forLoop();
  } else if (tokens_.accept("while")) {
    const Expr condition = expressions_.value().node;
    result = whileLoop(condition, block());
  } else {
    result = simpleStatement();
    tokens_.expect(";");
    if (result.declares()) expressions_.declare(result.variable());
  }
  return ExpressionParser::checked(result.withLocation(location));
}

Stmt StatementParser::simpleStatement() {
  if (tokens_.accept("barrier")) return leaf(Op::Barrier);
  if (tokens_.accept("let")) return binding(Op::Let);
  if (tokens_.accept("var")) return binding(Op::Var);
  if (tokens_.accept("shared")) return sharedBuffer();
  if (!tokens_.accept("view")) return assignmentOrCall();
  std::string name(tokens_.expectName("a view's name").text);
  tokens_.expect("=");
  return view(std::move(name), expressions_.place());
}

Stmt StatementParser::binding(Op op) {
  std::string name(tokens_.expectName("a variable's name").text);
  const std::optional<Type> declared =
      tokens_.accept(":") ? std::optional(expressions_.valueType()) : std::nullopt;
  std::vector<Hint> given = hints(op);
  tokens_.expect("=");
  const Location location = tokens_.peek().location;
  const Expr value = ExpressionParser::checked(expressions_.value().as(declared.value_or(Type{})));
  if (value.isStatement()) throw SyntaxError{location, "a store gives no value"};
  const Variable variable(std::move(name), op == Op::Let ? Role::Let : Role::Var,
                          declared.value_or(value.type()));
  return {op, {value}, {.variable = variable, .hints = std::move(given)}};
}

Stmt StatementParser::sharedBuffer() {
  std::string name(tokens_.expectName("a shared buffer's name").text);
  tokens_.expect(":");
  const Location location = tokens_.peek().location;
  Type type = expressions_.valueType();
  if (!type.isTile()) throw SyntaxError{location, "a shared buffer needs a shape, as in i32[1]"};
  type.kind = Type::Kind::Shared;
  type.unordered = tokens_.accept("unordered");
  const Variable variable(std::move(name), Role::Shared, std::move(type));
  return {Op::Shared, {}, {.variable = variable, .hints = hints(Op::Shared)}};
}

Stmt StatementParser::assignmentOrCall() {
  Expr target = expressions_.place();
  if (target.isStatement()) return target;
  if (tokens_.at(";")) return {Op::Eval, {target}};
  if (tokens_.accept("=")) return assign(target, expressions_.value().as(target.type()));
  const std::string_view symbol = tokens_.peek().text;
  const std::optional<Op> combiner =
      symbol.ends_with('=') ? findSourceOp(Syntax::Infix, symbol.substr(0, symbol.size() - 1))
                            : std::nullopt;
  if (!combiner || !isCombiner(*combiner))
    tokens_.failExpecting(isAtomic(target.op()) || target.is(Op::Call) ? "';'" : "'='");
  tokens_.take();
  return update(*combiner, target, expressions_.value().as(target.type()));
}

Stmt StatementParser::branch() {
  const Tokens::Nesting nesting(tokens_);
  const Expr condition = expressions_.value().node;
  const Stmt then = block();
  if (!tokens_.accept("else")) return ifElse(condition, then);
  return ifElse(condition, then, tokens_.at("if") ? statement() : block());
}

Stmt StatementParser::forLoop() {
  std::string name(tokens_.expectName("a counter's name").text);
  tokens_.expect("in");
  std::array<Parsed, 3> range;
  range[0] = expressions_.value();
  tokens_.expect("..");
  range[1] = expressions_.value();
  range[2] = tokens_.accept("step") ? expressions_.value() : Parsed{i32(1), true};
  ExpressionParser::unify(range);
  std::vector<Hint> given = hints(Op::For);

  const Variable variable = counter(std::move(name), range[0].node.element());
  expressions_.openScope();
  expressions_.declare(variable);
  const Stmt body = block();
  expressions_.closeScope();
  return ir::forLoop(variable, range[0].node, range[1].node, range[2].node, body, std::move(given));
}

std::vector<Hint> StatementParser::hints(Op statement) {
  std::vector<Hint> result;
  while (tokens_.peek().kind == Token::Kind::Word) {
    const Token& name = tokens_.peek();
    std::string known;
    for (const HintInfo& info : kHints)
      if (info.statement == statement) known += fmt::format(" {}", info.spelling);
    const auto* info = std::ranges::find(kHints, name.text, &HintInfo::spelling);
    if (info == kHints.end() || info->statement != statement) {
      // More likely a missing ';' or '=' than a hint.
      if (known.empty() || isReserved(name.text) || tokens_.peek(1).text == "[") break;
      throw SyntaxError{name.location, fmt::format("'{}' is not a hint of '{}', which takes:{}",
                                                   name.text, infoOf(statement).spelling, known)};
    }
    tokens_.take();
    result.push_back({info->kind});
    if (info->maxValue == 0) continue;
    tokens_.expect("(");
    result.back().value = tokens_.expectSize("a constant count");
    tokens_.expect(")");
  }
  return result;
}

}  // namespace tilefuzz::ir
