#include "executor/sim/unfuse.h"

namespace tilefuzz::executor::sim {
namespace {

// One that clamps its result is never what a compiler makes of a product and a sum.
bool isPlainFusion(const ptx::Instruction& instruction) {
  return instruction.opcode == "fma" && instruction.operands.size() == 4 &&
         !instruction.has("sat") && !instruction.has("relu");
}

ptx::Type registerTypeOf(const ptx::Instruction& fused) {
  if (fused.has("f64")) return ptx::Type::B64;
  return fused.has("f16") || fused.has("bf16") ? ptx::Type::B16 : ptx::Type::B32;
}

void appendSplit(const ptx::Instruction& fused, std::vector<ptx::Statement>& body) {
  const ptx::Operand product{.name = "%unfused_product"};
  ptx::Instruction multiply = fused;
  multiply.opcode = "mul";
  multiply.operands = {product, fused.operands[1], fused.operands[2]};
  ptx::Instruction add = fused;
  add.opcode = "add";
  add.operands = {fused.operands[0], product, fused.operands[3]};
  body.insert(body.end(), {ptx::ScopeBegin{},
                           ptx::Variable{.type = registerTypeOf(fused), .name = product.name},
                           multiply, add, ptx::ScopeEnd{}});
}

}  // namespace

std::optional<ptx::Module> unfused(ptx::Module module) {
  bool changed = false;
  for (ptx::Item& item : module.items) {
    auto* function = std::get_if<ptx::Function>(&item);
    if (function == nullptr || !function->body) continue;
    std::vector<ptx::Statement> body;
    for (ptx::Statement& statement : *function->body) {
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      if (instruction != nullptr && isPlainFusion(*instruction)) {
        appendSplit(*instruction, body);
        changed = true;
      } else {
        body.push_back(std::move(statement));
      }
    }
    function->body = std::move(body);
  }
  if (!changed) return std::nullopt;
  return module;
}

}  // namespace tilefuzz::executor::sim
