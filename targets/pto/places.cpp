#include "targets/pto/places.h"

#include <fmt/format.h>

#include <numeric>

#include "targets/pto/scalars.h"

namespace tilefuzz::targets::pto {
namespace {

std::string tensorType(const Partition& partition) {
  std::string axes;
  for (size_t axis = 0; axis < partition.sizes.size(); ++axis) axes += "?x";
  return fmt::format("!pto.tensor_view<{}{}>", axes, cellType(partition.element));
}

// "NAME : TYPE", as a transfer names it.
std::string operandOf(Writer& w, const Partition& partition) {
  const std::string type =
      fmt::format("!pto.partition_tensor_view<{}x{}>", fmt::join(partition.sizes, "x"),
                  cellType(partition.element));
  std::vector<Index> sizes;
  sizes.reserve(partition.sizes.size());
  for (const int64_t size : partition.sizes) sizes.push_back(constant(size));
  const std::string offsets = w.namesOf(partition.offsets);
  return w.define("pto.partition_view {}, offsets = [{}], sizes = [{}] : {} -> {}",
                  partition.tensor, offsets, w.namesOf(sizes), tensorType(partition), type) +
         " : " + type;
}

Index query(Writer& w, std::string_view what) {
  return toIndex(w, {w.define("pto.get_{}", what), ElementType::I64});
}

}  // namespace

int64_t Partition::rows() const {
  return std::accumulate(sizes.begin(), sizes.end() - 1, int64_t{1}, std::multiplies());
}

std::string Signature::add(const std::string& name, const std::string& type,
                           const launch::Binding& binding) {
  text_ += fmt::format("{}{}: {}", text_.empty() ? "" : ", ", name, type);
  bindings_.push_back(binding);
  return name;
}

Partition Signature::addScratch(Writer& w, ElementType element, int64_t rows, int64_t columns) {
  const std::string pointer = add(w.fresh("scratch"), pointerType(element),
                                  launch::Scratch{cores_ * rows * columns * byteSize(element)});
  Partition all = describeBuffer(w, pointer, element, {constant(cores_ * rows), constant(columns)});
  if (cores_ == 1) return all;
  const Index block = query(w, "block_idx");
  const Index first = w.multiply(block, query(w, "subblock_num"));
  const Index core = w.add(first, query(w, "subblock_idx"));
  return narrow(w, all, 0, w.multiply(core, constant(rows)), rows);
}

std::string pointerType(ElementType element) {
  return fmt::format("!pto.ptr<{}>", cellType(element));
}

Partition describeBuffer(Writer& w, const std::string& pointer, ElementType element,
                         std::vector<Index> extents) {
  if (extents.size() == 1) extents.insert(extents.begin(), constant(1));
  Partition whole{.pointer = pointer, .element = element, .strides = {constant(1)}};
  for (size_t axis = extents.size() - 1; axis > 0; --axis)
    whole.strides.insert(whole.strides.begin(), w.multiply(whole.strides.front(), extents[axis]));
  whole.offsets.resize(extents.size());
  for (const Index& extent : extents) whole.sizes.push_back(extent.multiple);
  const std::string shape = w.namesOf(extents);
  whole.tensor = w.define("pto.make_tensor_view {}, shape = [{}], strides = [{}] : {}", pointer,
                          shape, w.namesOf(whole.strides), tensorType(whole));
  return whole;
}

Partition narrow(Writer& w, Partition partition, int axis, const Index& offset, int64_t size) {
  partition.offsets[axis] = w.add(partition.offsets[axis], offset);
  partition.sizes[axis] = size;
  return partition;
}

void load(Writer& w, const Tile& to, const Partition& from) {
  w.line("pto.tload ins({}) outs({} : {})", operandOf(w, from), to.name, w.typeOf(to));
}

void store(Writer& w, const Partition& to, const Tile& from) {
  w.line("pto.tstore ins({} : {}) outs({})", from.name, w.typeOf(from), operandOf(w, to));
}

Scalar loadCell(Writer& w, const Partition& from) {
  // `load_scalar` belongs to no pipe, so nothing would order it with a store.
  if (!from.isInput) {
    const Tile cell = w.allocate(from.element, 1, 1);
    load(w, cell, from);
    return getCell(w, cell, {}, {});
  }
  Index offset;
  for (size_t axis = 0; axis < from.sizes.size(); ++axis)
    offset = w.add(offset, w.multiply(from.offsets[axis], from.strides[axis]));
  const Scalar stored{w.define("pto.load_scalar {}[{}] : {} -> {}", from.pointer, w.nameOf(offset),
                               pointerType(from.element), cellType(from.element)),
                      storedAs(from.element)};
  return cast(w, stored, from.element);
}

}  // namespace tilefuzz::targets::pto
