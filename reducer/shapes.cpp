// Steps that shrink the launch, extents and ranks.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;
using Sizes = std::map<int64_t, int64_t>;

// The least first. A warp and half of one are where much hardware changes its ways.
std::set<int64_t> smallerThan(int64_t size) {
  std::set<int64_t> sizes = {1, 2, 3, 4, 8, 16, 32, 64, (size + 1) / 2};
  sizes.erase(sizes.lower_bound(size), sizes.end());
  return sizes;
}

bool hasSizes(const ir::Node& node) {
  return node.is(Op::Arange) || node.is(Op::Slice) || node.is(Op::Reshape);
}

std::set<int64_t, std::greater<>> sizesIn(const ir::Kernel& kernel) {
  std::set<int64_t, std::greater<>> sizes = {kernel.threads};
  ir::visit(kernel,
            [&](const ir::Node& node) { sizes.insert(node.shape().begin(), node.shape().end()); });
  sizes.erase(sizes.lower_bound(1), sizes.end());
  return sizes;
}

int64_t largestTile(const ir::Kernel& kernel) {
  int64_t cells = 0;
  ir::visit(kernel, [&](const ir::Node& node) {
    const ir::Node& value = node.isStatement() && node.holdsTile() ? node[0] : node;
    if (node.holdsTile()) cells = std::max(cells, ir::cellCount(value.shape()));
  });
  return cells;
}

ir::Kernel resized(const ir::Kernel& kernel, const Sizes& sizes) {
  const auto resize = [&](int64_t size) { return sizes.contains(size) ? sizes.at(size) : size; };
  // A literal one below a size is a last index or a mask.
  const auto renumber = [&](ir::Number& number) {
    const Integer* value = std::get_if<Integer>(&number);
    if (value == nullptr || *value < 1 || *value >= INT32_MAX) return;
    const auto size = static_cast<int64_t>(*value);
    number = Integer{sizes.contains(size) ? resize(size) : resize(size + 1) - 1};
  };
  ir::Kernel result = redeclare(kernel, [&](const ir::Variable& variable) {
    ir::Type type = variable.type();
    std::ranges::transform(type.shape, type.shape.begin(), resize);
    return type;
  });
  result.threads = static_cast<int>(resize(kernel.threads));
  for (ir::Parameter& parameter : result.parameters)
    if (!parameter.isBuffer()) renumber(parameter.initializer.numbers.front());
  return ir::rewrite(result, [&](const ir::Node& node) {
    if (!hasSizes(node) && !(node.integer() && isInteger(node.element()))) return node;
    ir::Attributes attributes = node.attributes();
    std::ranges::transform(attributes.ints, attributes.ints.begin(), resize);
    renumber(attributes.number);
    return node.withAttributes(std::move(attributes));
  });
}

// Gives the last extent of each reshape whatever is left, once its operand has changed.
ir::Kernel withFittingReshapes(const ir::Kernel& kernel) {
  return ir::rewrite(ir::retype(kernel), [](const ir::Node& node) {
    if (!node.is(Op::Reshape) || node.type().isValid()) return node;
    ir::Shape shape = node.ints();
    shape.back() = 1;
    shape.back() = ir::cellCount(node[0].shape()) / ir::cellCount(shape);
    return ir::reshape(node[0], shape);
  });
}

ir::Kernel withShape(const ir::Kernel& kernel, const ir::Variable& buffer, const ir::Shape& shape) {
  return redeclare(kernel, [&](const ir::Variable& variable) {
    ir::Type type = variable.type();
    if (variable == buffer) type.shape = shape;
    return type;
  });
}

// Removes the index parts for those axes of the base that `drops` names.
ir::Node withoutParts(const ir::Node& index, const std::function<bool(size_t)>& drops) {
  std::vector<ir::Expr> parts;
  size_t axis = 0;
  for (size_t i = 1; i < index.size(); ++i)
    if (index[i].is(Op::NewAxis) || !drops(axis++)) parts.push_back(index[i]);
  const bool whole = std::ranges::all_of(parts, [](const ir::Expr& p) { return p.is(Op::All); });
  return whole ? index[0] : ir::index(index[0], parts);
}

ir::Kernel withoutAxis(const ir::Kernel& kernel, const ir::Variable& buffer, size_t axis) {
  ir::Shape shape = buffer.type().shape;
  shape.erase(shape.begin() + axis);
  return ir::rewrite(withShape(kernel, buffer, shape), [&](const ir::Node& node) {
    if (!node.is(Op::Index) || !node[0].is(Op::Ref) || node[0].variable() != buffer) return node;
    return withoutParts(node, [&](size_t other) { return other == axis; });
  });
}

// Of a shape with no other axes, the last one stays.
bool isDropped(const ir::Shape& shape, size_t axis) {
  return shape[axis] == 1 && (axis + 1 < shape.size() || ir::cellCount(shape) != 1);
}

ir::Shape squeezed(const ir::Shape& shape) {
  ir::Shape result;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (!isDropped(shape, axis)) result.push_back(shape[axis]);
  return result;
}

