#include "executor/sim/decode/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "executor/sim/decode/refusal.h"
#include "executor/sim/decode/scopes.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "ptx/printer.h"

namespace tilefuzz::executor::sim {
namespace {

using Kind = ptx::Operand::Kind;

// Each has a bit in a mask of those that were taken.
constexpr size_t kMaxParts = 64;

// Triton puts braces round scalars.
bool isBracedScalar(const ptx::Operand& operand) {
  return operand.kind == Kind::Vector && operand.elements.size() == 1;
}

bool isOtherSpecialRegister(std::string_view name) {
  constexpr std::array kPrefixes = {"%cluster", "%ncluster", "%is_explicit", "%envreg",
                                    "%pm",      "%total_",   "%aggr_",       "%reserved_",
                                    "%current", "%tid",      "%ntid",        "%ctaid",
                                    "%nctaid",  "%clock",    "%globaltimer"};
  return std::ranges::any_of(kPrefixes, [&](const char* p) { return name.starts_with(p); });
}

template <class Wanted>
std::optional<Wanted> findAs(Scopes& scopes, const ptx::Operand& name) {
  std::optional<Symbol> symbol = name.kind == Kind::Name ? scopes.find(name.name) : std::nullopt;
  Wanted* wanted = symbol ? std::get_if<Wanted>(&*symbol) : nullptr;
  return wanted ? std::optional(std::move(*wanted)) : std::nullopt;
}

}  // namespace

Decoder::Decoder(const ptx::Instruction& instruction, Linker& linker, Scopes& scopes,
                 size_t routine)
    : instruction_(instruction), linker_(linker), scopes_(scopes), routine_(routine) {}

void Decoder::run() {
  const DecodeFunction decodeOpcode = findInstruction(instruction_.opcode);
  if (!decodeOpcode || std::max(instruction_.modifiers.size(), operandCount()) > kMaxParts)
    unsupported();
  if (const std::optional<ptx::Operand>& guard = instruction_.guard) {
    const std::optional<Register> found = findAs<Register>(scopes_, *guard);
    if (!found) unknownName(*guard);
    guard_ = checked(found->first, *guard, 1);
  }
  decodeOpcode(*this);
  if (takenModifiers_ != lowBits(static_cast<int>(instruction_.modifiers.size()))) unsupported();
  if (takenOperands_ != lowBits(static_cast<int>(operandCount())))
    malformed(fmt::format("{} has too many operands", instruction_.mnemonic()));
  for (const auto& [into, from, isSigned] : extensions_) extend(*this, into, from, isSigned);
}

Program& Decoder::program() const { return linker_.program(); }

void Decoder::unsupported() const { refuseUnknown(instruction_.location, instruction_.mnemonic()); }

void Decoder::malformed(std::string message) const {
  refuseMalformed(instruction_.location, std::move(message));
}

bool Decoder::accept(std::string_view modifier) {
  for (size_t i = 0; i < instruction_.modifiers.size(); ++i) {
    if ((takenModifiers_ >> i & 1) != 0 || instruction_.modifiers[i] != modifier) continue;
    takenModifiers_ |= uint64_t{1} << i;
    return true;
  }
  return false;
}

void Decoder::expect(std::string_view modifier) {
  if (!accept(modifier)) unsupported();
}

std::optional<int> Decoder::acceptOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string& modifier : instruction_.modifiers) {
    const auto* const choice = std::ranges::find(choices, modifier);
    if (choice != choices.end() && accept(*choice)) return choice - choices.begin();
  }
  return std::nullopt;
}

int Decoder::expectOneOf(std::initializer_list<std::string_view> choices) {
  const std::optional<int> choice = acceptOneOf(choices);
  if (!choice) unsupported();
  return *choice;
}

std::optional<Type> Decoder::peekType() const {
  for (size_t i = 0; i < instruction_.modifiers.size(); ++i) {
    if ((takenModifiers_ >> i & 1) != 0) continue;
    if (const std::optional<Type> found = ptx::parseType(instruction_.modifiers[i])) return found;
  }
  return std::nullopt;
}

Type Decoder::type(TypeSet allowed) {
  const std::optional<Type> found = peekType();
  if (!found || !allowed.contains(*found)) unsupported();
  expect(nameOf(*found));
  return *found;
}

