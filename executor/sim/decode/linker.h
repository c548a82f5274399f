// Gives slots to constants and addresses to variables and functions, each when the code first
// refers to it. So the rest of a module costs nothing, and may hold what the simulator cannot run.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "executor/sim/program.h"
#include "ptx/module.h"

namespace tilefuzz::executor::sim {

// An address that is the same for all threads. That of a function counts as global.
struct StaticAddress {
  Space space = Space::Global;
  uint64_t address = 0;
};

class Linker {
 public:
  Linker(const ptx::Module& module, const ptx::Function& kernel, Program& program);

  [[nodiscard]] Program& program() const { return program_; }

  [[nodiscard]] Operand newRegister(std::string_view name, int bits);
  [[nodiscard]] Operand constant(uint64_t value, int bits);
  [[nodiscard]] std::optional<Operand> specialRegister(std::string_view name);

  // Of a variable or function of the module.
  [[nodiscard]] std::optional<StaticAddress> addressOf(std::string_view name);
  // Of a global, constant or shared variable, wherever it is declared.
  [[nodiscard]] StaticAddress addressOf(const ptx::Variable& variable);

  // One for each of the program's routines. Decoding them may add more.
  [[nodiscard]] const std::vector<const ptx::Function*>& functions() const { return functions_; }
  // Of the variables placed so far. Initialisers may name more variables, and functions.
  void initialiseVariables();

 private:
  struct Placed {
    const ptx::Variable* variable;
    StaticAddress address;
  };

  StaticAddress addressOf(const ptx::Function& function);
  std::vector<StaticVariable>& variablesOf(Space space);
  // Returns the offset past what it wrote.
  int64_t initialise(std::vector<uint8_t>& bytes, int64_t offset, const ptx::Operand& value,
                     const ptx::Variable& variable, size_t depth);
  uint64_t evaluate(const ptx::Operand& value, const ptx::Variable& variable);

  Program& program_;
  std::unordered_map<std::string_view, const ptx::Item*> items_;
  std::unordered_map<const ptx::Variable*, StaticAddress> addresses_;
  std::vector<Placed> uninitialised_;
  std::vector<const ptx::Function*> functions_;
  std::unordered_map<uint64_t, Slot> constants_;
  std::map<std::string_view, Operand> specialRegisters_;
};

// The encoding of a literal as a value of a type, if it can be one.
[[nodiscard]] std::optional<uint64_t> literalBits(const ptx::Operand& literal, ptx::Type type);

}  // namespace tilefuzz::executor::sim
