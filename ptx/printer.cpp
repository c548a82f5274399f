#include "ptx/printer.h"

#include <fmt/format.h>

#include <utility>

namespace tilefuzz::ptx {
namespace {

template <class Node>
std::string joined(const std::vector<Node>& nodes, std::string_view separator = ", ") {
  std::string text;
  for (const Node& node : nodes) {
    if (&node != nodes.data()) text += separator;
    text += print(node);
  }
  return text;
}

// PTX writes a negative offset as `+-4`.
std::string offset(int64_t bytes) { return bytes == 0 ? "" : fmt::format("+{}", bytes); }

std::string linkagePrefix(const std::string& linkage) {
  return linkage.empty() ? "" : fmt::format(".{} ", linkage);
}

std::string alignmentSuffix(int64_t bytes) {
  return bytes == 0 ? "" : fmt::format(" .align {}", bytes);
}

// Prints a statement or an item, without its line end.
struct NodePrinter {
  std::string operator()(const Instruction& node) const { return "\t" + print(node) + ";"; }
  std::string operator()(const Variable& node) const { return print(node) + ";"; }
  std::string operator()(const Label& node) const { return node.name + ":"; }
  std::string operator()(const Directive& node) const { return "." + node.name + node.text; }
  std::string operator()(ScopeBegin) const { return "\t{"; }
  std::string operator()(ScopeEnd) const { return "\t}"; }

  std::string operator()(const BranchTargets& node) const {
    return fmt::format("{}: .branchtargets {};", node.name, fmt::join(node.labels, ", "));
  }

  std::string operator()(const Function& node) const {
    std::string text = "\n" + linkagePrefix(node.linkage) + (node.isEntry ? ".entry " : ".func ");
    if (!node.results.empty()) text += fmt::format("({}) ", joined(node.results));
    text += fmt::format("{}({})", node.name, joined(node.parameters, ",\n\t"));
    for (const Attribute& attribute : node.attributes)
      text += fmt::format("\n.{} {}", attribute.name, fmt::join(attribute.values, ", "));
    for (const Directive& pragma : node.pragmas) text += "\n" + (*this)(pragma);
    if (!node.body) return text + ";";
    text += "\n{\n";
    for (const Statement& statement : *node.body) text += std::visit(*this, statement) + "\n";
    return text + "}";
  }
};

}  // namespace

std::string print(const Operand& operand) {
  using enum Operand::Kind;
  const auto bits = static_cast<uint64_t>(operand.value);
  switch (operand.kind) {
    case Name: return (operand.negated ? "!" : "") + operand.name + offset(operand.value);
    case Integer: return std::to_string(operand.value);
    case Float32: return fmt::format("0f{:08X}", bits);
    case Float64: return fmt::format("0d{:016X}", bits);
    case Address: return "[" + joined(operand.elements) + "]";
    case Vector: return "{" + joined(operand.elements) + "}";
    case List: return "(" + joined(operand.elements) + ")";
    case Pair: return joined(operand.elements, "|");
    case Element: return operand.name + "[" + joined(operand.elements) + "]";
    case Generic: return "generic(" + operand.name + ")" + offset(operand.value);
    case Masked: return fmt::format("0x{:X}({})", bits, joined(operand.elements));
  }
  std::unreachable();
}

std::string print(const Instruction& instruction) {
  std::string text = instruction.guard ? "@" + print(*instruction.guard) + " " : "";
  text += instruction.mnemonic();
  if (!instruction.operands.empty()) text += " " + joined(instruction.operands);
  return text;
}

std::string print(const Variable& variable) {
  std::string text = fmt::format("{}.{}", linkagePrefix(variable.linkage), nameOf(variable.space));
  if (variable.managed) text += " .attribute(.managed)";
  text += alignmentSuffix(variable.alignment);
  if (variable.vectorWidth > 1) text += fmt::format(" .v{}", variable.vectorWidth);
  text += fmt::format(" .{}", nameOf(variable.type));
  if (variable.pointee) {
    text += " .ptr";
    if (variable.pointee->space) text += fmt::format(" .{}", nameOf(*variable.pointee->space));
    text += alignmentSuffix(variable.pointee->alignment);
  }
  text += " " + variable.name;
  if (variable.registerCount) text += fmt::format("<{}>", *variable.registerCount);
  for (const int64_t extent : variable.extents)
    text += extent == 0 ? "[]" : fmt::format("[{}]", extent);
  if (variable.initializer) text += " = " + print(*variable.initializer);
  return text;
}

std::string print(const Module& module) {
  std::string text = fmt::format(".version {}\n.target {}\n.address_size {}\n", module.version,
                                 fmt::join(module.targets, ", "), module.addressBits);
  for (const Item& item : module.items) text += std::visit(NodePrinter(), item) + "\n";
  return text;
}

}  // namespace tilefuzz::ptx