Space Decoder::space() {
  using enum Space;
  constexpr std::array kSpaces = {Global, Shared, Shared, Local, Const, Param, Param, Param};
  const std::optional<int> choice = acceptOneOf({"global", "shared", "shared::cta", "local",
                                                 "const", "param", "param::entry", "param::func"});
  return choice ? kSpaces[*choice] : Generic;
}

const ptx::Operand& Decoder::operand(size_t index) {
  if (index >= operandCount())
    malformed(fmt::format("{} has too few operands", instruction_.mnemonic()));
  takenOperands_ |= uint64_t{1} << index;
  return instruction_.operands[index];
}

void Decoder::unknownName(const ptx::Operand& name) const {
  if (name.kind == Kind::Element || (name.kind == Kind::Name && isOtherSpecialRegister(name.name)))
    refuseUnknown(instruction_.location, print(name));
  if (name.kind == Kind::Name && !scopes_.find(name.name))
    malformed(fmt::format("'{}' is not declared", name.name));
  malformed(fmt::format("'{}' cannot stand here in {}", print(name), instruction_.mnemonic()));
}

Operand Decoder::checked(Operand found, const ptx::Operand& name, int bits) const {
  if (found.bits < bits || (found.bits == 1) != (bits == 1) || (name.negated && bits != 1)) {
    malformed(fmt::format("{} has {} bit{}, but {} needs {} here", name.name, found.bits,
                          found.bits == 1 ? "" : "s", instruction_.mnemonic(), bits));
  }
  return found;
}

Operand Decoder::source(const ptx::Operand& from, Type type) {
  const ptx::Operand& scalar = isBracedScalar(from) ? from.elements.front() : from;
  const int bits = bitWidth(type);
  if (scalar.kind == Kind::Name) return named(scalar, bits);
  const std::optional<uint64_t> literal = literalBits(scalar, type);
  if (!literal) unknownName(scalar);
  return constant(*literal, bits);
}

Operand Decoder::stage(size_t index, Type type) {
  const Operand staged = temporary(bitWidth(type));
  const Slot next = nextTemporary_;
  copy(*this, staged, source(index, type));
  nextTemporary_ = next;
  return staged;
}

Operand Decoder::named(const ptx::Operand& name, int bits) {
  const std::optional<Symbol> symbol = scopes_.find(name.name);
  if (!symbol || std::holds_alternative<Labels>(*symbol)) unknownName(name);
  if (const auto* fixed = std::get_if<StaticAddress>(&*symbol))
    return constant(fixed->address + name.value, bits);
  if (const auto* local = std::get_if<FrameVariable>(&*symbol))
    return offsetBy(*this, kFrame, local->offset + name.value, bits);
  const Operand value{checked(std::get<Register>(*symbol).first, name, bits).slot, bits};
  if (name.negated) return negation(*this, value);
  return name.value == 0 ? value : offsetBy(*this, value, name.value, bits);
}

Operand Decoder::result(const ptx::Operand& into, Type type) {
  const ptx::Operand& scalar = isBracedScalar(into) ? into.elements.front() : into;
  if (scalar.kind == Kind::Name && scalar.name == "_") return {kDiscard, bitWidth(type)};
  const std::optional<Register> found = findAs<Register>(scopes_, scalar);
  if (!found || scalar.negated || scalar.value != 0) unknownName(scalar);
  return written(checked(found->first, scalar, bitWidth(type)), type);
}

Operand Decoder::written(Operand found, Type type) {
  // Later steps of this instruction still need the guard as it was.
  if (guard_.bits != 0 && found.slot == guard_.slot) {
    const Operand saved = temporary(1);
    copy(*this, saved, std::exchange(guard_, {}));
    guard_ = saved;
  }
  const Operand narrow{found.slot, bitWidth(type)};
  if (found.bits > narrow.bits) extensions_.push_back({found, narrow, isSigned(type)});
  return narrow;
}

std::pair<Operand, std::optional<Operand>> Decoder::resultAndPredicate(Type type) {
  const ptx::Operand& into = operand(0);
  if (into.kind != Kind::Pair) return {result(into, type), std::nullopt};
  return {result(into.elements[0], type), result(into.elements[1], Type::Pred)};
}

