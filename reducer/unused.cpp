// Steps that remove what nothing needs.
#include <algorithm>
#include <cstdint>
#include <set>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

bool writesMemory(const ir::Node& node) { return hasAny(node.effects(), ir::Effects::Write); }

// An assignment that matters only if its `var` or shared buffer is read.
bool assignsLocally(const ir::Node& node) {
  if (node.info().rule != ir::Rule::Assign && !node.is(Op::MaskedStore)) return false;
  const ir::Role role = ir::baseOf(node[0]).role();
  return (role == ir::Role::Var || role == ir::Role::Shared) &&
         std::ranges::none_of(node.operands(), writesMemory);
}

struct Needs {
  std::set<ir::Variable> variables;
  std::set<const ir::Record*> records;

  // Assigning to a variable is no reason to keep it.
  void collect(const ir::Node& node, const ir::Variable& assigned = {}) {
    records.insert(node.type().record.get());
    if (node.variable() && !node.declares() && node.variable() != assigned)
      variables.insert(node.variable());
    if (node.is(Op::Function))
      for (const ir::Variable& argument : node.variable().arguments())
        records.insert(argument.type().record.get());
    const bool removable = assignsLocally(node);
    for (const ir::Node& operand : node.operands())
      collect(operand, removable ? ir::baseOf(node[0]) : assigned);
  }
};

bool isIdle(const ir::Stmt& statement, const Needs& needs) {
  if (assignsLocally(statement)) return !needs.variables.contains(ir::baseOf(statement[0]));
  if (!statement.isStatement() || statement.is(Op::Block) || writesMemory(statement)) return false;
  if (statement.is(Op::If) || statement.is(Op::For) || statement.is(Op::While))
    return std::ranges::all_of(statement.operands(), [](const ir::Node& operand) {
      return !operand.is(Op::Block) || operand.size() == 0;
    });
  return statement.declares() && !needs.variables.contains(statement.variable());
}

ir::Kernel removeSome(const ir::Kernel& kernel, Edits& edits) {
  Needs needs;
  for (const ir::Parameter& parameter : kernel.parameters)
    for (const std::vector<ir::Node>* sizes : {&parameter.extents, &parameter.strides})
      for (const ir::Node& size : *sizes) needs.collect(size);
  for (const ir::Stmt& function : kernel.functions) needs.collect(function);
  needs.collect(kernel.body);

  ir::Kernel result = ir::rewrite(kernel, [&](const ir::Node& node) {
    return isIdle(node, needs) && edits.takeNext() ? ir::block({}) : node;
  });
  std::erase_if(result.parameters, [&](const ir::Parameter& parameter) {
    return !needs.variables.contains(parameter.variable) && edits.takeNext();
  });
  std::erase_if(result.records, [&](const std::shared_ptr<const ir::Record>& record) {
    return !needs.records.contains(record.get()) && edits.takeNext();
  });
  return result;
}

}  // namespace

ir::Kernel removeUnused(const Subject& subject, Edits& edits) {
  return removeSome(subject.kernel, edits);
}

ir::Kernel withoutUnused(ir::Kernel kernel) {
  while (true) {
    Edits all(0, SIZE_MAX);
    kernel = removeSome(kernel, all);
    if (all.taken() == 0) return kernel;
  }
}

ir::Kernel dropUnusedArguments(const Subject& subject, Edits& edits) {
  for (const ir::Stmt& function : subject.kernel.functions) {
    const ir::Variable& signature = function.variable();
    std::vector<ir::Variable> arguments = signature.arguments();
    for (size_t position = 0; position < arguments.size(); ++position) {
      if (ir::uses(function, arguments[position]) || !edits.takeNext()) continue;
      arguments.erase(arguments.begin() + position);
      return ir::rewrite(subject.kernel, [&](const ir::Node& node) {
        if (node.variable() != signature) return node;
        std::vector<ir::Node> operands = node.operands();
        if (node.is(Op::Call)) operands.erase(operands.begin() + position);
        return node.withOperands(operands).withVariable(signature.withArguments(arguments));
      });
    }
  }
  return subject.kernel;
}

}  // namespace tilefuzz::reducer
