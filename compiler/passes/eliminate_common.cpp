// Computes a repeated expression once, and names it.
//
//   o[i * 2] = a[i * 2];   =>   let common = i * 2; o[common] = a[common];
//
// An expression is available from a statement that surely evaluates it to the end of its block, or
// until something that it reads may be written. So nothing is speculated. A loop's writes count
// from its start. Atomics are never merged, nor are the loads of a statement that holds one.
#include <algorithm>
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/analysis/speculation.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kReuseAcrossBackEdge{
    "reuse-across-back-edge",
    "an expression from before a loop is reused in it until the first write",
    "repeated expression, loop, later write in the loop of what it reads"};
constexpr Fault kReuseLoadAcrossStore{
    "reuse-load-across-store", "only assignments to variables end the availability of a load",
    "repeated load, store to its buffer in between"};
constexpr Fault kMatchIgnoresLiteral{
    "match-ignores-literal",
    "two comparisons with literals are matched by op and first operand alone",
    "one value compared with two constants"};
constexpr std::array kFaults{kReuseAcrossBackEdge, kReuseLoadAcrossStore, kMatchIgnoresLiteral};

// Walks twice in the same way: first to learn which expressions recur, then to name those.
class Eliminator {
 public:
  Eliminator(const Kernel& kernel, const Faults& faults) : footprints_(kernel), faults_(faults) {}

  Stmt run(const Stmt& body) {
    walkBlock(body);
    if (std::ranges::find(recurs_, true) == recurs_.end()) return body;
    naming_ = true;
    next_ = 0;
    return walkBlock(body);
  }

 private:
  struct Available {
    Expr original;
    Expr value;  // What stands for it.
    VariableSet reads;
    size_t number;
  };

  // Where in a statement the walk is.
  struct Position {
    std::vector<Stmt>& before;
    bool sure;         // The statement always evaluates the node.
    bool mergesLoads;  // No atomic in the statement can come between.
  };

  void forget(const Stmt& writer) {
    if (available_.empty() || (faults_.has(kReuseLoadAcrossStore) && isAccess(writer))) return;
    const VariableSet written = footprints_.writes(writer);
    std::erase_if(available_,
                  [&](const Available& each) { return each.reads.intersects(written); });
  }

  Stmt walkBlock(const Stmt& block) {
    const std::vector<Available> outer = available_;
    std::vector<Stmt> statements;
    for (const Stmt& statement : block.operands()) {
      const Stmt result = walkStatement(statement, statements);
      statements.push_back(keepLevel(statement, result));
      forget(statement);
    }
    available_ = outer;
    return rebuilt(block, std::move(statements));
  }

  Stmt walkStatement(const Stmt& statement, std::vector<Stmt>& before) {
    std::vector<Node> operands = statement.operands();
    const bool mergesLoads = std::ranges::none_of(operands, [](const Node& operand) {
      return !operand.isStatement() && writesMemory(operand);
    });
    const bool repeats = statement.is(Op::While);
    if (repeats) forget(statement);
    for (size_t i = 0; i < operands.size(); ++i) {
      const Position position{before, !repeats, mergesLoads};
      if (!operands[i].isStatement()) {
        const bool isTarget = i == 0 && statement.info().rule == Rule::Assign;
        operands[i] = isTarget ? walkOperands(operands[i], position) : walk(operands[i], position);
        continue;
      }
      if (!faults_.has(kReuseAcrossBackEdge) && statement.is(Op::For)) forget(statement);
      if (!mergesLoads) forget(statement);
      operands[i] = walkBlock(operands[i]);
    }
    return rebuilt(statement, std::move(operands));
  }

  Node walkOperands(const Node& node, const Position& position) {
    std::vector<Node> operands = node.operands();
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = walk(node[i], {position.before, position.sure && isAlwaysEvaluated(node, i),
                                   position.mergesLoads});
    return rebuilt(node, std::move(operands));
  }

  [[nodiscard]] bool match(const Expr& a, const Expr& b) const {
    if (a.op() != b.op()) return false;
    return a == b || (faults_.has(kMatchIgnoresLiteral) && a.info().rule == Rule::Order &&
                      a[0] == b[0] && a[1].is(Op::Literal) && b[1].is(Op::Literal));
  }

  Node walk(const Node& node, const Position& position) {
    if (node.size() == 0) return node;
    if (!isWorthNaming(node) || (node.effects() != Effects::Pure && !position.mergesLoads))
      return walkOperands(node, position);
    for (const Available& each : available_) {
      if (!match(each.original, node)) continue;
      recurs_[each.number] = true;
      return each.value;
    }
    Expr value = walkOperands(node, position);
    if (!position.sure) return value;
    if (!naming_) recurs_.push_back(false);
    if (recurs_[next_]) value = ref(position.before.emplace_back(let("common", value)).variable());
    if (!naming_ || recurs_[next_])
      available_.push_back({node, value, footprints_.reads(node), next_});
    ++next_;
    return value;
  }

  Footprints footprints_;
  const Faults& faults_;
  std::vector<Available> available_;
  std::vector<bool> recurs_;  // For each first occurrence, in the order of the walk.
  size_t next_ = 0;
  bool naming_ = false;
};

Kernel eliminateCommon(const Kernel& kernel, const Faults& faults) {
  return kernel.withBody(Eliminator(kernel, faults).run(kernel.body));
}

}  // namespace

const Pass kEliminateCommon{"eliminate-common", eliminateCommon, nullptr, kFaults};

}  // namespace tilefuzz::compiler
