// Turns `?:`, `&&` and `||` into the cheapest code that is safe: a select, else predicated loads,
// else a branch. No lazy op is left.
//
//   c ? x * 2 : y   =>   select(c, x * 2, y)
//   c ? a[i] : y    =>   load(a[i], c, y)
//   c ? x / y : 0   =>   var chosen = 0; if c { chosen = x / y; } else { chosen = 0; }
//
// A select evaluates both arms, so neither may trap, and a load in one is masked by the condition.
// It ignores the arm that it does not choose even if that is poison, which `&` would not. An arm
// with a tile or with much work keeps its branch.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/speculation.h"
#include "compiler/analysis/splitter.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;
using Arm = Splitter::Arm;
using Choice = Splitter::Choice;

constexpr Fault kEagerTernary{"eager-ternary",
                              "a ternary evaluates both arms, so a guarded load always runs",
                              "ternary, load out of bounds in the arm not taken"};
constexpr Fault kPredicateReplacesMask{
    "predicate-replaces-mask", "a masked load in an arm gets the condition in place of its mask",
    "ternary, masked or guarded load inside it"};
constexpr Fault kPredicateElseByThen{
    "predicate-else-by-then", "loads inside the second arm are predicated on the condition itself",
    "ternary, computation on a load in its second arm"};
constexpr Fault kBranchEveryTernary{"branch-every-ternary", "every ternary becomes a branch",
                                    "ternary", FaultKind::Performance};
constexpr std::array kFaults{kEagerTernary, kPredicateReplacesMask, kPredicateElseByThen,
                             kBranchEveryTernary};

constexpr int kMaxSpeculatedSize = 64;

bool isLoad(const Node& node) { return node.is(Op::Load) || node.is(Op::MaskedLoad); }

bool needsBranch(const Arm& arm) {
  const auto isObstacle = [](const Node& node) {
    if (node.isStatement()) return !node.is(Op::Let) && !node.is(Op::Block);
    return node.holdsTile() || (mayTrap(node) && !isLoad(node));
  };
  return contains(arm.before, isObstacle) || contains(arm.value, isObstacle) ||
         sizeOf(arm.before) + sizeOf(arm.value) > kMaxSpeculatedSize;
}

bool loads(const Arm& arm) { return (arm.before.effects() | arm.value.effects()) != Effects::Pure; }

class Lowering {
 public:
  Lowering(Splitter& splitter, const Faults& faults) : splitter_(splitter), faults_(faults) {}

  Expr lower(const Choice& choice) {
    const auto& [condition, then, otherwise] = choice;
    if (faults_.has(kBranchEveryTernary) || needsBranch(then) || needsBranch(otherwise))
      return splitter_.branch(choice);
    const bool masks = !faults_.has(kEagerTernary) && (loads(then) || loads(otherwise));
    if (!masks) return {Op::Select, {condition, speculate(then), speculate(otherwise)}};

    const Expr taken = isAtom(condition) ? condition : splitter_.bind("taken", condition);
    const Expr skipped(Op::Not, {taken});
    if (then.value.is(Op::Load))
      return loadOr(predicated(then, taken), predicated(otherwise, skipped), taken);
    if (otherwise.value.is(Op::Load))
      return loadOr(predicated(otherwise, skipped), predicated(then, taken), skipped);
    const Expr& second = faults_.has(kPredicateElseByThen) ? taken : skipped;
    return {Op::Select,
            {taken, speculate(predicated(then, taken)), speculate(predicated(otherwise, second))}};
  }

 private:
  Expr speculate(const Arm& arm) {
    if (arm.before.size() != 0) splitter_.emit(arm.before);
    return arm.value;
  }

  // A masked load chooses by itself, and needs no select.
  Expr loadOr(const Arm& load, const Arm& other, const Expr& mask) {
    return {Op::MaskedLoad, {speculate(load)[0], mask, speculate(other)}};
  }

  [[nodiscard]] Arm predicated(const Arm& arm, const Expr& predicate) const {
    const After mask = [&](const Node& node) {
      if (node.is(Op::Load)) return Expr(Op::MaskedLoad, {node[0], predicate, zeroOf(node.type())});
      if (!node.is(Op::MaskedLoad)) return node;
      if (faults_.has(kPredicateReplacesMask)) return node.withOperand(1, predicate);
      return node.withOperand(1, Expr(Op::Select, {predicate, node[1], boolean(false)}));
    };
    return {rewrite(arm.before, mask), rewrite(arm.value, mask)};
  }

  Splitter& splitter_;
  const Faults& faults_;
};

Kernel lowerEach(const Kernel& kernel, const std::function<Expr(const Choice&, Splitter&)>& lower) {
  return kernel.withBody(
      Splitter::run(kernel.body, [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
        if (!isLazy(node.op())) return std::nullopt;
        return lower(splitter.splitChoice(node), splitter);
      }));
}

Kernel lowerTernaries(const Kernel& kernel, const Faults& faults) {
  return lowerEach(kernel, [&](const Choice& choice, Splitter& splitter) {
    return Lowering(splitter, faults).lower(choice);
  });
}

Kernel branchForEach(const Kernel& kernel) {
  return lowerEach(
      kernel, [](const Choice& choice, Splitter& splitter) { return splitter.branch(choice); });
}

}  // namespace

const Pass kLowerTernaries{"lower-ternaries", lowerTernaries, branchForEach, kFaults};

}  // namespace tilefuzz::compiler
