#include "targets/triton/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "targets/triton/addresses.h"
#include "targets/triton/blocks.h"
#include "targets/triton/expressions.h"
#include "targets/triton/parts.h"

namespace tilefuzz::targets::triton {
namespace {

using ir::Op;

bool isScatter(const ir::Node& target) {
  return target.is(Op::Index) &&
         std::any_of(target.operands().begin() + 1, target.operands().end(),
                     [](const ir::Node& part) { return part.type().isTile(); });
}

// Of a buffer with no gaps. The extent of the first axis plays no part.
std::vector<Value> denseStrides(const std::vector<Value>& extents, const Shape& shape) {
  std::vector<Value> strides(shape.size());
  int64_t cells = 1;
  std::optional<Value> runTime;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = !runTime     ? integer(cells)
                    : cells == 1 ? *runTime
                                 : infix(*runTime, "*", integer(cells));
    if (shape[axis] != ir::kRunTimeExtent)
      cells *= shape[axis];
    else
      runTime = runTime ? infix(extents[axis], "*", *runTime) : extents[axis];
  }
  return strides;
}

// True where an element lies within a padded buffer; nothing if all do.
std::optional<Value> boundsOf(const Memory& memory, const Place& place) {
  std::optional<Value> result;
  if (!memory.padding) return result;
  for (size_t axis = 0; axis < place.coordinates.size(); ++axis) {
    const Coordinate& coordinate = place.coordinates[axis];
    const int64_t size = coordinate.axis < 0 ? 1 : place.shape[coordinate.axis];
    const Value position = typed(place.position(axis));
    if (coordinate.offset) result = both(result, infix(position, ">=", integer(0)));
    if (coordinate.offset || size > place.root.type().shape[axis])
      result = both(result, infix(position, "<", memory.extents[axis]));
  }
  return result;
}

std::optional<Value> ranked(const std::optional<Value>& mask, const Place& place) {
  return mask ? std::optional(withRank(*mask, place.rank())) : std::nullopt;
}

void addCacheHint(const Writer& writer, std::vector<std::string>& arguments) {
  const std::string hint = writer.option("cache");
  if (hint.starts_with("evict"))
    arguments.push_back(fmt::format("eviction_policy=\"{}\"", hint));
  else if (!hint.empty())
    arguments.push_back(fmt::format("cache_modifier=\".{}\"", hint));
}

Value loadByPointers(Writer& writer, const Memory& memory, const Place& given,
                     const std::optional<Guard>& guard) {
  const Place place = memory.padding ? withNamedOffsets(writer, given) : given;
  const std::optional<Value> bounds = boundsOf(memory, place);
  std::optional<Value> mask;
  Value other = bounds ? *memory.padding : zero(place.element);
  if (guard) {
    mask = bounds ? writer.named(guard->mask, "mask") : guard->mask;
    other = bounds ? where(*mask, other, guard->other) : guard->other;
  }
  mask = both(both(ranked(mask, place), bounds), inside(place.shape));

  std::vector arguments = {pointersTo(writer, memory, place).text};
  if (mask) {
    arguments.push_back("mask=" + mask->text);
    arguments.push_back("other=" + withRank(other, place.rank()).text);
  }
  addCacheHint(writer, arguments);
  Value result = call("tl.load", arguments, place.element, place.shape);
  result.zeroPadded = other.text == zero(place.element).text;
  return result;
}

void storeByPointers(Writer& writer, const Memory& memory, const Place& given, const Value& value,
                     const std::optional<Value>& guard) {
  const Place place = memory.padding ? withNamedOffsets(writer, given) : given;
  const std::optional<Value> mask =
      both(both(ranked(guard, place), boundsOf(memory, place)), inside(place.shape));
  writer.line("tl.store({}, {}{})", pointersTo(writer, memory, place).text,
              withRank(value, place.rank()).text, mask ? ", mask=" + mask->text : "");
}

void barrier(Writer& writer) { writer.line("tl.debug_barrier()"); }

}  // namespace

std::set<ir::Variable> findWorkspaceVariables(const Writer& writer) {
  std::set<ir::Variable> result;
  std::map<ir::Variable, ir::Variable> roots;
  const auto rootOf = [&](const ir::Node& place) {
    const ir::Variable& base = ir::baseOf(place);
    return roots.contains(base) ? roots.at(base) : base;
  };
  const bool all = writer.option("shared") == "workspace";
  ir::visit(writer.kernel, [&](const ir::Node& node) {
    if (node.is(Op::View)) roots.emplace(node.variable(), rootOf(node[0]));
    if (node.is(Op::Shared) && all) result.insert(node.variable());
    if (hasAny(node.info().effects, ir::Effects::Write) && !node[0].type().isGlobal() &&
        (ir::isAtomic(node.op()) || isScatter(node[0])))
      result.insert(rootOf(node[0]));
  });
  return result;
}

