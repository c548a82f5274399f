#include "prover/ttgir/flows.h"

#include <algorithm>

namespace tilefuzz::prover::ttgir {

std::vector<ValueId> passedBy(const Region& region, std::string_view terminator) {
  const std::vector<Operation>& operations = region.front().operations;
  if (operations.empty() || operations.back().name != terminator) return {};
  return operations.back().operands;
}

Flows::Flows(const Module& module, const Operation& function)
    : function_(function), origins_(module.values.size()) {
  visit(function, [&](const Operation& operation) { connect(operation); });
  visit(function, [&](const Operation& origin) {
    const std::string& name = origin.name;
    if (name != kAllocate && name != kCopy && name != kCommit && name != kProduct) return;
    for (std::vector<ValueId> left = origin.results; !left.empty();) {
      const ValueId value = left.back();
      left.pop_back();
      if (!origins_[value].insert(&origin).second) continue;
      for (auto [edge, end] = edges_.equal_range(value); edge != end; ++edge)
        left.push_back(edge->second);
    }
  });
}

void Flows::connect(const std::vector<ValueId>& from, size_t skipFrom,
                    const std::vector<ValueId>& to, size_t skipTo) {
  for (size_t at = 0; skipFrom + at < from.size() && skipTo + at < to.size(); ++at)
    edges_.emplace(from[skipFrom + at], to[skipTo + at]);
}

void Flows::connect(const Operation& operation) {
  const auto& [line, lastLine, name, isGeneric, text, location, results, operands, successors,
               regions] = operation;
  if (name.starts_with("ttg.memdesc_") || name == kProductWait) {
    connect(operands, 0, results);
  } else if (name == "arith.select") {
    connect(operands, 1, results);
    connect(operands, 2, results);
  } else if (name == "scf.if") {
    for (const Region& region : regions) connect(passedBy(region, "scf.yield"), 0, results);
  } else if (name == "scf.for" && regions.size() == 1) {
    const std::vector<ValueId>& arguments = regions[0].front().arguments;
    connect(operands, 3, arguments, 1);
    connect(passedBy(regions[0], "scf.yield"), 0, arguments, 1);
    connect(arguments, 1, results);
  } else if (name == "scf.while" && regions.size() == 2) {
    connect(operands, 0, regions[0].front().arguments);
    connect(passedBy(regions[1], "scf.yield"), 0, regions[0].front().arguments);
    connect(passedBy(regions[0], "scf.condition"), 1, regions[1].front().arguments);
    connect(passedBy(regions[0], "scf.condition"), 1, results);
  }
  for (const Successor& successor : successors)
    for (const BasicBlock& block : function_.regions.front())
      if (block.label == successor.label) connect(successor.operands, 0, block.arguments);
}

bool Flows::comesFrom(ValueId value, std::string_view name) const {
  return std::ranges::any_of(origins_[value],
                             [&](const Operation* origin) { return origin->name == name; });
}

// A use inside a loop or branch that does not hold the allocation counts for all of that.
Lifetime Flows::lifetimeOf(const Operation& allocation) const {
  Lifetime lifetime{allocation.line, allocation.line};
  visit(function_, [&](const Operation& outer) {
    if (outer.line <= allocation.line && allocation.line <= outer.lastLine) return;
    visit(outer, [&](const Operation& user) {
      for (const ValueId operand : user.operands)
        if (origins_[operand].contains(&allocation))
          lifetime = {std::min(lifetime.first, outer.line),
                      std::max(lifetime.last, outer.lastLine)};
    });
  });
  return lifetime;
}

const Operation* Flows::findUnnamedToken() const {
  for (const auto& [maker, user] : {std::pair(kCopy, kCommit), std::pair(kCommit, kWait)}) {
    std::set<const Operation*> named;
    std::vector<const Operation*> makers;
    visit(function_, [&](const Operation& operation) {
      if (operation.name == maker) makers.push_back(&operation);
      if (operation.name != user) return;
      for (const ValueId token : operation.operands)
        named.insert(origins_[token].begin(), origins_[token].end());
    });
    for (const Operation* operation : makers)
      if (!named.empty() && !named.contains(operation)) return operation;
  }
  return nullptr;
}

}  // namespace tilefuzz::prover::ttgir
