// The names inside one function, and the layout of its frame.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "executor/sim/decode/linker.h"

namespace tilefuzz::executor::sim {

// The elements of a vector register are in consecutive slots.
struct Register {
  Operand first;
  int vectorWidth = 1;

  [[nodiscard]] Operand element(int index) const {
    return {first.slot + index * (first.isWide() ? 2 : 1), first.bits};
  }
};

// A local variable, or a parameter of a call.
struct FrameVariable {
  int64_t offset = 0;
  int64_t bytes = 0;
};

// One for a label, and any number for `.branchtargets`.
struct Labels {
  std::vector<uint32_t> labels;
};

using Symbol = std::variant<Register, FrameVariable, StaticAddress, Labels>;

// Results and then parameters lie at the start of a frame, each at a multiple of this. So a caller
// finds them from their sizes alone.
inline constexpr int64_t kSignatureAlignment = 16;

class Scopes {
 public:
  explicit Scopes(Linker& linker) : linker_(linker) {}

  void open() { scopes_.emplace_back(); }
  void close() { scopes_.pop_back(); }

  void define(std::string_view name, Symbol symbol, Location location);
  void declare(const ptx::Variable& variable);
  FrameVariable allocate(const ptx::Variable& variable, int64_t alignment);

  // Looks outwards, up to the module and the special registers.
  [[nodiscard]] std::optional<Symbol> find(std::string_view name);

  int64_t frameBytes = 0;

 private:
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    // These get their slots or addresses when they are first used.
    std::unordered_map<std::string_view, const ptx::Variable*> declared;
    std::unordered_map<std::string_view, const ptx::Variable*> registerRuns;
  };

  [[nodiscard]] static const ptx::Variable* findDeclaration(const Scope& scope,
                                                            std::string_view name);
  Symbol place(const ptx::Variable& variable, std::string_view name);
  std::optional<Symbol> findElement(std::string_view name);

  Linker& linker_;
  std::vector<Scope> scopes_;
};

}  // namespace tilefuzz::executor::sim
