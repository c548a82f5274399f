#include "executor/sim/decode/linker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "executor/sim/decode/refusal.h"
#include "executor/sim/machine/special_registers.h"
#include "ptx/printer.h"

namespace tilefuzz::executor::sim {
namespace {

using Kind = ptx::Operand::Kind;

constexpr int64_t kReservedSharedBytes = 1024;

int64_t scalarBytes(const ptx::Variable& variable) { return (bitWidth(variable.type) + 7) / 8; }

// The bytes that one brace of an initialiser stands for, or 0 if that is left open.
int64_t bracedBytes(const ptx::Variable& variable, size_t depth) {
  int64_t bytes = scalarBytes(variable) * variable.vectorWidth;
  for (size_t i = depth; i < variable.extents.size(); ++i) bytes *= variable.extents[i];
  return bytes;
}

Space spaceOf(const ptx::Variable& variable) {
  if (variable.type >= ptx::Type::TexRef || variable.space == ptx::Space::Tex)
    refuseUnknown(variable.location, "textures and surfaces");
  switch (variable.space) {
    case ptx::Space::Global: return Space::Global;
    case ptx::Space::Const: return Space::Const;
    case ptx::Space::Shared: return Space::Shared;
    default: refuseUnknown(variable.location, "variables of this state space outside a function");
  }
}

}  // namespace

std::optional<uint64_t> literalBits(const ptx::Operand& literal, ptx::Type type) {
  const int bits = bitWidth(type);
  const auto value = static_cast<uint64_t>(literal.value);
  if (literal.kind == Kind::Integer) {
    if (type == ptx::Type::F32) return std::bit_cast<uint32_t>(static_cast<float>(literal.value));
    if (type == ptx::Type::F64) return std::bit_cast<uint64_t>(static_cast<double>(literal.value));
    return type == ptx::Type::Pred ? value != 0 : value & lowBits(bits);
  }
  if (literal.kind == Kind::Float32 && bits == 32) return value;
  if (literal.kind == Kind::Float64 && bits == 64) return value;
  if (literal.kind == Kind::Float32 && type == ptx::Type::F64)
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(value))});
  if (literal.kind == Kind::Float64 && bits == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(value)));
  return std::nullopt;
}

Linker::Linker(const ptx::Module& module, const ptx::Function& kernel, Program& program)
    : program_(program) {
  for (const ptx::Item& item : module.items) {
    // A definition replaces a declaration.
    if (const auto* function = std::get_if<ptx::Function>(&item)) {
      if (function->body || !items_.contains(function->name)) items_[function->name] = &item;
    } else if (const auto* variable = std::get_if<ptx::Variable>(&item)) {
      if (variable->linkage != "extern" || !items_.contains(variable->name))
        items_[variable->name] = &item;
    }
  }
  program.slotNames.resize(kFirstRegister);
  program.slotNames[kCarry.slot] = "the carry flag";
  program.sharedVariables.push_back({.name = "the dynamic shared memory"});
  addressOf(kernel);
}

Operand Linker::newRegister(std::string_view name, int bits) {
  const Operand result{static_cast<Slot>(program_.slotNames.size()), bits};
  program_.slotNames.resize(result.slot + (result.isWide() ? 2 : 1), name);
  return result;
}

// Every constant has two slots, so that it serves at any width.
Operand Linker::constant(uint64_t value, int bits) {
  const auto [entry, isNew] = constants_.try_emplace(value);
  if (isNew) {
    entry->second = newRegister({}, 64).slot;
    program_.constants.push_back({entry->second, static_cast<uint32_t>(value)});
    program_.constants.push_back({entry->second + 1, static_cast<uint32_t>(value >> 32)});
  }
  return {entry->second, bits};
}

std::optional<Operand> Linker::specialRegister(std::string_view name) {
  const SpecialValue valueFor = findSpecialRegister(name);
  if (!valueFor) return std::nullopt;
  const auto [entry, isNew] = specialRegisters_.try_emplace(name);
  if (isNew) {
    entry->second = newRegister(name, 64);
    program_.specialRegisters.push_back({entry->second.slot, valueFor});
    program_.constants.push_back({entry->second.slot + 1, 0});
  }
  return entry->second;
}

std::optional<StaticAddress> Linker::addressOf(std::string_view name) {
  // The shared memory that the driver sets aside, where cooperative groups keep their scratch.
  static const ptx::Variable kReserved{.space = ptx::Space::Shared,
                                       .type = ptx::Type::B8,
                                       .name = "%reserved_smem_offset_1",
                                       .extents = {kReservedSharedBytes}};
  if (name == kReserved.name) return addressOf(kReserved);
  const auto found = items_.find(name);
  if (found == items_.end()) return std::nullopt;
  if (const auto* function = std::get_if<ptx::Function>(found->second)) return addressOf(*function);
  return addressOf(std::get<ptx::Variable>(*found->second));
}

