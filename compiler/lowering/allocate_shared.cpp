// Gives each shared buffer its bytes, and lets buffers that are never live together share them.
//
//   shared x: i32[128];   =>   shared x: i32[128] offset(0);
//
// A buffer lives from its first use to its last, and through every loop that uses it without
// declaring it. The sides of a uniform branch exclude each other. Those of any other branch run at
// the same time, so all of it counts as one statement. The naive twin shares nothing.
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kAcrossThreadBranch{
    "merge-across-thread-branch",
    "lets buffers on opposite sides of any branch share storage, even of one on the thread",
    "a branch on the thread, a shared buffer on each side"};
constexpr Fault kIgnoresBackEdge{
    "liveness-ignores-back-edge", "frees a buffer after its last use in a loop's body",
    "a loop, a shared buffer that lives across iterations, another after it"};
constexpr Fault kIgnoresViews{"liveness-ignores-views",
                              "does not count an access through a view as a use of its buffer",
                              "a view of a shared buffer, a second shared buffer"};
constexpr Fault kNeverEnds{"liveness-never-ends",
                           "keeps every buffer live to the end, so that none shares storage",
                           "two shared buffers that are not live together", FaultKind::Performance};
constexpr std::array kFaults = {kAcrossThreadBranch, kIgnoresBackEdge, kIgnoresViews, kNeverEnds};

int64_t alignedBytes(const Variable& buffer) {
  return (storageBytes(buffer.type()) + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
}

// Both ends are included.
struct Interval {
  int64_t first;
  int64_t last;

  [[nodiscard]] bool meets(const Interval& other) const {
    return first <= other.last && other.first <= last;
  }
};

// Numbers the statements, and finds those during which each buffer is live.
class Liveness {
 public:
  Liveness(const Kernel& kernel, const Faults& faults) : places_(kernel), faults_(faults) {
    walk(kernel.body);
    if (faults_.has(kNeverEnds))
      for (auto& [buffer, lifetime] : lifetimes_) lifetime.last = now_;
  }

  [[nodiscard]] const std::map<Variable, Interval>& lifetimes() const { return lifetimes_; }

 private:
  void walk(const Stmt& statement) {
    const int64_t start = ++now_;
    if (statement.is(Op::Shared)) declaredAt_[statement.variable()] = start;
    if (faults_.has(kAcrossThreadBranch) && statement.is(Op::If) &&
        !statement.hint(HintKind::Uniform)) {
      noteUses(statement[1]);
      ++now_;
      return noteUses(statement[2]);
    }
    if (!statement.is(Op::Block) && !statement.hint(HintKind::Uniform)) return noteUses(statement);
    for (const Node& operand : statement.operands())
      if (operand.isStatement()) walk(operand);
    if (faults_.has(kIgnoresBackEdge) || statement.is(Op::Block) || statement.is(Op::If)) return;
    for (auto& [buffer, lifetime] : lifetimes_)
      if (lifetime.last >= start && declaredAt_.at(buffer) < start)
        lifetime = {std::min(lifetime.first, start), now_};
  }

  void noteUses(const Stmt& statement) {
    visit(statement, [&](const Node& node) {
      if (!node.is(Op::Ref) || !node.type().isShared()) return;
      if (faults_.has(kIgnoresViews) && node.variable().role() == Role::View) return;
      lifetimes_.try_emplace(places_.bufferOf(node), now_, now_).first->second.last = now_;
    });
  }

  Places places_;
  const Faults& faults_;
  int64_t now_ = 0;
  std::map<Variable, int64_t> declaredAt_;
  std::map<Variable, Interval> lifetimes_;
};

// The largest buffer first, each at the lowest offset where it meets no buffer that lives with it.
std::map<Variable, int64_t> pack(const std::map<Variable, Interval>& lifetimes) {
  struct Placed {
    Interval bytes;
    Interval lifetime;
  };
  std::vector<std::pair<Variable, Interval>> buffers(lifetimes.begin(), lifetimes.end());
  std::ranges::sort(buffers, {},
                    [](const auto& b) { return std::pair(-alignedBytes(b.first), b.first); });
  std::multimap<int64_t, Placed> placed;
  std::map<Variable, int64_t> offsets;
  for (const auto& [buffer, lifetime] : buffers) {
    const int64_t size = alignedBytes(buffer);
    Interval bytes{0, size - 1};
    for (const auto& [offset, other] : placed)
      if (other.lifetime.meets(lifetime) && other.bytes.meets(bytes))
        bytes = {other.bytes.last + 1, other.bytes.last + size};
    placed.emplace(bytes.first, Placed{bytes, lifetime});
    offsets.emplace(buffer, bytes.first);
  }
  return offsets;
}

Kernel allocateShared(const Kernel& kernel, const Faults& faults) {
  const std::map<Variable, int64_t> offsets = pack(Liveness(kernel, faults).lifetimes());
  return rewrite(kernel, [&](const Node& node) {
    if (!node.is(Op::Shared)) return node;
    const auto found = offsets.find(node.variable());
    return found == offsets.end() ? Stmt() : node.withHint({HintKind::Offset, found->second});
  });
}

Kernel allocateSharedNaively(const Kernel& kernel) {
  int64_t end = 0;
  return rewrite(kernel, [&](const Node& node) {
    if (!node.is(Op::Shared)) return node;
    return node.withHint(
        {HintKind::Offset, std::exchange(end, end + alignedBytes(node.variable()))});
  });
}

}  // namespace

const Pass kAllocateShared = {"allocate-shared", allocateShared, allocateSharedNaively, kFaults};

}  // namespace tilefuzz::compiler
