#include "reducer/names.h"

#include <map>
#include <string>
#include <utility>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "reducer/edits.h"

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

// Types point at their record, so a renamed one is a new record.
ir::Kernel withTidyRecords(ir::Kernel kernel) {
  std::map<std::shared_ptr<const ir::Record>, std::shared_ptr<const ir::Record>> renamed;
  for (std::shared_ptr<const ir::Record>& record : kernel.records) {
    const std::string name = renamed.empty() ? "R" : "R" + std::to_string(renamed.size() + 1);
    record = renamed[record] = std::make_shared<const ir::Record>(name, record->fields);
  }
  kernel = ir::rewrite(kernel, [&](const ir::Node& node) {
    return node.is(ir::Op::MakeRecord)
               ? ir::makeRecord(renamed.at(node.attributes().record), node.operands())
               : node;
  });
  return redeclare(kernel, [&](const ir::Variable& variable) {
    const ir::Type& type = variable.type();
    return type.isRecord() ? ir::Type::of(renamed.at(type.record)) : type;
  });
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
  const auto chooseDeclared = [&](const ir::Node& node) {
    if (!node.declares()) return;
    choose(node.variable());
    for (const ir::Variable& argument : node.variable().arguments()) choose(argument);
  };
  for (const ir::Stmt& function : kernel.functions) {
    ir::visit(function, chooseDeclared);
    // Only the function's own name is seen outside it.
    std::erase_if(
        used, [&](const auto& entry) { return entry.first != lettersFor(function.variable()); });
  }
  for (const ir::Parameter& parameter : kernel.parameters) choose(parameter.variable);
  ir::visit(kernel.body, chooseDeclared);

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
  return ir::retype(withTidyRecords(result));
}

}  // namespace tilefuzz::reducer
