#include "generator/crossover.h"

#include <algorithm>
#include <set>

#include "generator/repair.h"
#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using ir::Node;
using ir::Op;

bool isOutput(const Node& node) {
  return node.is(Op::Ref) && node.variable().role() == ir::Role::Parameter &&
         node.type().isGlobal() && node.type().access != launch::Access::In;
}

// A statement that names one of these may change it.
bool isMutable(const Node& node) {
  if (!node.is(Op::Ref)) return false;
  const ir::Role role = node.variable().role();
  return isOutput(node) || role == ir::Role::Var || role == ir::Role::Shared ||
         role == ir::Role::View;
}

}  // namespace

ir::Kernel excerpt(const ir::Kernel& kernel, Random& random) {
  const std::vector<Node>& statements = kernel.body.operands();
  const Node* last = random.row(statements, [](const Node& statement) {
    return hasAny(statement.effects(), ir::Effects::Write) && ir::contains(statement, isOutput);
  });
  if (last == nullptr) return kernel;

  std::set<ir::Variable> needed;
  const auto matters = [&](const Node& node) {
    return node.is(Op::Barrier) ||
           ((node.declares() || isMutable(node)) && needed.contains(node.variable()));
  };
  std::vector<Node> kept;
  for (auto at = last - statements.data(); at >= 0; --at) {
    if (!kept.empty() && !ir::contains(statements[at], matters)) continue;
    kept.push_back(statements[at]);
    ir::visit(statements[at], [&](const Node& node) { needed.insert(node.variable()); });
  }
  std::ranges::reverse(kept);
  return dropUnused(kernel.withBody(ir::block(kept)));
}

std::optional<ir::Kernel> interleave(const ir::Kernel& first, const ir::Kernel& second,
                                     Random& random) {
  for (const auto& record : second.records)
    if (std::ranges::any_of(first.records, [&](auto& own) { return own->name == record->name; }))
      return std::nullopt;
  std::vector<const Node*> turns(first.body.size(), &first.body);
  turns.resize(turns.size() + second.body.size(), &second.body);
  if (random.mostly()) random.shuffle(turns);
  std::vector<Node> statements;
  statements.reserve(turns.size());
  size_t ofFirst = 0;
  for (const Node* body : turns)
    statements.push_back((*body)[body == &first.body ? ofFirst++ : statements.size() - ofFirst]);

  ir::Kernel result = first.withBody(ir::block(statements));
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  append(result.records, second.records);
  append(result.functions, second.functions);
  // An expectation names its buffers, so the printer must have none to rename.
  std::set<std::string> names;
  for (const ir::Parameter& parameter : first.parameters) names.insert(parameter.variable.name());
  for (ir::Parameter parameter : second.parameters) {
    std::string name = parameter.variable.name();
    while (!names.insert(name).second) name += 'x';
    parameter.variable = parameter.variable.withName(name);
    result.parameters.push_back(std::move(parameter));
  }
  return ir::retype(result);
}

}  // namespace tilefuzz::generator
