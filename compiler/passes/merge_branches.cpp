// Makes fewer branches: of neighbours with one condition, of nested ones, and of ones that only
// choose the value of a variable.
//
//   if c { A; } if c { B; }           =>   if c { A; B; }
//   if c { if d { A; } }              =>   if c && d { A; }
//   if c { x = a; } else { x = b; }   =>   x = c ? a : b;
//
// Neighbours stay apart if the first may change the condition. They also do if threads may part at
// it and the two share memory, since only the boundary between them orders those accesses. The
// other two forms join statements, so none of their expressions may write memory or hold a tile.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/uniformity.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kMergeDivergentNeighbours{
    "merge-divergent-neighbours",
    "neighbours are merged under a condition that is not uniform, which loses the barrier between",
    "two branches on one thread condition, shared write in one, shared read in the other"};
constexpr Fault kMergeNestedKeepsElse{
    "merge-nested-keeps-else", "nested branches are joined although the outer one has an else",
    "branch with an else, inner branch alone on its first side"};
constexpr Fault kSelectDropsCombiner{"select-drops-combiner",
                                     "a branch around `x += a` is converted as if it held `x = a`",
                                     "branch that holds only a compound assignment to a variable"};
constexpr std::array kFaults{kMergeDivergentNeighbours, kMergeNestedKeepsElse,
                             kSelectDropsCombiner};

bool isPlain(const Expr& expr) { return !writesMemory(expr) && !expr.holdsTile(); }

bool assignsPlainScalar(const Stmt& side) {
  if (side.size() != 1 || side[0].info().rule != Rule::Assign) return false;
  return side[0][0].is(Op::Ref) && side[0][0].type().isScalar() && isPlain(side[0][1]);
}

class BranchMerger {
 public:
  BranchMerger(const Kernel& kernel, const Faults& faults)
      : footprints_(kernel), uniformity_(kernel), faults_(faults) {}

  [[nodiscard]] Node merge(const Node& node) const {
    if (!node.is(Op::Block)) return node;
    std::vector<Stmt> merged;
    for (const Stmt& statement : node.operands()) {
      if (merged.empty() || !canMerge(merged.back(), statement)) {
        merged.push_back(statement);
        continue;
      }
      Stmt& first = merged.back();
      first = ifElse(first[0], block({first[1], statement[1]}), block({first[2], statement[2]}));
    }
    for (Stmt& statement : merged)
      if (statement.is(Op::If) && isPlain(statement[0]))
        statement = asChoice(joinNested(statement));
    return rebuilt(node, std::move(merged));
  }

 private:
  [[nodiscard]] bool writesSharedOf(const Stmt& writer, const Stmt& user) const {
    const VariableSet written = footprints_.writes(writer);
    return contains(user, [&](const Node& node) {
      return isAccess(node) && node[0].type().isShared() &&
             written.contains(footprints_.rootOf(node[0]));
    });
  }

  [[nodiscard]] bool canMerge(const Stmt& first, const Stmt& second) const {
    if (!first.is(Op::If) || !second.is(Op::If) || first[0] != second[0]) return false;
    if (footprints_.reads(first[0]).intersects(footprints_.writes(first))) return false;
    return faults_.has(kMergeDivergentNeighbours) || uniformity_.isUniform(first[0]) ||
           (!writesSharedOf(first, second) && !writesSharedOf(second, first));
  }

  [[nodiscard]] Stmt joinNested(const Stmt& outer) const {
    if (outer[1].size() != 1 || !outer[1][0].is(Op::If)) return outer;
    const Stmt& inner = outer[1][0];
    if (inner[2].size() != 0 || !isPlain(inner[0])) return outer;
    const bool slips = faults_.has(kMergeNestedKeepsElse) &&
                       uniformity_.isUniform(inner[0]) >= uniformity_.isUniform(outer[0]);
    if (outer[2].size() != 0 && !slips) return outer;
    return ifElse(Expr(Op::LogicalAnd, {outer[0], inner[0]}), inner[1], outer[2]);
  }

  [[nodiscard]] Expr valueAfter(const Stmt& side, const Expr& variable) const {
    if (side.size() == 0) return variable;
    const Stmt& assignment = side[0];
    if (faults_.has(kSelectDropsCombiner) || assignment.is(Op::Assign)) return assignment[1];
    return {assignment.attributes().combiner, assignment.operands()};
  }

  [[nodiscard]] Stmt asChoice(const Stmt& branch) const {
    if (!assignsPlainScalar(branch[1])) return branch;
    const Expr& variable = branch[1][0][0];
    if (branch[2].size() != 0 && (!assignsPlainScalar(branch[2]) || branch[2][0][0] != variable))
      return branch;
    return assign(variable, Expr(Op::Ternary, {branch[0], valueAfter(branch[1], variable),
                                               valueAfter(branch[2], variable)}));
  }

  Footprints footprints_;
  Uniformity uniformity_;
  const Faults& faults_;
};

Kernel mergeBranches(const Kernel& kernel, const Faults& faults) {
  const BranchMerger merger(kernel, faults);
  return rewrite(kernel, [&](const Node& node) { return merger.merge(node); });
}

}  // namespace

const Pass kMergeBranches{"merge-branches", mergeBranches, nullptr, kFaults};

}  // namespace tilefuzz::compiler
