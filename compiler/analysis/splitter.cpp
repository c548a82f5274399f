#include "compiler/analysis/splitter.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/editing.h"
#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

bool commute(Effects a, Effects b) {
  return a == Effects::Pure || b == Effects::Pure || (a | b) == Effects::Read;
}

Effects effectsOnGlobals(const Node& root) {
  Effects effects = Effects::Pure;
  visit(root, [&](const Node& node) {
    if (node.size() != 0 && node[0].type().isGlobal() &&
        node[0].type().access != launch::Access::In)
      effects = effects | node.info().effects;
  });
  return effects;
}

// Within one tile statement an element is read before it is written. Between two, only a barrier
// orders global memory, as they may give the element to different threads.
bool needsBarrier(const Stmt& original, const Splitter::Arm& parts) {
  return original.holdsTile() && !isControl(original) &&
         !commute(effectsOnGlobals(parts.before), effectsOnGlobals(parts.value));
}

}  // namespace

Stmt Splitter::run(const Stmt& block, Expand expand) {
  return Splitter(std::move(expand)).splitBlock(block);
}

Node Splitter::splitOperands(const Node& node) {
  if (node.size() == 0) return node;
  std::vector<Node> operands;
  Effects earlier = Effects::Pure;
  for (const Node& operand : node.operands()) {
    Arm arm = operand.is(Op::Block) ? Arm{{}, splitBlock(operand)} : isolate(operand);
    if (!commute(earlier, arm.before.effects()))
      for (Node& done : operands) done = pin(done);
    if (node.is(Op::Update) && isAccess(node) && operands.size() == 1 && writesMemory(arm.before))
      return splitUpdate(node, pin(operands[0]), arm);
    if (arm.before.size() != 0) emit(arm.before);
    earlier = earlier | arm.value.effects();
    operands.push_back(std::move(arm.value));
  }
  return rebuilt(node, std::move(operands));
}

Splitter::Choice Splitter::splitChoice(const Expr& lazy) {
  const Expr condition = split(lazy[0]);
  if (lazy.is(Op::LogicalAnd)) return {condition, isolate(lazy[1]), {{}, boolean(false)}};
  if (lazy.is(Op::LogicalOr)) return {condition, {{}, boolean(true)}, isolate(lazy[1])};
  return {condition, isolate(lazy[1]), isolate(lazy[2])};
}

Expr Splitter::bind(std::string name, const Expr& value) {
  emit(let(std::move(name), value));
  return ref(emitted_.back().variable());
}

Expr Splitter::branch(const Choice& choice) {
  const Type& type = choice.then.value.type();
  emit(var("chosen", type, zeroOf(type)));
  const Expr chosen = ref(emitted_.back().variable());
  const auto side = [&](const Arm& arm) { return block({arm.before, assign(chosen, arm.value)}); };
  emit(ifElse(choice.condition, side(choice.then), side(choice.otherwise)));
  return chosen;
}

Node Splitter::pin(const Node& node) {
  if (node.effects() == Effects::Pure) return node;
  if (!node.is(Op::Index) && !node.is(Op::Slice)) return bind("early", node);
  std::vector<Node> operands = node.operands();
  for (Node& operand : operands) operand = pin(operand);
  return node.withOperands(std::move(operands));
}

Node Splitter::split(const Node& node) {
  if (std::optional<Node> expanded = expand_(node, *this)) return *expanded;
  if (node.is(Op::While)) return splitWhile(node);
  return isLazy(node.op()) ? splitLazy(node) : splitOperands(node);
}

Expr Splitter::splitLazy(const Expr& lazy) {
  const Choice choice = splitChoice(lazy);
  if (choice.needsStatements()) return branch(choice);
  std::vector<Node> operands = {choice.condition};
  if (!lazy.is(Op::LogicalOr)) operands.push_back(choice.then.value);
  if (!lazy.is(Op::LogicalAnd)) operands.push_back(choice.otherwise.value);
  return rebuilt(lazy, std::move(operands));
}

// `+=` reads its target before it evaluates its value, which here writes memory.
Stmt Splitter::splitUpdate(const Stmt& update, const Expr& place, const Arm& value) {
  const Expr old = bind("old", read(place));
  emit(value.before);
  return assign(place, Expr(update.attributes().combiner, {old, value.value}));
}

Stmt Splitter::splitWhile(const Stmt& loop) {
  const Arm condition = isolate(loop[0]);
  const Stmt body = splitBlock(loop[1]);
  if (condition.before.size() == 0) return rebuilt(loop, {condition.value, body});
  emit(condition.before);
  emit(var("again", condition.value.type(), condition.value));
  const Expr again = ref(emitted_.back().variable());
  const Stmt retest = freshCopy(block({condition.before, assign(again, condition.value)}));
  return loop.withOperands({again, block({body, retest})});
}

Stmt Splitter::splitBlock(const Stmt& block) {
  std::vector<Stmt> statements;
  for (const Stmt& statement : block.operands()) {
    const Arm parts = isolate(statement);
    if (parts.before.size() != 0) {
      statements.push_back(parts.before);
      if (needsBarrier(statement, parts)) statements.push_back(leaf(Op::Barrier));
    }
    statements.push_back(keepLevel(statement, parts.value));
  }
  return rebuilt(block, std::move(statements));
}

Splitter::Arm Splitter::isolate(const Node& node) {
  std::vector<Stmt> outer = std::exchange(emitted_, {});
  Node value = split(node);
  std::vector<Stmt> before = std::exchange(emitted_, std::move(outer));
  return {before.empty() ? Stmt() : block(std::move(before)), std::move(value)};
}

}  // namespace tilefuzz::compiler