StaticAddress Linker::addressOf(const ptx::Function& function) {
  const size_t index = std::ranges::find(functions_, &function) - functions_.begin();
  if (index == functions_.size()) {
    functions_.push_back(&function);
    program_.routines.push_back({.name = function.name, .isDefined = function.body.has_value()});
  }
  return {Space::Global, kCodeAddress + index};
}

StaticAddress Linker::addressOf(const ptx::Variable& variable) {
  if (const auto found = addresses_.find(&variable); found != addresses_.end())
    return found->second;
  const Space space = spaceOf(variable);
  if (variable.linkage == "extern") {
    if (space == Space::Shared) return {space, regionAddress(space, kDynamicShared)};
    refuseUnknown(variable.location,
                  fmt::format("{}, which another module defines", variable.name));
  }
  std::vector<StaticVariable>& variables = variablesOf(space);
  const int64_t limit = space == Space::Global ? kMaxGlobalBytes : kMaxWindowRegionBytes;
  int64_t total = variable.byteSize();
  for (const StaticVariable& other : variables) total += other.bytes;
  if (total > limit || variables.size() == kMaxRegions)
    refuseUnknown(variable.location, "variables that are so large, or so many");
  const StaticAddress address{space, regionAddress(space, variables.size())};
  variables.push_back({.name = variable.name, .bytes = variable.byteSize()});
  if (variable.initializer) uninitialised_.push_back({&variable, address});
  return addresses_[&variable] = address;
}

std::vector<StaticVariable>& Linker::variablesOf(Space space) {
  if (space == Space::Global) return program_.globalVariables;
  return space == Space::Const ? program_.constVariables : program_.sharedVariables;
}

void Linker::initialiseVariables() {
  while (!uninitialised_.empty()) {
    const auto [variable, where] = uninitialised_.back();
    uninitialised_.pop_back();
    if (where.space == Space::Shared)
      refuseMalformed(variable->location, "a shared variable cannot have an initial value");
    std::vector<uint8_t> bytes;
    const int64_t end = initialise(bytes, 0, *variable->initializer, *variable, 0);
    StaticVariable& placed = variablesOf(where.space)[regionIndex(where.space, where.address)];
    placed.bytes = std::max(placed.bytes, end);
    placed.initial = std::move(bytes);
  }
}

int64_t Linker::initialise(std::vector<uint8_t>& bytes, int64_t offset, const ptx::Operand& value,
                           const ptx::Variable& variable, size_t depth) {
  if (offset >= kMaxGlobalBytes) refuseUnknown(variable.location, "variables that are so large");
  if (value.kind != Kind::Vector) {
    const uint64_t bits = evaluate(value, variable);
    bytes.resize(offset + scalarBytes(variable));
    std::memcpy(&bytes[offset], &bits, std::min<size_t>(scalarBytes(variable), sizeof bits));
    return std::ssize(bytes);
  }
  int64_t end = offset;
  for (const ptx::Operand& element : value.elements)
    end = initialise(bytes, end, element, variable, depth + 1);
  const int64_t room = bracedBytes(variable, depth);
  if (room != 0 && end > offset + room)
    refuseMalformed(variable.location, fmt::format("{} has too many values", variable.name));
  return std::max(end, offset + room);
}

uint64_t Linker::evaluate(const ptx::Operand& value, const ptx::Variable& variable) {
  if (value.kind == Kind::Masked && value.elements.size() == 1 && value.value != 0) {
    const auto mask = static_cast<uint64_t>(value.value);
    const ptx::Operand& whole = value.elements.front();
    return ((whole.kind == Kind::Integer ? whole.value : evaluate(whole, variable)) & mask) >>
           std::countr_zero(mask);
  }
  if (value.kind == Kind::Name || value.kind == Kind::Generic) {
    if (const std::optional<StaticAddress> target = addressOf(value.name)) {
      return target->address + value.value +
             (value.kind == Kind::Generic ? windowOf(target->space) : 0);
    }
  } else if (const std::optional<uint64_t> bits = literalBits(value, variable.type)) {
    return *bits;
  }
  refuseMalformed(variable.location,
                  fmt::format("'{}' cannot be a value of {}", print(value), variable.name));
}

}  // namespace tilefuzz::executor::sim
