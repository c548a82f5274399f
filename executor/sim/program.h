// A kernel and the functions that it can reach, decoded once for all threads.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "executor/sim/address_map.h"
#include "executor/sim/lanes.h"

namespace tilefuzz::ptx {
struct Instruction;
}

namespace tilefuzz::executor::sim {

class Warp;

// One plane of a warp's registers. Constants and special registers have slots too.
using Slot = uint32_t;
// The index of a step.
using Pc = uint32_t;

// The low `bits` of a slot, or all 64 of it and the next. The bits above them mean nothing.
struct Operand {
  Slot slot = 0;
  int bits = 0;

  [[nodiscard]] bool isWide() const { return bits > 32; }
  [[nodiscard]] Operand word(int index) const { return {slot + index, 32}; }
};

struct Address {
  Space space = Space::Generic;
  Operand base;
  int64_t offset = 0;
};

// Every program has these slots.
inline constexpr Operand kFrame{0, 32};  // The local address of the running function's frame.
inline constexpr Operand kCalleeFrame{1,
                                      32};  // Where the frame of a function that it calls starts.
inline constexpr Operand kCarry{2, 1};
inline constexpr Slot kDiscard = 3;  // Two slots, for results that the code drops.
inline constexpr Slot kFirstTemporary = 5;
inline constexpr Slot kFirstRegister = kFirstTemporary + 96;

class Operation {
 public:
  virtual ~Operation() = default;

  // `lanes` is never empty.
  virtual void run(Warp& warp, LaneMask lanes) const = 0;

  // The registers that it sets, if it does nothing else. A doubtful guard then makes them doubtful.
  // On any other operation, a guard is a branch.
  [[nodiscard]] virtual std::span<const Operand> onlyEffects() const { return {}; }
};

// An instruction becomes one step, or a few.
struct Step {
  std::unique_ptr<const Operation> operation;
  Operand guard;  // Of 0 bits if there is none.
  bool guardNegated = false;
  bool fallsThrough = true;
  // Roughly its time, in additions. The step limit counts these.
  uint16_t cost = 1;
  // Of a warp's divergent paths, the one whose next step has the lowest rank runs first.
  uint32_t rank = 0;
  std::vector<uint32_t> targets;  // Labels.
  const ptx::Instruction* instruction = nullptr;
};

// A kernel or function. Its frame starts with its results and parameters.
struct Routine {
  std::string_view name;
  bool isDefined = false;
  Pc entry = 0;
  Slot firstSlot = 0;
  Slot endSlot = 0;
  int64_t signatureBytes = 0;
  int64_t frameBytes = 0;
  int64_t calleeSignatureBytes = 0;  // The most that any of its calls passes.
};

struct StaticVariable {
  std::string_view name;
  int64_t bytes = 0;
  std::vector<uint8_t> initial;  // The bytes past these are zero. Shared variables have none.
};

struct ThreadPosition;

struct Program {
  struct Constant {
    Slot slot;
    uint32_t bits;
  };
  struct SpecialRegister {
    Slot slot;
    uint32_t (*valueFor)(const ThreadPosition&);
  };

  std::vector<Step> steps;
  std::vector<Pc> labels;
  std::vector<Routine> routines;  // The kernel is the first.
  std::vector<Constant> constants;
  std::vector<SpecialRegister> specialRegisters;
  std::vector<std::string_view> slotNames;  // One for each slot; empty but for registers.
  // The regions of each space, in order. The launch's buffers follow the global ones.
  std::vector<StaticVariable> globalVariables;
  std::vector<StaticVariable> constVariables;
  std::vector<StaticVariable> sharedVariables;
  // For steps that the text does not have, such as the return at the end of a body.
  std::vector<std::shared_ptr<const ptx::Instruction>> impliedInstructions;
  bool hasCompareAndSwap = false;
  bool hasAtomicResult = false;
};

}  // namespace tilefuzz::executor::sim
