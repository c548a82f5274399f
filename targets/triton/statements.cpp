#include "targets/triton/statements.h"

#include <fmt/format.h>

#include <utility>

#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "targets/triton/expressions.h"
#include "targets/triton/memory.h"

namespace tilefuzz::targets::triton {
namespace {

using ir::HintKind;
using ir::Op;

constexpr Integer kMostStaticTrips = 4;

const ir::Variable& rootOf(const Writer& writer, const ir::Node& place) {
  const ir::Variable& base = ir::baseOf(place);
  return base.role() == ir::Role::View ? writer.views.at(base).root : base;
}

// Atomics get lines of their own, which would change their order with a load beside them.
void checkOrder(Writer& writer, const ir::Stmt& statement) {
  std::set<ir::Variable> loaded;
  std::set<ir::Variable> updated;
  for (const ir::Node& operand : statement.operands()) {
    if (operand.isStatement()) continue;
    ir::visit(operand, [&](const ir::Node& node) {
      if (node.info().effects == ir::Effects::Read) loaded.insert(rootOf(writer, node[0]));
      if (ir::isAtomic(node.op())) updated.insert(rootOf(writer, node[0]));
    });
  }
  const bool atomicIsLast = (statement.is(Op::Let) || statement.is(Op::Eval)) &&
                            ir::isAtomic(statement[0].op()) && updated.size() == 1;
  for (const ir::Variable& buffer : updated)
    if (loaded.contains(buffer) && !atomicIsLast)
      writer.refuse("atomic-beside-load",
                    fmt::format("Triton does not order the load and the atomic on '{}' that one "
                                "statement holds",
                                buffer.name()));
}

Value outermost(Writer& writer, const ir::Node& node) {
  return ir::isAtomic(node.op()) ? atomic(writer, node) : evaluate(writer, node);
}

void declare(Writer& writer, const ir::Stmt& statement) {
  const ir::Variable& variable = statement.variable();
  const ir::Type& type = variable.type();
  if (writer.memories.contains(variable)) {
    if (statement.is(Op::Var))
      store(writer, wholeOf(variable, type), evaluate(writer, statement[0]));
    return;
  }
  Value value = statement.is(Op::Shared) ? zero(type.element) : outermost(writer, statement[0]);
  if (type.rank() > 0) value = spread(value, type.shape);
  if (statement.is(Op::Let))
    writer.definitions.emplace(variable, statement);
  else
    value.zeroPadded = false;
  writer.values[variable] = writer.bind(value, variable.name());
}

// The offsets are copied, as what they are computed from may change.
void declareView(Writer& writer, const ir::Stmt& statement) {
  Place place = resolve(writer, statement[0]);
  for (Coordinate& coordinate : place.coordinates)
    if (coordinate.offset && !coordinate.offset->constant)
      coordinate.offset = writer.bind(*coordinate.offset, statement.variable().name() + "_start");
  writer.views[statement.variable()] = std::move(place);
}

Value newValue(Writer& writer, const ir::Stmt& statement, const std::function<Value()>& old) {
  return statement.is(Op::Update)
             ? combine(writer, statement.attributes().combiner, old(), statement[1])
             : evaluate(writer, statement[1]);
}

void assignField(Writer& writer, const ir::Stmt& statement) {
  const ir::Node& target = statement[0];
  const Value record = evaluate(writer, target[0]);
  const ir::Record& type = *target[0].type().record;
  std::vector<Value> fields;
  fields.reserve(type.fields.size());
  for (size_t i = 0; i < type.fields.size(); ++i) fields.push_back(fieldOf(record, type, i));
  Value& field = fields[target.ints()[0]];
  field = newValue(writer, statement, [&] { return field; });
  writer.line("{} = {}", record.text, tupleOf(fields).text);
}

void assign(Writer& writer, const ir::Stmt& statement) {
  const ir::Node& target = statement[0];
  if (target.is(Op::Field)) return assignField(writer, statement);
  if (target.type().rank() == 0 && target.is(Op::Ref)) {
    Value variable = evaluate(writer, target);
    const Value value = newValue(writer, statement, [&] { return variable; });
    return writer.line("{} = {}", variable.text, defaulted(value).text);
  }
  Place place = resolve(writer, target);
  if (statement.is(Op::Update)) place = withNamedOffsets(writer, place);
  const Value value = newValue(writer, statement, [&] { return load(writer, place); });
  store(
      writer, place, value,
      statement.is(Op::MaskedStore) ? std::optional(evaluate(writer, statement[2])) : std::nullopt);
}

void branch(Writer& writer, const ir::Stmt& statement) {
  writer.block("if " + typed(evaluate(writer, statement[0])).text,
               [&] { write(writer, statement[1]); });
  if (statement[2].size() > 0) writer.block("else", [&] { write(writer, statement[2]); });
}

// `body` is written first, since it may ask for lines before the head.
void loop(Writer& writer, const ir::Stmt& statement, const std::string& head,
          const std::function<void()>& body) {
  writer.loops.push_back({statement});
  const std::string lines = writer.aside(body);
  const Loop done = std::move(writer.loops.back());
  writer.loops.pop_back();
  for (const std::string& line : done.before) writer.line("{}", line);
  writer.block(head, [&] {
    writer.paste(lines);
    for (const std::string& line : done.after) writer.line("{}", line);
  });
}

void whileLoop(Writer& writer, const ir::Stmt& statement) {
  Value condition;
  writer.loops.push_back({statement});
  const std::string lines =
      writer.aside([&] { condition = typed(evaluate(writer, statement[0])); });
  writer.loops.pop_back();
  if (lines.empty())
    return loop(writer, statement, "while " + condition.text, [&] { write(writer, statement[1]); });
  writer.paste(lines);
  const Value going = writer.bind(condition, "going");
  loop(writer, statement, "while " + going.text, [&] {
    write(writer, statement[1]);
    writer.line("{} = {}", going.text, typed(evaluate(writer, statement[0])).text);
  });
}

bool isStatic(const Writer& writer, const ir::Stmt& loop) {
  if (writer.option("loop") != "static_range" || !loop.attributes().hints.empty()) return false;
  const auto from = loop[0].integer();
  const auto to = loop[1].integer();
  const auto step = loop[2].integer();
  return from && to && step && (*to - *from) / *step <= kMostStaticTrips;
}

std::vector<std::string> flagsOf(const Writer& writer, const ir::Stmt& loop) {
  std::vector<std::string> flags;
  // The pipeliner assumes that no trip reads what an earlier one wrote.
  const bool usesWorkspace = ir::contains(loop, [&](const ir::Node& node) {
    if (!node.is(Op::Ref)) return false;
    const auto view = writer.views.find(node.variable());
    const auto memory =
        writer.memories.find(view == writer.views.end() ? node.variable() : view->second.root);
    return memory != writer.memories.end() && memory->second.isWorkspace;
  });
  if (const std::optional<int64_t> stages = usesWorkspace ? 1 : loop.hint(HintKind::Stages))
    flags.push_back(fmt::format("num_stages={}", *stages));
  if (const std::optional<int64_t> factor = loop.hint(HintKind::Unroll))
    flags.push_back(fmt::format("loop_unroll_factor={}", *factor));
  if (loop.hint(HintKind::Flatten)) flags.emplace_back("flatten=True");
  if (const std::string flag = writer.option("loop"); !flag.empty() && flag != "static_range")
    flags.push_back(flag + "=True");
  return flags;
}

void forLoop(Writer& writer, const ir::Stmt& statement) {
  const ir::Variable& counter = statement.variable();
  const ElementType element = counter.type().element;
  const bool unrolled = isStatic(writer, statement);
  // Triton counts down only by a step that is a Python number.
  const bool descends = statement[2].integer().value_or(1) < 0;
  std::vector<std::string> arguments(3);
  for (size_t i = 0; i < 3; ++i)
    arguments[i] = unrolled || (i == 2 && descends)
                       ? fmt::to_string(*statement[i].integer())
                       : defaulted(evaluate(writer, statement[i])).text;
  if (arguments.back() == "1") arguments.pop_back();
  const std::vector<std::string> flags =
      unrolled ? std::vector<std::string>{} : flagsOf(writer, statement);
  arguments.insert(arguments.end(), flags.begin(), flags.end());

  const std::string name = writer.names.fresh(counter.name());
  const std::string_view range = unrolled        ? "tl.static_range"
                                 : flags.empty() ? "range"
                                                 : "tl.range";
  writer.definitions.emplace(counter, statement);
  loop(writer, statement, fmt::format("for {} in {}({})", name, range, fmt::join(arguments, ", ")),
       [&] {
         Value value{.text = name, .element = element, .constant = unrolled};
         if (element != ElementType::I32 && (unrolled || descends))
           value = writer.bind(call("tl.cast", {name, std::string(dtypeOf(element))}, element, {}),
                               name);
         writer.values[counter] = value;
         write(writer, statement[3]);
       });
}

}  // namespace

void write(Writer& writer, const ir::Stmt& statement) {
  checkOrder(writer, statement);
  switch (statement.op()) {
    case Op::Block:
      for (const ir::Stmt& each : statement.operands()) write(writer, each);
      return;
    case Op::Let:
    case Op::Var:
    case Op::Shared: return declare(writer, statement);
    case Op::View: return declareView(writer, statement);
    case Op::Assign:
    case Op::Update:
    case Op::MaskedStore: return assign(writer, statement);
    case Op::Eval:
      if (const Value value = outermost(writer, statement[0]); value.text.ends_with(')'))
        writer.line("{}", value.text);
      return;
    case Op::If: return branch(writer, statement);
    case Op::For: return forLoop(writer, statement);
    case Op::While: return whileLoop(writer, statement);
    case Op::Barrier: return writer.line("tl.debug_barrier()");
    default: std::unreachable();
  }
}

}  // namespace tilefuzz::targets::triton
