// Replaces a cheap `let` by its expression at each use, which shortens live ranges.
//
//   let j = i + 1; a[j] = b[j];   =>   a[i + 1] = b[i + 1];
//
// An expression that writes stays bound, or it would run once for each use. So does one that reads
// a variable or a buffer which may be written before the last use. Of tiles, only elementwise ones
// that load nothing are cheap; a scalar taken from a tile would make its users tile statements.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kReplayEffectfulLet{
    "replay-effectful-let", "an atomic counts as cheap, so it runs again at each use of its result",
    "atomic, result used twice"};
constexpr Fault kInlineIntoWritingLoop{
    "inline-into-writing-loop",
    "the last user of a `let` is taken to read before it writes, even if it is a loop or a branch",
    "let, loop or branch, write of what the let read"};
constexpr Fault kInlineLoadPastStore{
    "inline-load-past-store", "a load moves past a statement that stores without naming the `let`",
    "let of a load, store to its buffer, later use"};
constexpr std::array kFaults{kReplayEffectfulLet, kInlineIntoWritingLoop, kInlineLoadPastStore};

constexpr int kMaxCheapSize = 8;

bool isCostlyOnTiles(const Node& node) {
  return node.size() != 0 && !isElementwise(node.op()) && !node.is(Op::Index);
}

class Inliner {
 public:
  Inliner(const Kernel& kernel, const Faults& faults) : footprints_(kernel), faults_(faults) {}

  Node inlineIn(const Node& node) {
    return rewrite(node, nullptr, [&](const Node& part) -> std::optional<Node> {
      if (part.is(Op::Block)) return inlineInBlock(part);
      const auto found = part.is(Op::Ref) ? values_.find(part.variable()) : values_.end();
      return found == values_.end() ? std::nullopt : std::optional(found->second);
    });
  }

 private:
  struct Sibling {
    Stmt statement;
    VariableSet reads;
    VariableSet writes;
  };

  Stmt inlineInBlock(const Stmt& block) {
    std::vector<Sibling> siblings;
    std::vector<Stmt> kept;
    for (size_t i = 0; i < block.size(); ++i) {
      const Stmt statement = inlineIn(block[i]);
      if (statement.is(Op::Let) && isCheap(statement[0])) {
        if (siblings.empty())
          for (const Stmt& each : block.operands())
            siblings.push_back({each, footprints_.reads(each), footprints_.writes(each)});
        if (keepsValue(statement, std::span(siblings).subspan(i + 1))) {
          values_.emplace(statement.variable(), statement[0]);
          continue;
        }
      }
      kept.push_back(statement);
    }
    return rebuilt(block, std::move(kept));
  }

  [[nodiscard]] bool isCheap(const Expr& value) const {
    if (sizeOf(value) > kMaxCheapSize) return false;
    if (value.holdsTile()) return value.type().isTile() && !contains(value, isCostlyOnTiles);
    return faults_.has(kReplayEffectfulLet) || !writesMemory(value);
  }

  // Whether the expression gives the same at each use as where it is bound.
  [[nodiscard]] bool keepsValue(const Stmt& let, std::span<const Sibling> later) const {
    const auto usesLet = [&](const Sibling& each) { return each.reads.contains(let.variable()); };
    while (!later.empty() && !usesLet(later.back())) later = later.first(later.size() - 1);
    if (!later.empty() && readsBeforeWriting(later.back().statement))
      later = later.first(later.size() - 1);
    const VariableSet sources = footprints_.reads(let[0]);
    return std::ranges::none_of(later, [&](const Sibling& each) {
      if (faults_.has(kInlineLoadPastStore) && isAccess(each.statement) && !usesLet(each))
        return false;
      return sources.intersects(each.writes);
    });
  }

  // A store does not qualify: it would lose its order with other threads' loads.
  [[nodiscard]] bool readsBeforeWriting(const Stmt& user) const {
    if (isControl(user)) return faults_.has(kInlineIntoWritingLoop);
    return !writesMemory(user) && !user.holdsTile();
  }

  Footprints footprints_;
  const Faults& faults_;
  std::unordered_map<Variable, Expr> values_;
};

Kernel inlineLets(const Kernel& kernel, const Faults& faults) {
  return withSimplifiedBody(kernel, Inliner(kernel, faults).inlineIn(kernel.body));
}

}  // namespace

const Pass kInlineLets{"inline-lets", inlineLets, nullptr, kFaults};

}  // namespace tilefuzz::compiler
