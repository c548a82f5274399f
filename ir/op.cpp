#include "ir/op.h"

#include <array>
#include <cassert>
#include <utility>

namespace tilefuzz::ir {
namespace {

constexpr std::array kOps = {
#define SOURCE(name, spelling, syntax, rule, effects) \
  OpInfo{Op::name, #name, spelling, Syntax::syntax, Rule::rule, Effects::effects, false},
#define LOWERED(name, spelling, syntax, rule, effects) \
  OpInfo{Op::name, #name, spelling, Syntax::syntax, Rule::rule, Effects::effects, true},
#include "ir/ops.def"
};

}  // namespace

const OpInfo& infoOf(Op op) { return kOps[std::to_underlying(op)]; }

std::span<const OpInfo> allOps() { return kOps; }

std::optional<Op> findSourceOp(Syntax syntax, std::string_view spelling) {
  for (const OpInfo& info : kOps)
    if (!info.lowered && info.syntax == syntax && info.spelling == spelling) return info.op;
  return std::nullopt;
}

bool isElementwise(Op op) {
  const Rule rule = infoOf(op).rule;
  return rule >= Rule::Numeric1 && rule <= Rule::Select && !isLazy(op);
}

bool isLazy(Op op) { return op == Op::Ternary || infoOf(op).rule == Rule::Logical; }

bool isCombiner(Op op) {
  const OpInfo& info = infoOf(op);
  return info.syntax == Syntax::Infix && info.rule >= Rule::Numeric2 && info.rule <= Rule::Shift;
}

int precedenceOf(Op op) {
  assert(infoOf(op).syntax == Syntax::Infix);
  switch (op) {
    case Op::LogicalOr: return 1;
    case Op::LogicalAnd: return 2;
    case Op::Or: return 3;
    case Op::Xor: return 4;
    case Op::And: return 5;
    case Op::Eq:
    case Op::Ne: return 6;
    case Op::Shl:
    case Op::Shr: return 8;
    case Op::Add:
    case Op::Sub: return 9;
    default: return infoOf(op).rule == Rule::Order ? 7 : 10;
  }
}

}  // namespace tilefuzz::ir