Wiring Decoder::wiring(Type resultType, std::initializer_list<Type> inputTypes) {
  Wiring wires{.result = result(0, resultType)};
  for (size_t i = 0; const Type type : inputTypes) {
    wires.inputs[i] = source(i + 1, type);
    ++i;
  }
  return wires;
}

size_t Decoder::vectorWidth(size_t index) {
  const ptx::Operand& vector = operand(index);
  if (vector.kind == Kind::Vector) return vector.elements.size();
  const std::optional<Register> found = findAs<Register>(scopes_, vector);
  return found ? found->vectorWidth : 1;
}

template <class One>
std::vector<Operand> Decoder::elements(size_t index, Type type, size_t count, One one) {
  const ptx::Operand& vector = operand(index);
  if (vectorWidth(index) != count) {
    malformed(fmt::format("{} needs {} value{} in place of '{}'", instruction_.mnemonic(), count,
                          count == 1 ? "" : "s", print(vector)));
  }
  if (count == 1) return {one(vector)};
  std::vector<Operand> parts;
  parts.reserve(count);
  for (const ptx::Operand& element : vector.elements) parts.push_back(one(element));
  if (const std::optional<Register> whole = findAs<Register>(scopes_, vector)) {
    if (whole->first.bits != bitWidth(type)) unsupported();
    for (int i = 0; i < whole->vectorWidth; ++i) parts.push_back(whole->element(i));
  }
  return parts;
}

std::vector<Operand> Decoder::sources(size_t index, Type type, size_t count) {
  return elements(index, type, count, [&](const ptx::Operand& from) { return source(from, type); });
}

std::vector<Operand> Decoder::results(size_t index, Type type, size_t count) {
  return elements(index, type, count, [&](const ptx::Operand& into) { return result(into, type); });
}

Address Decoder::address(size_t index, Space space) {
  const ptx::Operand& brackets = operand(index);
  if (brackets.kind != Kind::Address || brackets.elements.size() != 1) unknownName(brackets);
  const ptx::Operand& base = brackets.elements.front();
  if (base.kind == Kind::Integer) return {space, constant(0), base.value};
  if (const std::optional<Register> pointer = findAs<Register>(scopes_, base))
    return {space, checked(pointer->first, base, 32), base.value};
  int64_t bytes = 0;
  const std::optional<Address> local = frameVariable(base, bytes);
  if (local && (space == Space::Local || space == Space::Param || space == Space::Generic))
    return *local;
  const std::optional<StaticAddress> fixed = findAs<StaticAddress>(scopes_, base);
  if (!fixed || (space != fixed->space && space != Space::Generic)) unknownName(base);
  return {fixed->space, constant(fixed->address, 64), base.value};
}

std::vector<uint32_t> Decoder::labels(size_t index) {
  std::optional<Labels> found = findAs<Labels>(scopes_, operand(index));
  if (!found) unknownName(operand(index));
  return std::move(found->labels);
}

std::optional<int> Decoder::registerBits(const ptx::Operand& name) const {
  const std::optional<Register> found = findAs<Register>(scopes_, name);
  return found ? std::optional(found->first.bits) : std::nullopt;
}

std::optional<Address> Decoder::frameVariable(const ptx::Operand& name, int64_t& bytes) const {
  const std::optional<FrameVariable> found = findAs<FrameVariable>(scopes_, name);
  if (!found) return std::nullopt;
  bytes = found->bytes;
  return Address{Space::Local, kFrame, found->offset + name.value};
}

Operand Decoder::constant(uint64_t value, int bits) { return linker_.constant(value, bits); }

Operand Decoder::temporary(int bits) {
  const Operand result{nextTemporary_, bits};
  nextTemporary_ += result.isWide() ? 2 : 1;
  if (nextTemporary_ > kFirstRegister) unsupported();
  return result;
}

Step& Decoder::emit(std::unique_ptr<const Operation> operation, int cost) {
  return program().steps.emplace_back(
      Step{.operation = std::move(operation),
           .guard = guard_,
           .guardNegated = guard_.bits != 0 && instruction_.guard->negated,
           .cost = static_cast<uint16_t>(cost),
           .instruction = &instruction_});
}

}  // namespace tilefuzz::executor::sim
