#include "ptx/module.h"

#include <algorithm>

namespace tilefuzz::ptx {
namespace {

int64_t elementBytes(const Variable& variable) {
  return (bitWidth(variable.type) + 7) / 8 * variable.vectorWidth;
}

}  // namespace

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::string Instruction::mnemonic() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers) text.append(".").append(modifier);
  return text;
}

int64_t Variable::byteSize() const {
  int64_t bytes = elementBytes(*this);
  for (const int64_t extent : extents) bytes *= extent;
  return bytes;
}

int64_t Variable::byteAlignment() const { return alignment > 0 ? alignment : elementBytes(*this); }

const Attribute* Function::findAttribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::vector<const Function*> Module::entries() const {
  std::vector<const Function*> result;
  for (const Item& item : items) {
    const auto* function = std::get_if<Function>(&item);
    if (function && function->isEntry && function->body) result.push_back(function);
  }
  return result;
}

const Function* Module::findDefinition(std::string_view name) const {
  for (const Item& item : items) {
    const auto* function = std::get_if<Function>(&item);
    if (function && function->body && function->name == name) return function;
  }
  return nullptr;
}

}  // namespace tilefuzz::ptx
