#include "ir/expression_parser.h"

#include <algorithm>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/literals.h"
#include "ir/verifier.h"

namespace tilefuzz::ir {
namespace {

// Trees are walked by recursion, and a long chain of operators is a deep tree.
constexpr int kMaxDepth = 1000;

Parsed asValue(Parsed parsed) {
  parsed.node = read(parsed.node);
  return parsed;
}

Parsed combine(Op op, std::vector<Parsed> operands, Location location) {
  for (Parsed& operand : operands) operand = asValue(operand);
  const std::optional<size_t> first = firstPeer(op);
  const bool open = first && *first < operands.size() &&
                    ExpressionParser::unify(std::span(operands).subspan(*first));
  std::vector<Node> nodes;
  nodes.reserve(operands.size());
  for (const Parsed& operand : operands) nodes.push_back(operand.node);
  const auto isTile = [](const Node& node) { return node.type().isTile(); };
  if (infoOf(op).rule == Rule::Logical && std::ranges::any_of(nodes, isTile) &&
      nodes[0].element() == ElementType::Bool)
    op = op == Op::LogicalAnd ? Op::And : Op::Or;
  return {Node(op, std::move(nodes), {}, location), open && passesContextOn(op)};
}

void checkDepth(const Node& node) {
  if (node.depth() > kMaxDepth)
    throw SyntaxError{node.location(),
                      fmt::format("this is more than {} operations deep; split it", kMaxDepth)};
}

}  // namespace

Expr Parsed::as(const Type& context) const {
  const bool applies = open && (context.isValue() || context.isPlace());
  return applies ? withLiteralType(node, context.element) : read(node);
}

bool ExpressionParser::unify(std::span<Parsed> peers) {
  auto model = std::ranges::find(peers, false, &Parsed::open);
  const bool open = model == peers.end();
  if (open)
    model = std::ranges::find_if(peers, [](const Parsed& p) { return isFloat(p.node.element()); });
  if (model == peers.end()) return open;
  const Type context = model->node.type();
  for (Parsed& peer : peers) peer.node = peer.as(context);
  return open;
}

Node ExpressionParser::checked(Node node) {
  checkDepth(node);
  if (std::optional<Problem> problem = findTypeProblem(node))
    throw SyntaxError{problem->location, std::move(problem->message)};
  return node;
}

void ExpressionParser::declare(const Variable& variable) {
  scopes_.back().insert_or_assign(variable.name(), variable);
}

Variable ExpressionParser::lookUp(const Token& name) const {
  for (size_t depth = scopes_.size(); depth > 0; --depth) {
    const auto& scope = scopes_[depth - 1];
    if (const auto found = scope.find(name.text); found != scope.end()) return found->second;
  }
  throw SyntaxError{name.location, fmt::format("unknown name '{}'", name.text)};
}

void ExpressionParser::checkUnused(const Token& name) const {
  if (functions_.contains(name.text) || records_.contains(name.text) || isBuiltIn(name.text))
    throw SyntaxError{name.location,
                      fmt::format("'{}' is already a function or a type", name.text)};
}

void ExpressionParser::declareFunction(const Token& name, const Variable& function) {
  checkUnused(name);
  functions_.emplace(name.text, function);
}

void ExpressionParser::declareRecord(const Token& name, std::shared_ptr<const Record> record) {
  checkUnused(name);
  records_.emplace(name.text, std::move(record));
}

ElementType ExpressionParser::elementType() {
  const std::optional<ElementType> element = parseElementType(tokens_.peek().text);
  if (!element) tokens_.failExpecting("an element type such as i32 or f16");
  tokens_.take();
  return *element;
}

Shape ExpressionParser::shape() {
  const Location location = tokens_.expect("[").location;
  Shape extents;
  tokens_.list("]", [&] { extents.push_back(tokens_.expectSize("a constant extent")); });
  if (extents.empty()) throw SyntaxError{location, "a shape needs at least one extent"};
  return extents;
}

Type ExpressionParser::valueType() {
  if (const auto found = records_.find(tokens_.peek().text); found != records_.end()) {
    tokens_.take();
    return Type::of(found->second);
  }
  const ElementType element = elementType();
  const Location location = tokens_.peek().location;
  Type type = Type::value(element, tokens_.at("[") ? shape() : Shape{});
  if (std::optional<std::string> problem = findShapeProblem(type))
    throw SyntaxError{location, std::move(*problem)};
  return type;
}

Parsed ExpressionParser::value() { return asValue(ternary()); }

Expr ExpressionParser::place() { return ternary().node; }

Parsed ExpressionParser::ternary() {
  const Tokens::Nesting nesting(tokens_);
  Parsed condition = binary(1);
  if (!tokens_.at("?")) return condition;
  const Location location = tokens_.take().location;
  const Parsed then = ternary();
  tokens_.expect(":");
  return combine(Op::Ternary, {condition, then, ternary()}, location);
}

Parsed ExpressionParser::binary(int leastPrecedence) {
  Parsed left = unary();
  while (const std::optional<Op> op = findSourceOp(Syntax::Infix, tokens_.peek().text)) {
    if (precedenceOf(*op) < leastPrecedence) break;
    const Location location = tokens_.take().location;
    left = combine(*op, {left, binary(precedenceOf(*op) + 1)}, location);
    checkDepth(left.node);
  }
  return left;
}

Parsed ExpressionParser::unary() {
  const Location location = tokens_.peek().location;
  const Token& magnitude = tokens_.peek(tokens_.at("-") ? 1 : 0);
  if (magnitude.kind == Token::Kind::Number || magnitude.text == "inf")
    return {defaultLiteral(tokens_.expectNumber("a number"), location), true};
  const std::optional<Op> op = findSourceOp(Syntax::Prefix, tokens_.peek().text);
  if (!op) return postfix();
  const Tokens::Nesting nesting(tokens_);
  tokens_.take();
  return combine(*op, {unary()}, location);
}

Parsed ExpressionParser::postfix() {
  const bool parenthesised = tokens_.at("(");
  Parsed base = primary();
  if (parenthesised && tokens_.at("[")) base = asValue(base);
  while (tokens_.at("[") || tokens_.at("."))
    base = {tokens_.at("[") ? indexOf(checked(base.node)) : fieldOf(checked(base.node))};
  return base;
}

Expr ExpressionParser::indexOf(Expr base) {
  tokens_.expect("[");
  std::vector<Expr> parts;
  if (!isOpenEnded(base)) {
    base = read(base);
  } else if (base.is(Op::Index) && base.type().isPlace()) {
    for (size_t i = 1; i < base.size() && !base[i].is(Op::All); ++i) parts.push_back(base[i]);
    base = Expr(base[0]);
  }
  tokens_.list("]", [&] { parts.push_back(indexPart()); });
  const auto given = std::ranges::count_if(parts, [](const Expr& p) { return !p.is(Op::NewAxis); });
  for (auto axis = given; axis < base.type().rank(); ++axis) parts.push_back(leaf(Op::All));
  return index(base, parts).withLocation(base.location());
}

Expr ExpressionParser::indexPart() {
  const Location location = tokens_.peek().location;
  if (tokens_.accept(":")) return leaf(Op::All);
  if (tokens_.accept("none")) return leaf(Op::NewAxis);
  Expr position = value().node;
  if (tokens_.at(":") || tokens_.at(".."))
    throw SyntaxError{tokens_.peek().location, "a slice is written 'offset +: size'"};
  if (!tokens_.accept("+:")) return position;
  return slice(position, tokens_.expectSize("a slice's constant size")).withLocation(location);
}

Expr ExpressionParser::fieldOf(const Expr& record) {
  tokens_.expect(".");
  const Token& name = tokens_.expect(Token::Kind::Word, "a field's name");
  if (record.type().isRecord()) {
    const std::vector<Record::Field>& fields = record.type().record->fields;
    const auto found = std::ranges::find(fields, name.text, &Record::Field::name);
    if (found != fields.end())
      return field(record, static_cast<int>(found - fields.begin())).withLocation(name.location);
  }
  throw SyntaxError{name.location,
                    fmt::format("{} has no field '{}'", toString(record.type()), name.text)};
}

Parsed ExpressionParser::primary() {
  if (tokens_.accept("(")) {
    Parsed inner = ternary();
    tokens_.expect(")");
    return inner;
  }
  const Token& word = tokens_.expect(Token::Kind::Word, "an expression");
  if (word.text == "true" || word.text == "false")
    return {boolean(word.text == "true").withLocation(word.location)};
  if (word.text == "block") {
    const std::string axis(tokens_.accept(".") ? tokens_.take().text : "");
    const std::optional<Op> id = findSourceOp(Syntax::Word, "block." + axis);
    if (!id) throw SyntaxError{word.location, "the block's ids are block.x, block.y and block.z"};
    return {Node(*id, {}, {}, word.location)};
  }
  if (const std::optional<Op> id = findSourceOp(Syntax::Word, word.text); id && id != Op::NewAxis)
    return {Node(*id, {}, {}, word.location)};
  if (tokens_.accept("(")) return call(word);
  return {ref(lookUp(word)).withLocation(word.location)};
}

std::vector<Parsed> ExpressionParser::arguments() {
  std::vector<Parsed> result;
  tokens_.list(")", [&] { result.push_back(ternary()); });
  return result;
}

Parsed ExpressionParser::call(const Token& name) {
  if (const std::optional<ElementType> element = parseElementType(name.text))
    return {castTo(*element, name.location)};
  if (name.text == "bitcast") {
    const ElementType element = elementType();
    tokens_.expect(",");
    const Expr operand = value().node;
    tokens_.expect(")");
    return {bitcast(operand, element).withLocation(name.location)};
  }
  if (name.text == "store") return builtin(Op::MaskedStore, name.location);
  if (const std::optional<Op> op = findSourceOp(Syntax::Call, name.text))
    return builtin(*op, name.location);

  std::vector<Type> types;
  Attributes callee;
  if (const auto function = functions_.find(name.text); function != functions_.end()) {
    callee.variable = function->second;
    for (const Variable& argument : callee.variable.arguments()) types.push_back(argument.type());
  } else if (const auto record = records_.find(name.text); record != records_.end()) {
    callee.record = record->second;
    for (const Record::Field& f : callee.record->fields) types.push_back(Type::value(f.element));
  } else {
    throw SyntaxError{name.location, fmt::format("unknown function '{}'", name.text)};
  }
  std::vector<Node> operands;
  for (const Parsed& argument : arguments())
    operands.push_back(
        argument.as(operands.size() < types.size() ? types[operands.size()] : Type{}));
  const Op op = callee.record ? Op::MakeRecord : Op::Call;
  return {Node(op, std::move(operands), std::move(callee), name.location)};
}

Expr ExpressionParser::castTo(ElementType element, Location location) {
  const Parsed operand = value();
  tokens_.expect(")");
  if (operand.open && operand.node.is(Op::Literal) && element != ElementType::Bool) {
    const Expr typed = withLiteralType(operand.node, element);
    if (typed.element() == element && fits(typed.attributes().number, element)) return typed;
  }
  return {Op::Cast, {operand.node}, {.element = element}, location};
}

Parsed ExpressionParser::builtin(Op op, Location location) {
  const OpInfo& info = infoOf(op);
  if (info.rule >= Rule::Arange && info.rule <= Rule::Scan) {
    const Expr result = shapedBuiltin(op);
    tokens_.expect(")");
    return {result.withLocation(location)};
  }
  std::vector<Parsed> given = arguments();
  if (info.effects == Effects::Pure || given.empty())
    return combine(op, std::move(given), location);

  const size_t mask = op == Op::MaskedLoad ? 1 : op == Op::MaskedStore ? 2 : 0;
  std::vector<Node> operands = {given[0].node};
  for (size_t i = 1; i < given.size(); ++i)
    operands.push_back(given[i].as(i == mask ? Type{} : given[0].node.type()));
  return {Node(op, std::move(operands), {}, location)};
}

// The builtins that take constants: an extent, a shape or an axis.
Expr ExpressionParser::shapedBuiltin(Op op) {
  if (op == Op::Arange) return arange(tokens_.expectSize("a constant extent"));
  const Expr tile = value().node;
  if (op == Op::Transpose) return transpose(tile, tokens_.accept(",") ? shape() : Shape{});
  if (!tokens_.accept(",")) tokens_.failExpecting(op == Op::Reshape ? "', [shape]'" : "', axis'");
  if (op == Op::Reshape) return reshape(tile, shape());
  const auto axis = static_cast<int>(tokens_.expectSize("a constant axis"));
  const int rank = tile.type().rank();
  return along(op, tile, axis < 0 && axis >= -rank ? axis + rank : axis);
}

}  // namespace tilefuzz::ir
