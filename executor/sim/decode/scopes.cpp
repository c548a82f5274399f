#include "executor/sim/decode/scopes.h"

#include <fmt/core.h>

#include <charconv>

#include "executor/sim/decode/refusal.h"

namespace tilefuzz::executor::sim {

void Scopes::define(std::string_view name, Symbol symbol, Location location) {
  if (!scopes_.back().symbols.emplace(name, std::move(symbol)).second)
    refuseMalformed(location, fmt::format("'{}' is defined twice", name));
}

void Scopes::declare(const ptx::Variable& variable) {
  if (variable.space == ptx::Space::Local || variable.space == ptx::Space::Param) {
    define(variable.name, allocate(variable, variable.byteAlignment()), variable.location);
    return;
  }
  Scope& scope = scopes_.back();
  (variable.registerCount ? scope.registerRuns : scope.declared)[variable.name] = &variable;
}

FrameVariable Scopes::allocate(const ptx::Variable& variable, int64_t alignment) {
  // Calls copy whole words.
  const FrameVariable result{alignUp(frameBytes, std::max<int64_t>(alignment, 4)),
                             variable.byteSize()};
  frameBytes = result.offset + result.bytes;
  if (frameBytes > kMaxStackBytes)
    refuseUnknown(variable.location, fmt::format("frames of over {} bytes", kMaxStackBytes));
  return result;
}

std::optional<Symbol> Scopes::find(std::string_view name) {
  for (size_t depth = scopes_.size(); depth > 0; --depth) {
    Scope& scope = scopes_[depth - 1];
    if (const auto found = scope.symbols.find(name); found != scope.symbols.end())
      return found->second;
    if (const ptx::Variable* variable = findDeclaration(scope, name))
      return scope.symbols[name] = place(*variable, name);
  }
  if (const std::optional<Operand> special = linker_.specialRegister(name))
    return Register{*special};
  if (const std::optional<StaticAddress> address = linker_.addressOf(name)) return *address;
  return findElement(name);
}

const ptx::Variable* Scopes::findDeclaration(const Scope& scope, std::string_view name) {
  // `%r12` may be of the run `%r` or of the run `%r1`.
  for (size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
    const auto run = scope.registerRuns.find(name.substr(0, split));
    int64_t index = 0;
    if (run != scope.registerRuns.end() &&
        std::from_chars(&name[split], std::to_address(name.end()), index).ec == std::errc() &&
        index < *run->second->registerCount)
      return run->second;
  }
  const auto found = scope.declared.find(name);
  return found == scope.declared.end() ? nullptr : found->second;
}

Symbol Scopes::place(const ptx::Variable& variable, std::string_view name) {
  if (variable.space != ptx::Space::Reg) return linker_.addressOf(variable);
  const int bits = bitWidth(variable.type);
  if (bits > 64 || !variable.extents.empty())
    refuseUnknown(variable.location, "registers of over 64 bits");
  const Register result{linker_.newRegister(name, bits), variable.vectorWidth};
  for (int i = 1; i < variable.vectorWidth; ++i) std::ignore = linker_.newRegister(name, bits);
  return result;
}

// `pair.x`
std::optional<Symbol> Scopes::findElement(std::string_view name) {
  if (name.size() < 3 || name.find('.') != name.size() - 2) return std::nullopt;
  const size_t letter = std::string_view("xyzwrgba").find(name.back());
  const std::optional<Symbol> whole = find(name.substr(0, name.size() - 2));
  const Register* vector = whole ? std::get_if<Register>(&*whole) : nullptr;
  const int index = static_cast<int>(letter % 4);
  if (!vector || letter == std::string_view::npos || index >= vector->vectorWidth)
    return std::nullopt;
  return Register{vector->element(index)};
}

}  // namespace tilefuzz::executor::sim
