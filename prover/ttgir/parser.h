// The structure of MLIR text as Triton prints it, with an operation on each line: regions, blocks,
// and which value each name stands for. The rest of an operation's syntax stays text.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "diagnostic/source.h"

namespace tilefuzz::prover::ttgir {

// A position in `Module::values`.
using ValueId = size_t;

struct Operation;

struct BasicBlock {
  std::string label;
  std::vector<ValueId> arguments;
  std::vector<Operation> operations;
};

using Region = std::vector<BasicBlock>;

struct Successor {
  std::string label;
  std::vector<ValueId> operands;
};

struct Operation {
  int line = 0;
  int lastLine = 0;
  std::string name;
  bool isGeneric = false;  // In MLIR's generic form, where operands may stand in another order.
  std::string text;        // After the name, and without locations.
  std::string location;
  std::vector<ValueId> results;
  std::vector<ValueId> operands;  // In the order of the text.
  std::vector<Successor> successors;
  std::vector<Region> regions;  // Each has a block.
};

struct Module {
  struct Value {
    std::string name;
    bool isDefined = true;
  };

  std::vector<Operation> operations;
  std::vector<Value> values;
  std::map<std::string, std::string, std::less<>> aliases;  // Such as #loc3 and #shared.

  // FILE:LINE of the code that it was compiled from, or nothing.
  [[nodiscard]] std::string originOf(const Operation& operation) const;
};

[[nodiscard]] Result<Module> parse(const Source& source);

// Calls back for an operation, and then for those in its regions.
void visit(const Operation& operation, const std::function<void(const Operation&)>& callback);

}  // namespace tilefuzz::prover::ttgir
