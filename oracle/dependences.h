// Follows data and control dependences between statements, as one run shows them.
#pragma once

#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "oracle/interpreter.h"
#include "oracle/storage.h"

namespace tilefuzz::oracle {

class Dependences {
 public:
  // A statement depends on the one around it, and a caller on its function.
  void enter(const ir::Stmt& statement);
  void leave() { running_.pop_back(); }

  // These are charged to the running statement. A write to only some threads or elements of a
  // variable is not `whole`.
  void read(const ir::Variable& variable);
  void write(const ir::Variable& variable, bool whole);
  void access(const Storage& storage, std::span<const int64_t> cells, ir::Op op);

  [[nodiscard]] Influence influence() const;

 private:
  struct Statement {
    const ir::Stmt* node;
    std::set<int> needs;
  };
  struct Writers {
    bool isOutput = false;
    std::vector<int> ofCell;
  };

  std::vector<Statement> statements_;
  std::unordered_map<const ir::Stmt*, int> numbers_;
  std::vector<int> running_;
  std::unordered_map<ir::Variable, std::set<int>> definitions_;
  std::unordered_map<int, Writers> writers_;  // By storage.
};

}  // namespace tilefuzz::oracle
