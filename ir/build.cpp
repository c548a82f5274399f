#include "ir/build.h"

namespace tilefuzz::ir {
namespace {

Stmt declare(Op op, Role role, std::string name, Type type, std::vector<Node> operands) {
  return {op, std::move(operands), {.variable = {std::move(name), role, std::move(type)}}};
}

Stmt asBlock(const Stmt& statement) {
  return statement.is(Op::Block) ? statement : block({statement});
}

}  // namespace

Expr literal(Integer value, ElementType element) {
  if (isFloat(element)) return floatLiteral(static_cast<double>(value), element);
  return {Op::Literal, {}, {.number = value, .element = element}};
}

Expr floatLiteral(double value, ElementType element) {
  return {Op::Literal, {}, {.number = value, .element = element}};
}

Expr i32(int64_t value) { return literal(value, ElementType::I32); }

Expr boolean(bool value) { return literal(value ? 1 : 0, ElementType::Bool); }

Expr ref(const Variable& variable) { return {Op::Ref, {}, {.variable = variable}}; }

Expr leaf(Op op) { return {op, {}}; }

Expr cast(const Expr& value, ElementType element) {
  return value.element() == element ? value : Expr(Op::Cast, {value}, {.element = element});
}

Expr bitcast(const Expr& value, ElementType element) {
  return {Op::Bitcast, {value}, {.element = element}};
}

Expr arange(int64_t extent) { return {Op::Arange, {}, {.ints = {extent}}}; }

Expr transpose(const Expr& tile, std::vector<int64_t> axes) {
  if (axes.empty())
    for (int axis = tile.type().rank() - 1; axis >= 0; --axis) axes.push_back(axis);
  return {Op::Transpose, {tile}, {.ints = std::move(axes)}};
}

Expr reshape(const Expr& tile, Shape shape) {
  return {Op::Reshape, {tile}, {.ints = std::move(shape)}};
}

Expr along(Op op, const Expr& tile, int axis) { return {op, {tile}, {.ints = {axis}}}; }

Expr index(const Expr& base, const std::vector<Expr>& parts) {
  std::vector<Node> operands = {base};
  operands.insert(operands.end(), parts.begin(), parts.end());
  return {Op::Index, std::move(operands)};
}

Expr slice(const Expr& offset, int64_t size) { return {Op::Slice, {offset}, {.ints = {size}}}; }

Expr read(const Expr& place) {
  return place.type().isPlace() ? Expr(Op::Load, {place}, {}, place.location()) : place;
}

Expr call(const Variable& function, std::vector<Expr> arguments) {
  return {Op::Call, std::move(arguments), {.variable = function}};
}

Expr makeRecord(std::shared_ptr<const Record> record, std::vector<Expr> fields) {
  return {Op::MakeRecord, std::move(fields), {.record = std::move(record)}};
}

Expr field(const Expr& record, int position) { return {Op::Field, {record}, {.ints = {position}}}; }

Stmt let(std::string name, const Expr& value) {
  return declare(Op::Let, Role::Let, std::move(name), value.type(), {value});
}

Stmt var(std::string name, Type type, const Expr& value) {
  return declare(Op::Var, Role::Var, std::move(name), std::move(type), {value});
}

Stmt shared(std::string name, Type type) {
  return declare(Op::Shared, Role::Shared, std::move(name), std::move(type), {});
}

Stmt view(std::string name, const Expr& place) {
  return declare(Op::View, Role::View, std::move(name), place.type(), {place});
}

Stmt block(std::vector<Stmt> statements) { return {Op::Block, std::move(statements)}; }

Stmt assign(const Expr& target, const Expr& value) { return {Op::Assign, {target, value}}; }

Stmt update(Op combiner, const Expr& target, const Expr& value) {
  return {Op::Update, {target, value}, {.combiner = combiner}};
}

Stmt ifElse(const Expr& condition, const Stmt& then, const Stmt& otherwise) {
  return {Op::If, {condition, asBlock(then), asBlock(otherwise)}};
}

Stmt whileLoop(const Expr& condition, const Stmt& body) {
  return {Op::While, {condition, asBlock(body)}};
}

Variable counter(std::string name, ElementType element) {
  return {std::move(name), Role::Counter, Type::value(element)};
}

Stmt forLoop(const Variable& counter, const Expr& from, const Expr& to, const Expr& step,
             const Stmt& body, std::vector<Hint> hints) {
  return {
      Op::For, {from, to, step, asBlock(body)}, {.variable = counter, .hints = std::move(hints)}};
}

}  // namespace tilefuzz::ir
