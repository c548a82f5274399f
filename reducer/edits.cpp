#include "reducer/edits.h"

#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

// Keeps what else a buffer says of its shape in step with its type.
void reshape(ir::Parameter& buffer, const ir::Shape& shape) {
  if (shape.size() != buffer.variable.type().shape.size()) buffer.strides.clear();
  for (size_t axis = 0; axis < std::min(buffer.extents.size(), shape.size()); ++axis)
    if (shape[axis] != ir::kRunTimeExtent) buffer.extents[axis] = ir::i32(shape[axis]);
  std::vector<ir::Number>& numbers = buffer.initializer.numbers;
  if (buffer.initializer.kind == ir::Initializer::Kind::List && buffer.extents.empty())
    numbers.resize(ir::cellCount(shape), numbers.front());
}

}  // namespace

ir::Kernel replaceNodes(const ir::Kernel& kernel, Edits& edits,
                        const Alternatives& alternativesOf) {
  return ir::rewrite(kernel, nullptr, [&](const ir::Node& node) -> std::optional<ir::Node> {
    for (const ir::Node& alternative : alternativesOf(node))
      if (edits.takeNext()) return alternative;
    return std::nullopt;
  });
}

ir::Kernel withThoseUsed(ir::Kernel kernel, const std::vector<ir::Parameter>& offered) {
  for (const ir::Parameter& parameter : offered)
    if (ir::uses(kernel.body, parameter.variable)) kernel.parameters.push_back(parameter);
  return kernel;
}

ir::Kernel redeclare(const ir::Kernel& kernel,
                     const std::function<ir::Type(const ir::Variable&)>& typeOf) {
  ir::Kernel result = ir::rewrite(kernel, [&](const ir::Node& node) {
    if (!node.is(Op::Shared) && !node.is(Op::Var) && !node.is(Op::Function)) return node;
    std::vector<ir::Variable> arguments = node.variable().arguments();
    for (ir::Variable& argument : arguments) argument = argument.withType(typeOf(argument));
    return node.withVariable(
        node.variable().withType(typeOf(node.variable())).withArguments(std::move(arguments)));
  });
  for (ir::Parameter& parameter : result.parameters) {
    const ir::Type type = typeOf(parameter.variable);
    reshape(parameter, type.shape);
    parameter.variable = parameter.variable.withType(type);
  }
  return result;
}

}  // namespace tilefuzz::reducer