// It decides by the shapes of the original, so it recurses by itself.
ir::Node squeezed(const ir::Node& original) {
  if (original.size() == 0) return original;
  std::vector<ir::Node> operands;
  for (const ir::Node& operand : original.operands())
    if (!operand.is(Op::NewAxis)) operands.push_back(squeezed(operand));
  ir::Node node = original.withOperands(operands);
  const ir::Shape& shape = original[0].shape();
  if (node.is(Op::Slice) && node.ints()[0] == 1) return node[0];
  if (node.is(Op::Index))
    return withoutParts(node, [&](size_t axis) { return isDropped(shape, axis); });
  if (node.is(Op::Reshape)) return ir::reshape(node[0], squeezed(node.ints()));
  if (node.is(Op::Transpose) && squeezed(shape).size() < shape.size())
    return squeezed(shape).size() == 1 ? node[0] : ir::transpose(node[0], {1, 0});
  if (node.info().rule != ir::Rule::Reduce && node.info().rule != ir::Rule::Scan) return node;
  const int64_t axis = node.ints()[0];
  if (isDropped(shape, axis)) return node[0];
  return ir::along(node.op(), node[0], axis - std::count(shape.begin(), shape.begin() + axis, 1));
}

}  // namespace

ir::Kernel shrinkLaunch(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  const auto shrink = [&](auto& size, int64_t least = 1) {
    for (const int64_t smaller : smallerThan(size)) {
      if (smaller < least || !edits.takeNext()) continue;
      size = smaller;
      return;
    }
  };
  shrink(result.grid.x);
  shrink(result.grid.y);
  shrink(result.grid.z);
  shrink(result.subblocks);
  // A thread that holds many elements makes long code, and so every later query slow.
  constexpr int64_t kElementsPerThread = 16;
  shrink(result.threads, largestTile(result) / kElementsPerThread);
  return result;
}

ir::Kernel usePlainerIds(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  int64_t threads = result.threads;
  int64_t subblocks = result.subblocks;
  const std::array<std::pair<Op, int64_t*>, 5> axes = {{{Op::Thread, &threads},
                                                        {Op::BlockX, &result.grid.x},
                                                        {Op::BlockY, &result.grid.y},
                                                        {Op::BlockZ, &result.grid.z},
                                                        {Op::Subblock, &subblocks}}};
  for (auto plain = axes.begin(); plain != axes.end(); ++plain)
    for (auto other = plain + 1; other != axes.end(); ++other) {
      if (*plain->second != 1 || *other->second == 1 || !edits.takeNext()) continue;
      std::swap(*plain->second, *other->second);
      result = ir::rewrite(result, [&](const ir::Node& node) {
        return node.is(other->first) ? ir::leaf(plain->first) : node;
      });
    }
  result.threads = static_cast<int>(std::min<int64_t>(threads, INT32_MAX));
  result.subblocks = static_cast<int>(subblocks);
  return result;
}

ir::Kernel shrinkSizes(const Subject& subject, Edits& edits) {
  Sizes halves;
  Sizes lesserHalves;
  for (const int64_t size : sizesIn(subject.kernel)) {
    for (const int64_t smaller : smallerThan(size))
      if (edits.takeNext()) return withFittingReshapes(resized(subject.kernel, {{size, smaller}}));
    // Sizes that are sums or multiples of each other can only shrink together.
    halves.emplace(size, (size + 1) / 2);
    // With these, a buffer that is one cell short stays so.
    lesserHalves.emplace(size, size / 2);
    for (const Sizes* sizes : {&halves, &lesserHalves})
      if (edits.takeNext()) return withFittingReshapes(resized(subject.kernel, *sizes));
  }
  return subject.kernel;
}

ir::Kernel trimBuffers(const Subject& subject, Edits& edits) {
  std::vector<ir::Variable> buffers;
  for (const ir::Parameter& parameter : subject.kernel.parameters)
    if (parameter.extents.empty()) buffers.push_back(parameter.variable);
  ir::visit(subject.kernel, [&](const ir::Node& node) {
    if (node.is(Op::Shared) || node.is(Op::Var)) buffers.push_back(node.variable());
  });
  for (const ir::Variable& buffer : buffers) {
    const ir::Shape& whole = buffer.type().shape;
    for (size_t axis = 0; axis < whole.size(); ++axis) {
      if (whole.size() > 1 && edits.takeNext()) return withoutAxis(subject.kernel, buffer, axis);
      std::set<int64_t> extents = smallerThan(whole[axis]);
      if (subject.kernel.threads < whole[axis]) extents.insert(subject.kernel.threads);
      for (ir::Shape shape = whole; const int64_t extent : extents) {
        shape[axis] = extent;
        if (edits.takeNext()) return withShape(subject.kernel, buffer, shape);
      }
    }
  }
  return subject.kernel;
}

ir::Kernel dropUnitAxes(const Subject& subject, Edits& edits) {
  if (!edits.takeNext()) return subject.kernel;
  const ir::Kernel result =
      ir::rewrite(subject.kernel, nullptr, [](const ir::Node& node) { return squeezed(node); });
  return redeclare(result, [](const ir::Variable& variable) {
    ir::Type type = variable.type();
    type.shape = squeezed(type.shape);
    return type;
  });
}

}  // namespace tilefuzz::reducer
