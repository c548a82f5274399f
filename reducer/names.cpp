#include "reducer/names.h"

#include <map>
#include <string>
#include <utility>

#include "ir/rewrite.h"

namespace tilefuzz::reducer {
namespace {

// No letter serves two roles.
std::string_view lettersFor(const ir::Variable& variable) {
  switch (variable.role()) {
    case ir::Role::Parameter:
      if (!variable.type().isGlobal()) return "nm";
      return variable.type().access == launch::Access::In ? "abcd" : "opqr";
    case ir::Role::Shared: return "stu";
    case ir::Role::View: return "vw";
    case ir::Role::Counter: return "ijk";
    case ir::Role::Function: return "fgh";
    case ir::Role::Let:
    case ir::Role::Var:
    case ir::Role::Argument: return "xyz";
  }
  std::unreachable();
}

}  // namespace

ir::Kernel withTidyNames(const ir::Kernel& kernel) {
  std::map<std::string_view, size_t> used;
  std::map<ir::Variable, std::string> names;
  const auto choose = [&](const ir::Variable& variable) {
    const std::string_view letters = lettersFor(variable);
    const size_t number = used[letters]++;
    const size_t round = number / letters.size();
    names[variable] =
        letters[number % letters.size()] + (round > 0 ? std::to_string(round + 1) : "");
  };
  for (const ir::Parameter& parameter : kernel.parameters) choose(parameter.variable);
  ir::visit(kernel, [&](const ir::Node& node) {
    if (!node.declares()) return;
    choose(node.variable());
    for (const ir::Variable& argument : node.variable().arguments()) choose(argument);
  });

  const auto renamed = [&](const ir::Variable& v) { return v.withName(names.at(v)); };
  ir::Kernel result = ir::rewrite(kernel, [&](const ir::Node& node) {
    if (!node.declares()) return node;
    std::vector<ir::Variable> arguments = node.variable().arguments();
    for (ir::Variable& argument : arguments) argument = renamed(argument);
    return node.withVariable(renamed(node.variable()).withArguments(std::move(arguments)));
  });
  for (ir::Parameter& parameter : result.parameters)
    parameter.variable = renamed(parameter.variable);
  result.name = "repro";
  return ir::retype(result);
}

}  // namespace tilefuzz::reducer
