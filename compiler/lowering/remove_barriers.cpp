// Removes the barriers that order nothing, whether the program or insert-barriers put them there.
//
//   s[thread] = 1; barrier; o[thread] = s[thread];   =>   s[thread] = 1; o[thread] = s[thread];
//
// A barrier stays if, on some path, it is the last one between two accesses that may conflict, in
// shared or global memory. Accesses do not conflict if their cells are apart, or if each cell is
// touched by one and the same thread in both.
#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>

#include "compiler/lowering/accesses.h"
#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "ir/build.h"
#include "ir/dataflow.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kIgnoresGlobal{"barrier-ignores-global",
                               "removes a barrier that orders only global memory",
                               "a barrier, global cells passed between threads"};
constexpr Fault kIgnoresOverwrite{"barrier-ignores-overwrite",
                                  "sees no conflict in a write after a read",
                                  "a shared buffer that is read and then refilled"};
constexpr Fault kIgnoresLayout{
    "barrier-ignores-layout",
    "takes two tile accesses to one place to be by the same threads, whatever their layouts",
    "a shared tile, a load in another layout than the store"};
constexpr std::array kFaults = {kIgnoresGlobal, kIgnoresOverwrite, kIgnoresLayout};

// Each access that no kept barrier has ordered yet, with the last barrier since, or null.
struct Unordered {
  std::set<std::pair<Access, const void*>> accesses;

  void join(const Unordered& other) {
    accesses.insert(other.accesses.begin(), other.accesses.end());
  }
  bool operator==(const Unordered&) const = default;
};

// The first and last coordinate on an axis, where both are constants.
std::optional<std::pair<Integer, Integer>> rangeOn(const Cells::Axis& axis, const Shape& shape) {
  const std::optional<Integer> first = axis.offset.integer();
  if (!first || axis.gather) return std::nullopt;
  return std::pair(*first, *first + (axis.placeAxis < 0 ? 0 : shape[axis.placeAxis] - 1));
}

bool isThreadPlusConstant(const Expr& offset) {
  return offset.is(Op::Thread) || ((offset.is(Op::Add) || offset.is(Op::Sub)) &&
                                   offset[0].is(Op::Thread) && offset[1].integer());
}

class Analysis {
 public:
  Analysis(const Kernel& kernel, const Faults& faults)
      : threads_(kernel.threads), places_(kernel), storage_(kernel), faults_(faults) {}

  [[nodiscard]] bool keeps(const Stmt& barrier) const { return kept_.contains(barrier.identity()); }

  Stmt operator()(const Stmt& statement, Unordered& state) {
    if (isUniformControl(statement)) return statement;
    if (statement.is(Op::Barrier)) {
      Unordered after;
      if (!keeps(statement))
        for (const auto& entry : state.accesses)
          after.accesses.emplace(entry.first, statement.identity());
      state = std::move(after);
      return statement;
    }
    // One under a condition that may differ is beyond this analysis.
    visit(statement, [&](const Node& node) {
      if (node.is(Op::Barrier)) kept_.insert(node.identity());
    });
    const std::vector<Access> accesses = accessesOf(statement);
    // No entry is skipped for what an earlier one showed, or coverage would depend on their order.
    for (const auto& [earlier, barrier] : state.accesses)
      if (barrier != nullptr &&
          std::ranges::any_of(accesses, [&](const Access& a) { return conflict(earlier, a); }))
        kept_.insert(barrier);
    std::erase_if(state.accesses, [&](const auto& entry) { return kept_.contains(entry.second); });
    for (const Access& access : accesses)
      if (access.finishes) state.accesses.emplace(access, nullptr);
    return {};
  }

 private:
  [[nodiscard]] bool conflict(const Access& earlier, const Access& later) const {
    if (!later.starts || (!earlier.writes && (faults_.has(kIgnoresOverwrite) || !later.writes)))
      return false;
    if (faults_.has(kIgnoresGlobal) && later.place->type().isGlobal()) return false;
    const Variable& a = places_.bufferOf(*earlier.place);
    const Variable& b = places_.bufferOf(*later.place);
    if (a != b) return storage_.overlap(a, b);
    return !apart(*earlier.place, *later.place) && !bySameThreads(earlier, later);
  }

  [[nodiscard]] bool apart(const Expr& a, const Expr& b) const {
    const Cells first = places_.cellsOf(a);
    const Cells second = places_.cellsOf(b);
    for (size_t axis = 0; axis < first.axes.size(); ++axis) {
      const auto one = rangeOn(first.axes[axis], a.shape());
      const auto other = rangeOn(second.axes[axis], b.shape());
      if (one && other && (one->second < other->first || other->second < one->first)) return true;
    }
    return false;
  }

  [[nodiscard]] bool bySameThreads(const Access& a, const Access& b) const {
    if (!a.starts || !b.finishes || a.node->is(Op::AsyncCopy) || b.node->is(Op::AsyncCopy))
      return false;
    const Cells first = places_.cellsOf(*a.place);
    const Cells second = places_.cellsOf(*b.place);
    if (a.place->shape().empty() && b.place->shape().empty()) {
      for (size_t axis = 0; axis < first.axes.size(); ++axis)
        if (isThreadPlusConstant(first.axes[axis].offset) &&
            first.axes[axis].offset == second.axes[axis].offset)
          return true;
      return false;
    }
    const auto isFixed = [&](const Cells::Axis& axis) {
      return rangeOn(axis, a.place->shape()).has_value();
    };
    if (*a.place != *b.place || !std::ranges::all_of(first.axes, isFixed)) return false;
    // `ldmatrix` reads for the whole warp, and threads with copies read what another wrote.
    if (a.node->hint(HintKind::Matrix) || b.node->hint(HintKind::Matrix)) return false;
    const Layout& layout = a.node->attributes().layout;
    return copyMask(layout, threads_) == 0 &&
           (faults_.has(kIgnoresLayout) || layout == b.node->attributes().layout);
  }

  int threads_;
  Places places_;
  Storage storage_;
  const Faults& faults_;
  std::unordered_set<const void*> kept_;
};

Kernel removeBarriers(const Kernel& kernel, const Faults& faults) {
  if (!contains(kernel.body, [](const Node& node) { return node.is(Op::Barrier); })) return kernel;
  Analysis analysis(kernel, faults);
  Unordered state;
  walkForward(kernel.body, state, analysis);
  return rewrite(kernel, [&](const Node& node) {
    return node.is(Op::Barrier) && !analysis.keeps(node) ? Stmt() : node;
  });
}

}  // namespace

const Pass kRemoveBarriers = {.name = "remove-barriers", .run = removeBarriers, .faults = kFaults};

}  // namespace tilefuzz::compiler
