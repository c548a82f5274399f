#include "targets/triton/blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/rewrite.h"
#include "targets/triton/addresses.h"

namespace tilefuzz::targets::triton {
namespace {

// Of the rows of a descriptor, and of where its boxes start.
constexpr int64_t kDescriptorAlignment = 16;

// A place with an axis for each of its buffer's.
struct Box {
  Shape shape;
  std::vector<Value> offsets;
  std::vector<int> checkedAxes;  // On which it may reach outside the buffer.
};

std::string listOfValues(const std::vector<Value>& values) {
  std::vector<std::string_view> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(value.text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

// Both forms guard only the buffer's own bounds, and read 0 beyond them. So the padding of a tile
// must lie outside the buffer, unless it is read from one that nothing writes.
std::optional<Box> boxOf(const Memory& memory, const Place& place, bool reads) {
  const ir::Type& type = place.root.type();
  if (memory.isWorkspace || place.rank() == 0 || place.isGather() ||
      place.element == ElementType::Bool ||
      (reads && memory.padding && memory.padding->text != zero(place.element).text))
    return std::nullopt;
  Box box;
  for (int axis = 0; axis < type.rank(); ++axis) {
    const Coordinate& coordinate = place.coordinates[axis];
    const int64_t size = coordinate.axis < 0 ? 1 : place.shape[coordinate.axis];
    const bool ragged = size != padded(size);
    const bool whole = !coordinate.offset && size == type.shape[axis];
    if (ragged && !whole && type.access != launch::Access::In) return std::nullopt;
    box.shape.push_back(size);
    box.offsets.push_back(coordinate.offset.value_or(integer(0)));
    if (box.offsets.back().element != ElementType::I32) return std::nullopt;
    if (ragged || memory.padding) box.checkedAxes.push_back(axis);
  }
  return box;
}

std::vector<std::string> blockPointerArguments(Writer& writer, const Memory& memory,
                                               const Place& place, const Box& box) {
  const ir::Geometry geometry =
      ir::geometryOf(writer.kernel, *writer.kernel.findParameter(place.root));
  std::vector<int> order(box.shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::sort(order, {}, [&](int axis) { return std::pair(geometry.strides[axis], -axis); });
  const Value pointer = call(
      "tl.make_block_ptr",
      {memory.pointer, listOfValues(memory.extents), listOfValues(memory.strides),
       listOfValues(box.offsets), listOf(box.shape), fmt::format("[{}]", fmt::join(order, ", "))},
      place.element, {});
  std::vector arguments = {writer.bind(pointer, place.root.name() + "_block").text};
  if (!box.checkedAxes.empty())
    arguments.push_back(fmt::format("boundary_check=[{}]", fmt::join(box.checkedAxes, ", ")));
  return arguments;
}

// A descriptor's accesses are asynchronous, and no barrier orders them with others.
bool isOnlyAccess(const Writer& writer, const ir::Variable& buffer) {
  int uses = 0;
  bool hasBarrier = false;
  ir::visit(writer.kernel.body, [&](const ir::Node& node) {
    uses += static_cast<int>(node.variable() == buffer);
    hasBarrier = hasBarrier || node.is(ir::Op::Barrier);
  });
  return uses == 1 && !hasBarrier && buffer.type().access == launch::Access::Out;
}

bool suitsDescriptor(const Writer& writer, const Memory& memory, const Place& place, const Box& box,
                     bool reads) {
  const ir::Geometry geometry =
      ir::geometryOf(writer.kernel, *writer.kernel.findParameter(place.root));
  const auto isAligned = [&](int64_t cells) {
    return cells * byteSize(place.element) % kDescriptorAlignment == 0;
  };
  const bool accessSuits =
      reads ? place.root.type().access == launch::Access::In
            : isOnlyAccess(writer, place.root) && !memory.padding && isAligned(box.shape.back());
  return accessSuits && box.shape.size() > 1 && memory.strides.back().text == "1" &&
         std::all_of(geometry.strides.begin(), geometry.strides.end() - 1, isAligned) &&
         isAligned(padded(box.shape.back())) &&
         isAligned(divisorOf(writer, place.coordinates.back()));
}

std::string addDescriptor(Writer& writer, const Memory& memory, const Place& place,
                          const Box& box) {
  std::string name = writer.names.fresh(place.root.name() + "_desc");
  writer.prelude.push_back(fmt::format("{} = tl.make_tensor_descriptor({}, {}, {}, {})", name,
                                       memory.pointer, listOfValues(memory.extents),
                                       listOfValues(memory.strides), listOf(box.shape)));
  return name;
}

}  // namespace

std::optional<Value> loadBlock(Writer& writer, const Memory& memory, const Place& place) {
  const std::string access = writer.option("access");
  const std::optional<Box> box = boxOf(memory, place, true);
  if (box && access == "block_ptr") {
    std::vector arguments = blockPointerArguments(writer, memory, place, *box);
    if (!box->checkedAxes.empty()) arguments.emplace_back("padding_option=\"zero\"");
    return regrouped(call("tl.load", arguments, place.element, box->shape), place.shape);
  }
  if (box && access == "descriptor" && suitsDescriptor(writer, memory, place, *box, true))
    return regrouped(call(addDescriptor(writer, memory, place, *box) + ".load",
                          {listOfValues(box->offsets)}, place.element, box->shape),
                     place.shape);
  return std::nullopt;
}

bool storeBlock(Writer& writer, const Memory& memory, const Place& place, const Value& value) {
  const std::string access = writer.option("access");
  const std::optional<Box> box = boxOf(memory, place, false);
  if (!box) return false;
  const std::string stored = regrouped(spread(value, place.shape), box->shape).text;
  if (access == "block_ptr") {
    std::vector arguments = blockPointerArguments(writer, memory, place, *box);
    arguments.insert(arguments.begin() + 1, stored);
    writer.line("tl.store({})", fmt::join(arguments, ", "));
    return true;
  }
  if (access != "descriptor" || !suitsDescriptor(writer, memory, place, *box, false)) return false;
  writer.line("{}.store({}, {})", addDescriptor(writer, memory, place, *box),
              listOfValues(box->offsets), stored);
  return true;
}

}  // namespace tilefuzz::targets::triton
