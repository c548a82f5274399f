#include "oracle/dependences.h"

namespace tilefuzz::oracle {

void Dependences::enter(const ir::Stmt& statement) {
  const auto [found, isNew] = numbers_.try_emplace(&statement, statements_.size());
  const int number = found->second;
  if (isNew) statements_.push_back({&statement});
  if (statement.is(ir::Op::Function))
    statements_[running_.back()].needs.insert(number);
  else if (!running_.empty())
    statements_[number].needs.insert(running_.back());
  running_.push_back(number);
}

void Dependences::read(const ir::Variable& variable) {
  const std::set<int>& definitions = definitions_[variable];
  statements_[running_.back()].needs.insert(definitions.begin(), definitions.end());
}

void Dependences::write(const ir::Variable& variable, bool whole) {
  std::set<int>& definitions = definitions_[variable];
  if (whole) definitions.clear();
  definitions.insert(running_.back());
}

void Dependences::access(const Storage& storage, std::span<const int64_t> cells, ir::Op op) {
  if (storage.isReadOnly()) return;
  Writers& writers = writers_[storage.id()];
  writers.isOutput = storage.type().isGlobal();
  writers.ofCell.resize(storage.contents().size(), -1);
  for (const int64_t cell : cells) {
    if (cell < 0) continue;
    int& writer = writers.ofCell[cell];
    if (op != ir::Op::Assign && writer >= 0) statements_[running_.back()].needs.insert(writer);
    if (op != ir::Op::Load) writer = running_.back();
  }
}

Influence Dependences::influence() const {
  std::vector<bool> matters(statements_.size());
  std::vector<int> pending;
  const auto reach = [&](int number) {
    if (number < 0 || matters[number]) return;
    matters[number] = true;
    pending.push_back(number);
  };
  for (const auto& [storage, writers] : writers_)
    if (writers.isOutput)
      for (const int writer : writers.ofCell) reach(writer);
  while (!pending.empty()) {
    const int number = pending.back();
    pending.pop_back();
    for (const int needed : statements_[number].needs) reach(needed);
  }

  Influence result;
  for (size_t number = 0; number < statements_.size(); ++number) {
    const ir::Stmt& statement = *statements_[number].node;
    if (statement.is(ir::Op::Barrier)) continue;
    ++result.executed;
    if (!matters[number]) result.idle.push_back(statement);
  }
  return result;
}

}  // namespace tilefuzz::oracle
