// Makes each statement finish its shared accesses before a later one that could conflict.
//
//   top = 1.0; o = parent;   =>   top = 1.0; barrier; o = parent;
//
// Two accesses conflict if one writes and they reach the same buffer, through whatever views, or
// buffers that share storage. A branch or loop that is not uniform counts as one statement. The
// naive twin puts a barrier before every statement that touches shared memory.
#include <algorithm>
#include <array>
#include <set>

#include "compiler/lowering/accesses.h"
#include "compiler/lowering/lowering_passes.h"
#include "ir/build.h"
#include "ir/dataflow.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kIgnoresViews{"sync-ignores-views", "takes a view for a buffer of its own",
                              "a view of a shared buffer, an access under another name"};
constexpr Fault kIgnoresReuse{"sync-ignores-reuse",
                              "sees no conflict between two buffers that share storage",
                              "two shared buffers, lifetimes that do not meet"};
constexpr Fault kAtomicAsRead{"sync-atomic-as-read", "counts an atomic as a read",
                              "an atomic on shared memory, a read by another thread"};
constexpr Fault kBranchClears{
    "sync-trusts-skipped-barrier",
    "counts a barrier inside a branch with no else even where the block does not enter it",
    "a shared write, a uniform branch with a barrier, a read after it"};
constexpr std::array kFaults = {kIgnoresViews, kIgnoresReuse, kAtomicAsRead, kBranchClears};

// The buffers touched since the last barrier, each with whether it was written.
struct Pending {
  std::set<std::pair<Variable, bool>> uses;

  void join(const Pending& other) { uses.insert(other.uses.begin(), other.uses.end()); }
  bool operator==(const Pending&) const = default;
};

std::vector<Access> sharedAccessesOf(const Stmt& statement) {
  std::vector<Access> accesses = accessesOf(statement);
  std::erase_if(accesses, [](const Access& access) { return !access.place->type().isShared(); });
  return accesses;
}

class Inserter {
 public:
  Inserter(const Kernel& kernel, const Faults& faults)
      : places_(kernel), storage_(kernel), faults_(faults) {}

  Stmt operator()(const Stmt& statement, Pending& pending) const {
    if (isUniformControl(statement))
      return faults_.has(kBranchClears) ? trustingInside(statement, pending) : statement;
    const std::vector<Access> accesses = sharedAccessesOf(statement);
    const bool waits = std::ranges::any_of(accesses, [&](const Access& access) {
      return access.starts && conflicts(useOf(access), pending);
    });
    if (waits || statement.is(Op::Barrier)) pending.uses.clear();
    for (const Access& access : accesses)
      if (access.finishes) pending.uses.insert(useOf(access));
    return waits ? block({leaf(Op::Barrier), statement}) : block({statement});
  }

 private:
  using Use = std::pair<Variable, bool>;

  [[nodiscard]] Use useOf(const Access& access) const {
    return {faults_.has(kIgnoresViews) ? baseOf(*access.place) : places_.bufferOf(*access.place),
            access.writes && !(faults_.has(kAtomicAsRead) && isAtomic(access.node->op()))};
  }

  [[nodiscard]] bool conflicts(const Use& use, const Pending& pending) const {
    return std::ranges::any_of(pending.uses, [&](const Use& earlier) {
      return (use.second || earlier.second) &&
             (use.first == earlier.first ||
              (!faults_.has(kIgnoresReuse) && storage_.overlap(use.first, earlier.first)));
    });
  }

  // Goes on from the end of a branch's first side alone.
  Stmt trustingInside(const Stmt& control, Pending& pending) const {
    if (!control.is(Op::If) || control[2].size() > 0) return control;
    return control.withOperand(1, walkForward(control[1], pending, *this));
  }

  Places places_;
  Storage storage_;
  const Faults& faults_;
};

Kernel insertBarriers(const Kernel& kernel, const Faults& faults) {
  Pending pending;
  return kernel.withBody(walkForward(kernel.body, pending, Inserter(kernel, faults)));
}

Kernel insertBarriersNaively(const Kernel& kernel) {
  return rewrite(kernel, nullptr, [](const Node& node) -> std::optional<Node> {
    if (node.is(Op::Block) || isUniformControl(node)) return std::nullopt;
    return sharedAccessesOf(node).empty() ? node : block({leaf(Op::Barrier), node});
  });
}

}  // namespace

const Pass kInsertBarriers = {"insert-barriers", insertBarriers, insertBarriersNaively, kFaults};

}  // namespace tilefuzz::compiler
