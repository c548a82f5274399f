#include "generator/functions.h"

#include <algorithm>

#include <array>
#include <memory>

#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/loops.h"
#include "generator/operands.h"
#include "generator/statements.h"
#include "generator/steps.h"
#include "generator/variables.h"

namespace tilefuzz::generator {
namespace {

constexpr size_t kMostFunctions = 3;

// A function sees only its arguments.
ir::Forms formsInFunction(Builder& b, bool takesTile) {
  ir::Forms forms = b.plan().limits.forms.without(ir::scalarLevel());
  forms = forms.without({Op::Load, Op::BlockX, Op::BlockY, Op::BlockZ, Op::Subblock, Op::Shared,
                         Op::View, Op::Barrier, Feature::ScalarParameter});
  // Most call no other.
  if (b.random().mostly()) forms.erase(Op::Call);
  return takesTile ? forms : forms.without(tileLevel());
}

// Offers a variable to later statements, field by field if it is a record.
void offer(Builder& b, const Expr& variable, bool assignable) {
  if (!variable.type().isRecord()) return b.addValue(variable, assignable);
  for (int i = 0; i < std::ssize(variable.type().record->fields); ++i)
    b.addValue(ir::field(variable, i), assignable);
}

// Given an old record, the new fields most often come from its fields, in any order.
Expr makeRecord(Builder& b, const std::shared_ptr<const ir::Record>& record,
                const std::optional<Expr>& old = {}) {
  std::vector<Expr> fields;
  for (const ir::Record::Field& field : record->fields) {
    const Type type = Type::value(field.element);
    const Expr start = old && b.random().mostly()
                           ? ir::field(*old, b.random().between(0, std::ssize(record->fields) - 1))
                           : operand(b, type);
    const std::optional<Expr> value =
        b.random().coin() ? growInto(b, start, type) : adapt(b, start, type);
    fields.push_back(value && !value->holdsTile() ? *value
                                                  : smallLiteral(b.random(), field.element));
  }
  return ir::makeRecord(record, fields);
}

// One value that depends on all that is pending, as far as it can be merged.
Expr mergePending(Builder& b) {
  std::optional<Expr> result;
  const std::vector<Named> values = b.pool().values;
  for (const Named& named : values) {
    if (!named.pending) continue;
    result = result ? merge(b, named.value(), *result).value_or(named.value()) : named.value();
  }
  return result ? *result : startingValue(b);
}

// Writes a function for these values, and returns its call with them.
Expr callNewFunction(Builder& b, const std::vector<Expr>& values,
                     const std::function<Expr(const std::vector<Variable>&)>& writeResult) {
  std::vector<Variable> arguments;
  for (const Expr& value : values) {
    arguments.emplace_back(b.name("arg"), ir::Role::Argument, value.type());
    if (!b.admits(value)) b.fail();
    if (b.hasFailed()) return value;
    b.facts().bind(arguments.back(), value);
  }
  Expr result = values.front();
  const Stmt body = b.isolate(formsInFunction(b, values.front().type().isTile()), [&] {
    for (const Variable& argument : arguments) offer(b, ir::ref(argument), false);
    result = writeResult(arguments);
    if (!b.admits(result)) b.fail();
  });
  const Variable function(b.name("f"), ir::Role::Function, result.type(), arguments);
  b.addFunction({Op::Function, {body, result}, {.variable = function}});
  return ir::call(function, values);
}

std::optional<Expr> callOldFunction(Builder& b, const Expr& value) {
  const ir::Node* old = b.random().row(b.kernel().functions, [&](const ir::Node& each) {
    return each.variable().arguments().front().type() == value.type() ? 1 : 0;
  });
  if (old == nullptr) return std::nullopt;
  const Variable function = old->variable();
  std::vector<Expr> values = {value};
  while (values.size() < function.arguments().size())
    values.push_back(operand(b, function.arguments()[values.size()].type()));
  return admitted(b, ir::call(function, values));
}

}  // namespace

std::optional<Expr> callFunction(Builder& b, const Expr& value) {
  if (std::optional<Expr> call = callOldFunction(b, value)) return call;
  if (b.kernel().functions.size() >= kMostFunctions || b.isFull()) return std::nullopt;
  Expr call;
  const bool written = b.attempt([&] {
    std::vector<Expr> values = {value};
    if (b.random().mostly()) values.push_back(operand(b, value.type()));
    call = callNewFunction(b, values, [&](const std::vector<Variable>&) {
      if (b.random().coin()) writeMotif(b);
      return grow(b, mergePending(b));
    });
  });
  return written ? std::optional(call) : std::nullopt;
}

void useRecord(Builder& b) {
  ir::Record layout{b.name("Record")};
  // A program that is being mutated has records already, and the printer renames only variables.
  while (std::ranges::any_of(b.kernel().records,
                             [&](const auto& other) { return other->name == layout.name; }))
    layout.name = b.name("Record");
  for (const char* name : {"first", "second", "third"})
    if (layout.fields.size() < 2 || b.random().coin())
      layout.fields.push_back({name, b.random().pick(b.plan().elements)});
  const auto record = std::make_shared<const ir::Record>(std::move(layout));
  b.addRecord(record);

  const Stmt declaration = ir::var(b.name("r"), Type::of(record), makeRecord(b, record));
  const Expr variable = ir::ref(declaration.variable());
  b.emit(declaration);
  if (b.allowsThread()) b.markVarying(declaration.variable());
  if (b.hasFailed()) return;
  offer(b, variable, true);

  const Expr other = makeRecord(b, record, variable);
  if (b.random().coin()) {
    const auto update = [&] { b.emit(ir::assign(variable, other)); };
    b.random().coin() ? update() : emitUniformLoop(b, update);
  } else if (b.has(Op::Call) && b.random().coin()) {
    const Expr call = callNewFunction(b, {variable, other}, [&](const std::vector<Variable>& both) {
      const Expr kept = ir::ref(both[0]);
      return either(test(b, ir::field(kept, 0)), kept, makeRecord(b, record, ir::ref(both[1])));
    });
    b.emit(ir::assign(variable, call));
  } else if (b.random().coin()) {
    b.emit(ir::assign(variable, either(drawCondition(b), other, variable)));
  } else {
    // A copy keeps the old fields.
    const Stmt copy = ir::let(b.name("r"), variable);
    b.emit(copy);
    assignTo(b, ir::field(variable, 1));
    offer(b, ir::ref(copy.variable()), false);
  }
}

}  // namespace tilefuzz::generator
