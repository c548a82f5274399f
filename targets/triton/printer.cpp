#include "targets/triton/printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/rewrite.h"
#include "targets/triton/expressions.h"
#include "targets/triton/helpers.h"
#include "targets/triton/memory.h"
#include "targets/triton/statements.h"

namespace tilefuzz::targets::triton {
namespace {

using enum ElementType;

std::string define(Writer& writer, std::string_view decorator, std::string_view name,
                   const std::vector<std::string>& parameters, const std::string& body) {
  return writer.aside([&] {
    writer.line("{}", decorator);
    writer.block(fmt::format("def {}({})", name, fmt::join(parameters, ", ")),
                 [&] { writer.paste(body); });
  });
}

std::string defineFunction(Writer& writer, const ir::Node& function) {
  const ir::Variable& signature = function.variable();
  std::vector<std::string> parameters;
  for (const ir::Variable& argument : signature.arguments()) {
    parameters.push_back(writer.names.of(argument));
    writer.values[argument] = {parameters.back(), argument.type().element, argument.type().shape};
  }
  const std::string body = writer.aside([&] {
    write(writer, function[0]);
    writer.line("return {}", defaulted(evaluate(writer, function[1])).text);
  });
  // Triton passes only scalars to a function that stays one.
  const auto isScalar = [](const ir::Variable& each) { return each.type().isScalar(); };
  const bool stays = writer.option("calls") == "noinline" && isScalar(signature) &&
                     std::ranges::all_of(signature.arguments(), isScalar);
  return define(writer, stays ? "@triton.jit(noinline=True)" : "@triton.jit",
                writer.names.of(signature), parameters, body);
}

void declareParameters(Writer& writer) {
  for (const ir::Parameter& parameter : writer.kernel.parameters) {
    if (parameter.isBuffer()) continue;
    const ElementType element = parameter.variable.type().element;
    // A launch turns a 1 into a Python number, unless the parameter has a type.
    const bool isOne =
        element == I32 && parameter.initializer.numbers.at(0) == ir::Number(Integer{1});
    writer.values[parameter.variable] = {
        .text = writer.names.of(parameter.variable),
        .element = element,
        .constant = isOne && writer.option("specialize") != "false"};
  }
  for (const ir::Parameter& parameter : writer.kernel.parameters)
    if (parameter.isBuffer()) writer.memories[parameter.variable] = memoryOf(writer, parameter);
}

void declareWorkspaces(Writer& writer) {
  const std::set<ir::Variable> variables = findWorkspaceVariables(writer);
  const auto needsOne = [&](const ir::Node& node) {
    return node.declares() && variables.contains(node.variable());
  };
  for (const ir::Node& function : writer.kernel.functions)
    if (ir::contains(function, needsOne))
      writer.refuse("scatter-in-function",
                    "Triton scatters only into memory, and a function is given none");
  ir::visit(writer.kernel, [&](const ir::Node& node) {
    if (needsOne(node)) writer.memories[node.variable()] = workspaceFor(writer, node.variable());
  });
}

std::vector<std::string> parametersOf(const Writer& writer) {
  std::vector<std::string> result;
  for (const ir::Parameter& parameter : writer.kernel.parameters) {
    if (parameter.isBuffer()) {
      result.push_back(writer.memories.at(parameter.variable).pointer);
      continue;
    }
    const Value& value = writer.values.at(parameter.variable);
    result.push_back(value.element == I32 || value.element == F32
                         ? value.text
                         : fmt::format("{}: {}", value.text, dtypeOf(value.element)));
  }
  for (const Workspace& workspace : writer.workspaces) result.push_back(workspace.name);
  return result;
}

std::string listWorkspaces(const Writer& writer) {
  std::string text = "# Each program has this many cells of its own in each.\nWORKSPACES = {\n";
  for (const auto& [name, element, cells] : writer.workspaces)
    text += fmt::format("    \"{}\": ({}, {}),\n", name, dtypeOf(element), cells);
  return text + "}\n";
}

std::string describeLaunch(const Writer& writer, std::string_view name) {
  const ir::Kernel& kernel = writer.kernel;
  std::vector<std::string> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const ir::Parameter& parameter : kernel.parameters)
    arguments.push_back(parameter.isBuffer()
                            ? parameter.variable.name()
                            : std::visit([](auto number) { return fmt::to_string(number); },
                                         parameter.initializer.numbers.at(0)));
  for (const Workspace& workspace : writer.workspaces) arguments.push_back(workspace.name);
  arguments.push_back(fmt::format("num_warps={}", kernel.threads / 32));
  if (const std::string stages = writer.option("num_stages"); !stages.empty())
    arguments.push_back("num_stages=" + stages);
  if (const std::string fuses = writer.option("enable_fp_fusion"); !fuses.empty())
    arguments.push_back(fmt::format("enable_fp_fusion={}", fuses == "true" ? "True" : "False"));
  return fmt::format("# {}[({}, {}, {})]({})\n", name, kernel.grid.x, kernel.grid.y,
                     kernel.grid.z * kernel.subblocks, fmt::join(arguments, ", "));
}

}  // namespace

Judged<std::string> print(const ir::Kernel& kernel, const Version& version) {
  Writer writer(kernel, version);
  const std::string name = writer.names.fresh(kernel.name);
  declareParameters(writer);
  declareWorkspaces(writer);
  std::vector<std::string> functions;
  functions.reserve(kernel.functions.size());
  for (const ir::Node& function : kernel.functions)
    functions.push_back(defineFunction(writer, function));
  const std::string body = writer.aside([&] { write(writer, kernel.body); });
  if (writer.refusal) return std::unexpected(*writer.refusal);

  std::vector<std::string> parts = {"import triton\nimport triton.language as tl\n"};
  if (!writer.workspaces.empty()) parts.push_back(listWorkspaces(writer));
  for (const std::string_view helper : writer.helpers) parts.push_back(defineHelper(helper));
  parts.insert(parts.end(), functions.begin(), functions.end());
  const std::vector<std::string> parameters = parametersOf(writer);
  const std::string decorator =
      writer.option("specialize") == "false"
          ? fmt::format("@triton.jit(do_not_specialize=range({}))", parameters.size())
          : "@triton.jit";
  parts.push_back(describeLaunch(writer, name) +
                  define(writer, decorator, name, parameters,
                         fmt::format("{}\n{}", fmt::join(writer.prelude, "\n"), body)));
  return fmt::to_string(fmt::join(parts, "\n\n"));
}

}  // namespace tilefuzz::targets::triton
