// Reads one instruction and emits its steps. A modifier or an operand that nothing asked for makes
// the instruction `unsupported`, so none can be ignored.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "executor/sim/program.h"
#include "ptx/module.h"

namespace tilefuzz::executor::sim {

class Linker;
class Scopes;

using ptx::Type;

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<Type> types) {
    for (const Type type : types) bits_ |= uint64_t{1} << static_cast<int>(type);
  }
  [[nodiscard]] constexpr bool contains(Type type) const {
    return (bits_ >> static_cast<int>(type) & 1) != 0;
  }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  uint64_t bits_ = 0;
};

inline constexpr TypeSet kUntyped = {Type::B16, Type::B32, Type::B64};
inline constexpr TypeSet kSigned = {Type::S16, Type::S32, Type::S64};
inline constexpr TypeSet kIntegers = kSigned | TypeSet{Type::U16, Type::U32, Type::U64};
inline constexpr TypeSet kWordIntegers = {Type::U32, Type::S32, Type::U64, Type::S64};
inline constexpr TypeSet kHalves = {Type::F16, Type::BF16, Type::F16x2, Type::BF16x2};
inline constexpr TypeSet kFloats = {Type::F32, Type::F64};
// Those that a register is moved as.
inline constexpr TypeSet kStorable = kUntyped | kIntegers | kFloats;

// The registers of a computation.
struct Wiring {
  Operand result;
  std::array<Operand, 4> inputs;
};

class Decoder {
 public:
  Decoder(const ptx::Instruction& instruction, Linker& linker, Scopes& scopes, size_t routine);

  // Emits the instruction.
  void run();

  // Of a load, a bit for each byte that it really reads. A pragma may clear some.
  uint32_t usedBytes = ~0U;

  [[nodiscard]] const ptx::Instruction& instruction() const { return instruction_; }
  [[nodiscard]] bool is(std::string_view opcode) const { return instruction_.opcode == opcode; }
  [[nodiscard]] Program& program() const;
  [[nodiscard]] Routine& routine() const { return program().routines[routine_]; }
  [[nodiscard]] bool inKernel() const { return routine_ == 0; }

  [[noreturn]] void unsupported() const;
  [[noreturn]] void malformed(std::string message) const;

  // Modifiers may stand in any order, but for types. Each of these takes the one that it finds.
  bool accept(std::string_view modifier);
  void expect(std::string_view modifier);
  // The index of the choice.
  std::optional<int> acceptOneOf(std::initializer_list<std::string_view> choices);
  int expectOneOf(std::initializer_list<std::string_view> choices);
  Type type(TypeSet allowed);
  // Generic if none is named.
  Space space();
  // The first type that has not been taken.
  [[nodiscard]] std::optional<Type> peekType() const;

  // Operands by their position. Reading a source may emit steps.
  [[nodiscard]] size_t operandCount() const { return instruction_.operands.size(); }
  const ptx::Operand& operand(size_t index);
  Operand source(size_t index, Type type) { return source(operand(index), type); }
  Operand source(const ptx::Operand& from, Type type);
  // Copies a source to the next temporary. Any others that it needs are free again afterwards.
  Operand stage(size_t index, Type type);
  // A register that is wider than the type gets the value extended, by the type's sign.
  Operand result(size_t index, Type type) { return result(operand(index), type); }
  Operand result(const ptx::Operand& into, Type type);
  // Of `a|p`, or of `a` alone.
  std::pair<Operand, std::optional<Operand>> resultAndPredicate(Type type);
  // The first operand as the result, and those after it as inputs.
  Wiring wiring(Type resultType, std::initializer_list<Type> inputTypes);
  // The elements of a vector. A vector of one may go without braces.
  std::vector<Operand> sources(size_t index, Type type, size_t count);
  std::vector<Operand> results(size_t index, Type type, size_t count);
  Address address(size_t index, Space space);
  std::vector<uint32_t> labels(size_t index);
  // These are empty for an operand that is something else.
  [[nodiscard]] std::optional<int> registerBits(const ptx::Operand& name) const;
  [[nodiscard]] std::optional<Address> frameVariable(const ptx::Operand& name,
                                                     int64_t& bytes) const;
  // The number of elements, or 1 for a scalar.
  [[nodiscard]] size_t vectorWidth(size_t index);

  Operand constant(uint64_t value, int bits = 32);
  // It lasts for this instruction. The first ones are the same slots in each.
  Operand temporary(int bits);

  // The step has the instruction's guard. The reference lasts until the next step is emitted.
  Step& emit(std::unique_ptr<const Operation> operation, int cost = 1);
  template <class Op, class... Args>
  Step& emit(int cost, Args&&... args) {
    return emit(std::make_unique<Op>(std::forward<Args>(args)...), cost);
  }

 private:
  struct Extension {
    Operand into;
    Operand from;
    bool isSigned;
  };

  Operand named(const ptx::Operand& name, int bits);
  Operand checked(Operand found, const ptx::Operand& name, int bits) const;
  Operand written(Operand found, Type type);
  template <class One>
  std::vector<Operand> elements(size_t index, Type type, size_t count, One one);
  [[noreturn]] void unknownName(const ptx::Operand& name) const;

  const ptx::Instruction& instruction_;
  Linker& linker_;
  Scopes& scopes_;
  size_t routine_;
  uint64_t takenModifiers_ = 0;
  uint64_t takenOperands_ = 0;
  Slot nextTemporary_ = kFirstTemporary;
  Operand guard_;
  std::vector<Extension> extensions_;
};

}  // namespace tilefuzz::executor::sim
