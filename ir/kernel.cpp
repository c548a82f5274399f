#include "ir/kernel.h"

#include <algorithm>
#include <cassert>

#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::ir {
namespace {

int64_t valueOf(const Kernel& kernel, const Node& size) {
  if (const std::optional<Integer> constant = size.integer())
    return static_cast<int64_t>(*constant);
  const Parameter* scalar = kernel.findParameter(size.variable());
  assert(scalar != nullptr);
  return static_cast<int64_t>(std::get<Integer>(scalar->initializer.numbers.at(0)));
}

}  // namespace

Node Parameter::extent(int axis) const {
  return extents.empty() ? i32(variable.type().shape[axis]) : extents[axis];
}

Kernel Kernel::withBody(Node newBody) const {
  Kernel result = *this;
  result.body = std::move(newBody);
  return result;
}

const Parameter* Kernel::findParameter(const Variable& variable) const {
  const auto found = std::ranges::find(parameters, variable, &Parameter::variable);
  return found == parameters.end() ? nullptr : &*found;
}

const Node& Kernel::function(const Variable& variable) const {
  const auto found = std::ranges::find(functions, variable, &Node::variable);
  assert(found != functions.end());
  return *found;
}

std::optional<std::string> Kernel::option(std::string_view key) const {
  for (const auto& [optionKey, value] : options)
    if (optionKey == key) return value;
  return std::nullopt;
}

int64_t Geometry::span() const {
  Integer last = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    last += Integer{shape[axis] - 1} * strides[axis];
  return static_cast<int64_t>(std::min<Integer>(last + 1, INT64_MAX));
}

Geometry geometryOf(const Kernel& kernel, const Parameter& buffer) {
  Geometry result{buffer.variable.type().shape};
  for (size_t axis = 0; axis < buffer.extents.size(); ++axis)
    result.shape[axis] = valueOf(kernel, buffer.extents[axis]);
  for (int axis = 0; axis < std::ssize(result.shape); ++axis)
    result.strides.push_back(buffer.strides.empty()
                                 ? cellCount({result.shape.begin() + axis + 1, result.shape.end()})
                                 : valueOf(kernel, buffer.strides[axis]));
  return result;
}

int countStatements(const Kernel& kernel) {
  int count = 0;
  visit(kernel, [&](const Node& node) { count += node.isStatement() && !node.is(Op::Block); });
  return count;
}

int countNodes(const Kernel& kernel) {
  int count = 0;
  // Blocks and plain loads are not written, so a reader would not count them.
  visit(kernel, [&](const Node& node) { count += !node.is(Op::Block) && !node.is(Op::Load); });
  return count;
}

}  // namespace tilefuzz::ir
