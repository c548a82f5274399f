#include "ir/node.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "ir/type_rules.h"

namespace tilefuzz::ir {
namespace {

const Attributes& noAttributes() {
  static const Attributes kNone;
  return kNone;
}

std::vector<Node> spliced(std::vector<Node> statements) {
  if (std::ranges::none_of(statements, [](const Node& node) { return node.is(Op::Block); }))
    return statements;
  std::vector<Node> result;
  for (Node& statement : statements) {
    if (statement.is(Op::Block))
      result.insert(result.end(), statement.operands().begin(), statement.operands().end());
    else
      result.push_back(std::move(statement));
  }
  return result;
}

Effects ownEffects(Op op, const std::vector<Node>& operands) {
  const bool assignsVariable =
      infoOf(op).rule == Rule::Assign && !operands.empty() && !operands.front().type().isPlace();
  return assignsVariable ? Effects::Pure : infoOf(op).effects;
}

bool ownsTile(Op op, const std::vector<Node>& operands, const Attributes& attributes) {
  if (op == Op::Var) return attributes.variable && attributes.variable.type().isTile();
  return hasAny(infoOf(op).effects, Effects::Write) && !operands.empty() &&
         operands.front().type().rank() > 0;
}

// The two zeros are equal as numbers, but a bitcast tells them apart.
bool isNegativeFloat(const Number& number) {
  const double* value = std::get_if<double>(&number);
  return value != nullptr && std::signbit(*value);
}

}  // namespace

Node::Node() {
  static const Node kEmpty(Op::Block, {});
  data_ = kEmpty.data_;
}

Node::Node(Op op, std::vector<Node> operands, Attributes attributes, Location location) {
  if (op == Op::Block) operands = spliced(std::move(operands));
  Result<Type> inferred = inferType(op, operands, attributes);
  Type type = inferred ? std::move(*inferred) : Type{Type::Kind::Invalid};
  if (type.isTile() && op != Op::Ref) type.layout = attributes.layout;

  Effects effects = ownEffects(op, operands);
  bool tile = type.isTile() || ownsTile(op, operands, attributes);
  int below = 0;
  for (const Node& operand : operands) {
    effects = effects | operand.effects();
    tile = tile || (op != Op::Block && operand.holdsTile());
    below = std::max(below, operand.depth());
  }
  auto stored = attributes == noAttributes()
                    ? nullptr
                    : std::make_unique<const Attributes>(std::move(attributes));
  data_ = std::make_shared<const Data>(op, effects, tile, below + 1, location, std::move(type),
                                       std::move(operands), std::move(stored));
}

const Node& Node::operator[](size_t position) const {
  assert(position < size());
  return operands()[position];
}

const Attributes& Node::attributes() const {
  return data_->attributes ? *data_->attributes : noAttributes();
}

std::optional<int64_t> Node::hint(HintKind kind) const {
  for (const Hint& hint : attributes().hints)
    if (hint.kind == kind) return hint.value;
  return std::nullopt;
}

std::optional<Integer> Node::integer() const {
  const Integer* value = is(Op::Literal) ? std::get_if<Integer>(&attributes().number) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

Node Node::withOperands(std::vector<Node> operands) const {
  return {op(), std::move(operands), attributes(), location()};
}

Node Node::withOperand(size_t position, Node operand) const {
  assert(position < size());
  std::vector<Node> changed = operands();
  changed[position] = std::move(operand);
  return withOperands(std::move(changed));
}

Node Node::withAttributes(Attributes attributes) const {
  return {op(), operands(), std::move(attributes), location()};
}

Node Node::withVariable(Variable variable) const {
  Attributes changed = attributes();
  changed.variable = std::move(variable);
  return withAttributes(std::move(changed));
}

Node Node::withHint(Hint hint) const {
  Attributes changed = withoutHint(hint.kind).attributes();
  changed.hints.push_back(hint);
  return withAttributes(std::move(changed));
}

Node Node::withoutHint(HintKind kind) const {
  if (!hint(kind)) return *this;
  Attributes changed = attributes();
  std::erase_if(changed.hints, [&](const Hint& hint) { return hint.kind == kind; });
  return withAttributes(std::move(changed));
}

Node Node::withLocation(Location location) const {
  return {op(), operands(), attributes(), location};
}

bool Node::operator==(const Node& other) const {
  return data_ == other.data_ ||
         (op() == other.op() && depth() == other.depth() && attributes() == other.attributes() &&
          isNegativeFloat(attributes().number) == isNegativeFloat(other.attributes().number) &&
          operands() == other.operands());
}

}  // namespace tilefuzz::ir
