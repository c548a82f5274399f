#include "compiler/analysis/footprint.h"

#include <algorithm>
#include <iterator>

#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

void VariableSet::insert(const Variable& variable) {
  const auto at = std::ranges::lower_bound(ids_, variable.id());
  if (at == ids_.end() || *at != variable.id()) ids_.insert(at, variable.id());
}

void VariableSet::insert(const VariableSet& other) {
  std::vector<uint64_t> both;
  std::ranges::set_union(ids_, other.ids_, std::back_inserter(both));
  ids_ = std::move(both);
}

void VariableSet::erase(const Variable& variable) { std::erase(ids_, variable.id()); }

bool VariableSet::contains(const Variable& variable) const {
  return std::ranges::binary_search(ids_, variable.id());
}

bool VariableSet::intersects(const VariableSet& other) const {
  return std::ranges::any_of(
      ids_, [&](uint64_t id) { return std::ranges::binary_search(other.ids_, id); });
}

VariableSet declaredIn(const Stmt& statement) {
  VariableSet result;
  visit(statement, [&](const Node& node) {
    if (node.declares()) result.insert(node.variable());
  });
  return result;
}

Footprints::Footprints(const Kernel& kernel) {
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.isBuffer() && parameter.variable.type().access != launch::Access::In)
      writableParameters_.push_back(parameter.variable);
  visit(kernel.body, [&](const Node& node) {
    if (node.is(Op::View)) roots_.emplace(node.variable(), rootOf(node[0]));
  });
}

const Variable& Footprints::rootOf(const Node& place) const {
  const Variable& base = baseOf(place);
  const auto found = roots_.find(base);
  return found == roots_.end() ? base : found->second;
}

VariableSet Footprints::reads(const Node& node) const {
  VariableSet result;
  visit(node, [&](const Node& part) {
    if (!part.is(Op::Ref)) return;
    result.insert(part.variable());
    if (part.variable().role() == Role::View) result.insert(rootOf(part));
  });
  return result;
}

VariableSet Footprints::writes(const Node& node) const {
  VariableSet result;
  visit(node, [&](const Node& part) {
    if (part.declares()) result.insert(part.variable());
    if (hasAny(part.info().effects, Effects::Write)) result.insert(rootOf(part[0]));
    if (part.is(Op::Barrier))
      for (const Variable& buffer : writableParameters_) result.insert(buffer);
  });
  return result;
}

}  // namespace tilefuzz::compiler
