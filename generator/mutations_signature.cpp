// Mutations of the parameters, the types and the launch.
#include <algorithm>
#include <bit>
#include <set>

#include "generator/mutations.h"
#include "generator/parameters.h"
#include "generator/plan.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;
using ir::Node;
using Kind = ir::Initializer::Kind;
using TypeMap = std::function<Type(Type)>;

// Smaller numbers are as likely to be anything else as an extent.
constexpr int64_t kSmallestResized = 4;

Variable mapped(const Variable& variable, const TypeMap& map) {
  std::vector<Variable> arguments;
  for (const Variable& argument : variable.arguments()) arguments.push_back(mapped(argument, map));
  return variable.withType(map(variable.type())).withArguments(arguments);
}

// Changes every declared type, and every node's attributes to match.
ir::Kernel mapTypes(const ir::Kernel& kernel, const TypeMap& map, const ir::After& mapNode) {
  ir::Kernel result = ir::rewrite(kernel, [&](const Node& node) {
    return node.declares() ? node.withVariable(mapped(node.variable(), map)) : mapNode(node);
  });
  for (ir::Parameter& parameter : result.parameters) {
    parameter.variable = mapped(parameter.variable, map);
    for (Node& extent : parameter.extents) extent = mapNode(extent);
    if (parameter.padding) parameter.padding = mapNode(*parameter.padding);
  }
  return ir::retype(result);
}

int64_t drawNewExtent(const Subject& subject, int64_t old) {
  Random& random = subject.random;
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(old)));
  if (subject.capabilities.has(Feature::RaggedTile) && random.coin())
    return drawRaggedExtent(random, random.mostly() ? padded : padded * 2);
  return random.pick({padded / 4, padded / 2, padded / 2, padded * 2, padded * 2, padded * 4});
}

ir::Parameter* pickParameter(const Subject& subject, ir::Kernel& kernel,
                             const std::function<bool(const ir::Parameter&)>& suits) {
  return subject.random.row(kernel.parameters, suits);
}

}  // namespace

// One extent changes wherever it is written, and so does the last position on it.
std::optional<ir::Kernel> resizeExtent(const Subject& subject) {
  std::set<int64_t> extents;
  ir::visit(subject.kernel, [&](const Node& node) {
    if (node.is(Op::Thread)) extents.insert(subject.kernel.threads);
    if (!node.type().isGlobal()) extents.insert(node.shape().begin(), node.shape().end());
  });
  extents.erase(extents.begin(), extents.lower_bound(kSmallestResized));
  if (extents.empty()) return std::nullopt;
  const int64_t old = subject.random.pick(extents);
  const int64_t extent = drawNewExtent(subject, old);

  const auto resized = [&](Shape shape) {
    std::ranges::replace(shape, old, extent);
    return shape;
  };
  const auto resizedType = [&](Type type) {
    type.shape = resized(type.shape);
    return type;
  };
  ir::Kernel result = mapTypes(subject.kernel, resizedType, [&](const Node& node) {
    if (node.is(Op::Arange) || node.is(Op::Slice) || node.is(Op::Reshape))
      return node.withAttributes({.ints = resized(node.ints())});
    if (node.element() != I32 || (node.integer() != old && node.integer() != old - 1)) return node;
    return plus(node, extent - old);
  });
  for (ir::Parameter& parameter : result.parameters)
    if (!parameter.isBuffer() && parameter.initializer.numbers[0] == ir::Number(Integer{old}))
      parameter.initializer.numbers[0] = Integer{extent};
  const auto isThread = [](const Node& node) { return node.is(Op::Thread); };
  if (result.threads == old && ir::contains(result.body, isThread))
    result.threads = static_cast<int>(extent);
  return result;
}

// `i32` stays, since ids and indices have it.
std::optional<ir::Kernel> changeElementType(const Subject& subject) {
  const ir::Parameter* model = subject.random.row(subject.kernel.parameters, [](const auto& each) {
    return each.variable.type().element != I32;
  });
  if (model == nullptr) return std::nullopt;
  const ElementType old = model->variable.type().element;
  const ElementType drawn = drawElement(subject.random, subject.capabilities);
  const auto change = [&](ElementType element) {
    if (element == old) return drawn;
    // Where integers replace floats, they do so in sums and products too.
    return isFloat(element) && isFloat(old) && !isFloat(drawn) ? I32 : element;
  };
  const auto changedType = [&](Type type) {
    if (!type.isRecord()) type.element = change(type.element);
    return type;
  };
  ir::Kernel result = mapTypes(subject.kernel, changedType, [&](const Node& node) {
    const ElementType element = change(node.attributes().element);
    if (element == node.attributes().element) return node;
    return node.is(Op::Literal) ? constant(toDouble(node.attributes().number), element)
                                : node.withAttributes({.element = element});
  });
  for (auto& [variable, contents, extents, strides, padding, location] : result.parameters) {
    const ElementType element = variable.type().element;
    if (contents.kind == Kind::Fill || contents.kind == Kind::List)
      for (ir::Number& number : contents.numbers)
        number = constant(toDouble(number), element).attributes().number;
    if (contents.kind == Kind::Random && element == drawn &&
        !fits({toDouble(contents.numbers[1]), toDouble(contents.numbers[2])}, element))
      contents = drawRandomContents(subject.random, element);
  }
  return result;
}

std::optional<ir::Kernel> changeLaunch(const Subject& subject) {
  ir::Kernel result = subject.kernel;
  if (subject.random.mostly())
    result.threads = drawThreads(subject.random, subject.capabilities);
  else
    result.grid.x = subject.random.between(1, 4);
  return result;
}

std::optional<ir::Kernel> changeContents(const Subject& subject) {
  ir::Kernel result = subject.kernel;
  ir::Parameter* parameter = pickParameter(subject, result, [](const ir::Parameter& each) {
    return each.initializer.kind == Kind::Random || !each.isBuffer();
  });
  if (parameter == nullptr) return std::nullopt;
  const ElementType element = parameter->variable.type().element;
  if (parameter->isBuffer()) {
    parameter->initializer = drawRandomContents(subject.random, element);
  } else {
    ir::Number& number = parameter->initializer.numbers[0];
    const double value = toDouble(number);
    number =
        constant(subject.random.pick({value - 1, value + 1, 1.0}), element).attributes().number;
  }
  return result;
}

std::optional<ir::Kernel> changeStrides(const Subject& subject) {
  ir::Kernel result = subject.kernel;
  ir::Parameter* buffer = pickParameter(subject, result, &ir::Parameter::isBuffer);
  if (buffer == nullptr) return std::nullopt;
  const Shape extents = ir::geometryOf(result, *buffer).shape;
  buffer->strides.clear();
  for (const int64_t stride : drawStrides(subject.random, extents))
    buffer->strides.push_back(ir::i32(stride));
  return result;
}

}  // namespace tilefuzz::generator
