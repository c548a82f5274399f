#include "prover/prune.h"

#include <algorithm>
#include <ranges>

namespace tilefuzz::prover {
namespace {

using Live = std::set<Term>;

// Leaving out a barrier can only lose a proof, and no compiler trusts one that may be skipped.
bool isIdle(const Block& block) {
  bool idle = true;
  visit(block, [&](const Statement& inner) {
    idle = idle && (inner.as<Barrier>() || inner.as<Branch>());
  });
  return idle;
}

class Pruner {
 public:
  explicit Pruner(const Model& model) : model_(model) {
    visit(model.body, [&](const Statement& statement) {
      const auto* access = statement.as<Access>();
      if (access == nullptr || !access->isPipelined()) return;
      pipelined_.insert(access->place.buffers.begin(), access->place.buffers.end());
      if (access->signal)
        pipelined_.insert(access->signal->buffers.begin(), access->signal->buffers.end());
    });
  }

  // `live` holds the variables that matter after the block, and then those that do before it.
  Block prune(const Block& block, Live& live) {
    Block kept;
    for (const Statement& statement : std::views::reverse(block)) {
      const auto pruneAction = [&](const auto& action) { return this->keep(action, live); };
      if (Kept action = std::visit(pruneAction, statement.action))
        kept.push_back({std::move(*action), statement.site});
    }
    std::ranges::reverse(kept);
    return kept;
  }

 private:
  using Kept = std::optional<Statement::Action>;

  void use(Term term, Live& live) const { model_.terms.addVariables(term, live); }

  [[nodiscard]] bool matters(const std::vector<int>& buffers) const {
    for (const int buffer : buffers)
      for (const int other : pipelined_)
        if (model_.buffers[buffer].meets(model_.buffers[other])) return true;
    return false;
  }

  Kept keep(Assign assign, Live& live) const {
    std::erase_if(assign.values, [&](const auto& pair) { return live.erase(pair.first) == 0; });
    for (const auto& [variable, value] : assign.values) use(value, live);
    return assign.values.empty() ? Kept() : assign;
  }

  static Kept keep(const Choose& choose, Live& live) {
    return live.erase(choose.variable) == 0 ? Kept() : choose;
  }

  Kept keep(const Assume& assume, Live& live) const {
    const Live used = model_.terms.variablesOf(assume.condition);
    if (std::ranges::none_of(used, [&](Term term) { return live.contains(term); })) return {};
    live.insert(used.begin(), used.end());
    return assume;
  }

  Kept keep(const Require& require, Live& live) const {
    use(require.condition, live);
    return require.condition == kTrue ? Kept() : require;
  }

  Kept keep(const Branch& branch, Live& live) {
    Live inThen = live;
    Live inOtherwise = live;
    Branch kept{branch.condition, prune(branch.then, inThen), prune(branch.otherwise, inOtherwise)};
    if ((kept.then.empty() && isIdle(kept.otherwise)) ||
        (kept.otherwise.empty() && isIdle(kept.then)))
      return {};
    live = std::move(inThen);
    live.merge(inOtherwise);
    use(branch.condition, live);
    return kept;
  }

  Kept keep(const Loop& loop, Live& live) {
    // Starting from what an earlier visit found keeps the work for nested loops polynomial.
    Live& atHead = heads_[&loop];
    while (true) {
      Live inside = atHead;
      Loop kept{.condition = loop.condition, .body = prune(loop.body, inside), .range = loop.range};
      inside.insert(live.begin(), live.end());
      if (needed_.contains(&loop)) use(loop.condition, inside);
      kept.head = prune(loop.head, inside);
      const size_t known = atHead.size();
      atHead.merge(inside);
      const bool idle = isIdle(kept.head) && isIdle(kept.body);
      if ((!idle && needed_.insert(&loop).second) || atHead.size() != known) continue;
      if (idle) return {};
      kept.live = live = atHead;
      return kept;
    }
  }

  Kept keep(const Access& access, Live& live) const {
    if (!matters(access.place.buffers)) return {};
    use(access.place.start, live);
    use(access.place.knownByte.value_or(kZero), live);
    use(access.wanted, live);
    if (access.signal) use(access.signal->start, live);
    return access;
  }

  Kept keep(const Wait& wait, Live& live) const {
    for (const Term token : wait.tokens) use(token, live);
    if (!wait.tokens.empty()) live.insert(model_.groups[std::to_underlying(wait.queue)]);
    return wait;
  }

  Kept keep(const UseResult& result, Live& live) const {
    use(result.token, live);
    live.insert(model_.groups[std::to_underlying(Queue::Products)]);
    return result;
  }

  Kept keep(const Signal& signal, Live& live) const {
    use(signal.place.start, live);
    use(signal.parity, live);
    return signal;
  }

  Kept keep(const Reuse& reuse, Live& /*live*/) const {
    return matters(reuse.buffers) ? reuse : Kept();
  }

  Kept keep(const Claim& claim, Live& live) const {
    use(claim.place.start, live);
    return claim;
  }

  template <class Action>
  static Kept keep(const Action& action, Live& /*live*/) {
    return action;
  }

  const Model& model_;
  std::set<int> pipelined_;
  std::map<const Loop*, Live> heads_;
  std::set<const Loop*> needed_;
};

}  // namespace

void prune(Model& model) {
  Live live;
  model.body = Pruner(model).prune(model.body, live);
  std::erase_if(model.inputs, [&](const Input& input) { return !live.contains(input.variable); });
}

}  // namespace tilefuzz::prover
