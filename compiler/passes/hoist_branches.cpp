// Moves an invariant branch out of its loop, and what both sides of a branch start with out of it.
//
//   for i in 0..n { A; if c { B; } }   =>   if c { for i in 0..n { A; B; } }
//                                           else { for i in 0..n { A; } }
//   if c { A; B; } else { A; C; }      =>   A; if c { B; } else { C; }
//
// The condition of the first is now evaluated even if the loop is empty, so it must always be
// defined. It must be uniform too, if anything in the loop depends on that. A common head may not
// write what the condition reads. Large bodies and `stages` loops are not copied.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/speculation.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/uniformity.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kUnswitchOnAssigned{
    "unswitch-on-assigned",
    "a condition counts as invariant if the loop declares none of its names",
    "loop, branch on a variable, assignment to it in the loop"};
constexpr Fault kHoistHeadByTarget{"hoist-head-by-target",
                                   "two heads count as the same if they assign the same target",
                                   "branch with an else, both sides start by assigning one target"};
constexpr std::array kFaults{kUnswitchOnAssigned, kHoistHeadByTarget};

constexpr int kMaxCopyCost = 200;

class BranchHoister {
 public:
  BranchHoister(const Kernel& kernel, const Faults& faults)
      : footprints_(kernel), uniformity_(kernel), faults_(faults) {}

  // A loop that has been copied is not entered again, so growth does not multiply.
  Node hoist(const Node& root) {
    return rewrite(
        root, [&](const Node& node) { return node.is(Op::If) ? hoistHeads(node) : node; },
        [&](const Node& node) { return node.is(Op::For) ? unswitch(node) : std::nullopt; });
  }

 private:
  // Tiles and barriers do, and so do the order of shared accesses and a variable that is uniform.
  [[nodiscard]] bool needsUniformConditions(const Stmt& loop) const {
    const VariableSet locals = declaredIn(loop);
    return contains(loop, [&](const Node& node) {
      if (node.holdsTile() || node.is(Op::Barrier) || node.is(Op::Shared) || node.type().isShared())
        return true;
      const bool assignsVariable = node.info().rule == Rule::Assign && !isAccess(node);
      return assignsVariable && !locals.contains(node[0].variable()) &&
             uniformity_.isUniform(node[0]);
    });
  }

  [[nodiscard]] std::optional<Stmt> unswitch(const Stmt& loop) const {
    const Stmt& body = loop[3];
    if (loop.hint(HintKind::Stages) || copyCost(loop) > kMaxCopyCost) return std::nullopt;
    const VariableSet written =
        faults_.has(kUnswitchOnAssigned) ? declaredIn(loop) : footprints_.writes(loop);
    for (size_t i = 0; i < body.size(); ++i) {
      if (!body[i].is(Op::If)) continue;
      const Expr& condition = body[i][0];
      if (!isAlwaysDefined(condition) || footprints_.reads(condition).intersects(written) ||
          (!uniformity_.isUniform(condition) && needsUniformConditions(loop)))
        continue;
      const auto taking = [&](const Stmt& side) {
        return freshCopy(loop.withOperand(3, body.withOperand(i, side)));
      };
      return ifElse(condition, taking(body[i][1]), taking(body[i][2]));
    }
    return std::nullopt;
  }

  [[nodiscard]] bool areSame(const Stmt& a, const Stmt& b) const {
    if (faults_.has(kHoistHeadByTarget) && a.is(Op::Assign) && b.is(Op::Assign))
      return a[0] == b[0];
    return a == b || (a.is(Op::Let) && b.is(Op::Let) && a[0] == b[0]);
  }

  [[nodiscard]] Stmt hoistHeads(const Stmt& branch) const {
    if (branch[1].size() == 0 || branch[2].size() == 0 || writesMemory(branch[0])) return branch;
    const Stmt& head = branch[1][0];
    const Stmt& twin = branch[2][0];
    if (!areSame(head, twin) || footprints_.reads(branch[0]).intersects(footprints_.writes(head)))
      return branch;
    Stmt otherwise = branch[2].withOperand(0, Stmt());
    if (head.is(Op::Let))
      otherwise = substitute(otherwise, {{twin.variable(), ref(head.variable())}});
    return block(
        {head, hoistHeads(ifElse(branch[0], branch[1].withOperand(0, Stmt()), otherwise))});
  }

  Footprints footprints_;
  Uniformity uniformity_;
  const Faults& faults_;
};

Kernel hoistBranches(const Kernel& kernel, const Faults& faults) {
  return kernel.withBody(BranchHoister(kernel, faults).hoist(kernel.body));
}

}  // namespace

const Pass kHoistBranches{"hoist-branches", hoistBranches, nullptr, kFaults};

}  // namespace tilefuzz::compiler