Memory workspaceFor(Writer& writer, const ir::Variable& variable) {
  const ir::Type& type = variable.type();
  Memory memory{writer.addWorkspace(variable.name(), type.element, ir::cellCount(type.shape))};
  for (const int64_t extent : type.shape) memory.extents.push_back(integer(extent));
  memory.strides = denseStrides(memory.extents, type.shape);
  memory.isWorkspace = true;
  return memory;
}

Memory memoryOf(Writer& writer, const ir::Parameter& buffer) {
  const ir::Type& type = buffer.variable.type();
  Memory memory{writer.names.fresh(buffer.variable.name() + "_ptr")};
  for (int axis = 0; axis < type.rank(); ++axis)
    memory.extents.push_back(evaluate(writer, buffer.extent(axis)));
  for (const ir::Node& stride : buffer.strides) memory.strides.push_back(evaluate(writer, stride));
  if (buffer.strides.empty()) memory.strides = denseStrides(memory.extents, type.shape);
  if (buffer.padding) memory.padding = evaluate(writer, *buffer.padding);
  return memory;
}

Value load(Writer& writer, const Place& place, const std::optional<Guard>& guard) {
  const auto memory = writer.memories.find(place.root);
  if (memory == writer.memories.end()) {
    const Value part = extract(writer, writer.values.at(place.root), place, guard.has_value());
    return guard ? where(guard->mask, part, guard->other) : part;
  }
  if (!guard)
    if (std::optional<Value> block = loadBlock(writer, memory->second, place)) return *block;
  return loadByPointers(writer, memory->second, place, guard);
}

void store(Writer& writer, const Place& place, const Value& value,
           const std::optional<Value>& mask) {
  const auto found = writer.memories.find(place.root);
  if (found == writer.memories.end()) {
    const Value& tile = writer.values.at(place.root);
    return writer.line("{} = {}", tile.text, insert(writer, tile, place, value, mask).text);
  }
  const Memory& memory = found->second;
  if (!memory.isWorkspace) {
    if (mask || !storeBlock(writer, memory, place, value))
      storeByPointers(writer, memory, place, value, mask);
    return;
  }
  // All that the statement reads comes before the first barrier.
  const Place named = withNamedOffsets(writer, place);
  const Value stored = writer.named(value, "value");
  const std::optional<Value> guard = mask ? std::optional(writer.named(*mask, "mask")) : mask;
  barrier(writer);
  storeByPointers(writer, memory, named, stored, guard);
  barrier(writer);
}

Value atomic(Writer& writer, const ir::Node& node) {
  const Place place = resolve(writer, node[0]);
  const Memory& memory = writer.memories.at(place.root);
  const bool swaps = node.is(Op::AtomicCas);
  std::vector operands = {pointersTo(writer, memory, place)};
  for (size_t i = 1; i < node.size(); ++i) {
    const Value value = evaluate(writer, node[i]);
    operands.push_back(swaps ? spread(value, place.shape) : withRank(value, place.rank()));
  }
  const std::optional<Value> mask = inside(place.shape);
  // `tl.atomic_cas` takes no mask, so the padding works on a cell of its own.
  if (mask && swaps) {
    const std::string spare = writer.addWorkspace("spare", place.element, 1);
    writer.prelude.push_back(fmt::format("tl.store({}, 0)", spare));
    writer.prelude.emplace_back("tl.debug_barrier()");
    operands[0] = where(*mask, operands[0], {spare, operands[0].element});
  }

  std::vector<std::string> arguments;
  arguments.reserve(operands.size() + 2);
  for (const Value& value : operands)
    arguments.push_back((memory.isWorkspace ? writer.named(value, "operand") : value).text);
  if (mask && !swaps) arguments.push_back("mask=" + mask->text);
  if (const std::string order = writer.option("sem"); !order.empty())
    arguments.push_back(fmt::format("sem=\"{}\"", order));
  const std::string_view name = node.is(Op::AtomicExch) ? "atomic_xchg" : node.info().spelling;
  Value old = call(fmt::format("tl.{}", name), arguments, place.element, place.shape);
  if (!memory.isWorkspace) return old;
  barrier(writer);
  old = writer.bind(old, "old");
  barrier(writer);
  return old;
}

}  // namespace tilefuzz::targets::triton
