#include "prover/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tilefuzz::prover {
namespace {

constexpr size_t kCopies = std::to_underlying(Queue::Copies);
constexpr size_t kProducts = std::to_underlying(Queue::Products);
constexpr size_t kPhases = kQueueCount;
constexpr size_t kClaims = kQueueCount + 1;
constexpr int64_t kMostDepth = 64;

// A variable that no operation can set stays the constant false.
struct Slot {
  int buffer;
  int64_t start;
  int64_t end;
  std::string name;
  // For each queue: the open group first, and then the committed ones by age.
  std::array<std::vector<Term>, kQueueCount> rows;
  std::map<size_t, Term> copiesBySignal;  // By the mbarrier's position among the slots.
  Term landed = kFalse;                   // A copy has finished, with no barrier since.
  Term touched = kFalse;                  // Likewise for a plain access.
  Term unclaimed = kFalse;

  // Of an mbarrier: the phase that no wait has seen complete yet, and what it still needs.
  Term ready = kFalse;
  Term parity = kFalse;
  Term count = kZero;
  Term arrivals = kZero;
  Term bytes = kZero;
};

class Keeper {
 public:
  explicit Keeper(Model& model) : model_(model), terms_(model.terms), accounts_(kClaims + 1) {
    for (int number = 0; number < std::ssize(model.buffers); ++number) {
      const Buffer& buffer = model.buffers[number];
      for (int64_t at = 0; at < buffer.bytes; at += buffer.slotBytes)
        slots_.push_back({number, buffer.start + at, buffer.start + at + buffer.slotBytes,
                          fmt::format("{}[{}]", buffer.name, at / buffer.slotBytes)});
    }
    measureQueues();
    visit(model.body, [&](const Statement& statement) {
      if (const auto* access = statement.as<Access>()) declareFor(*access);
      if (const auto* signal = statement.as<Signal>()) declarePhases(signal->place);
    });
  }

  Ledger keep() { return {translate(model_.body), std::move(accounts_)}; }

 private:
  // A token is as old as the groups that are in flight, which is at most one for each slot.
  void measureQueues() {
    std::set<const Slot*> filled;
    for (size_t queue = 0; queue < kQueueCount; ++queue)
      accounts_[queue].queue = static_cast<Queue>(queue);
    visit(model_.body, [&](const Statement& statement) {
      if (const auto* access = statement.as<Access>(); access && access->queue == Queue::Copies)
        for (const Slot* slot : slotsOf(access->place)) filled.insert(slot);
    });
    visit(model_.body, [&](const Statement& statement) {
      const auto* wait = statement.as<Wait>();
      if (wait == nullptr) return;
      int64_t& depth = accounts_[std::to_underlying(wait->queue)].depth;
      depth = std::max({depth, wait->count, wait->tokens.empty() ? 0 : std::ssize(filled)});
      depth = std::min(depth, kMostDepth);
    });
    // A result may be used while later products are in flight.
    ++accounts_[kProducts].depth;
  }

  std::vector<Slot*> slotsOf(const Place& place) {
    std::vector<Slot*> found;
    for (Slot& slot : slots_)
      if (std::ranges::count(place.buffers, slot.buffer) > 0) found.push_back(&slot);
    return found;
  }

  void declare(Term& variable, size_t account, const Slot& slot, std::string_view what) {
    if (!terms_.constant(variable)) return;
    variable = terms_.variable(fmt::format("{} {}", slot.name, what), terms_[variable].isBool);
    accounts_[account].variables.push_back(variable);
  }

  void declarePhases(const Place& place) {
    for (Slot* slot : slotsOf(place)) {
      declare(slot->ready, kPhases, *slot, "ready");
      declare(slot->parity, kPhases, *slot, "parity");
      declare(slot->count, kPhases, *slot, "count");
      declare(slot->arrivals, kPhases, *slot, "arrivals");
      declare(slot->bytes, kPhases, *slot, "bytes");
    }
  }

  void declareFor(const Access& access) {
    if (access.signal) declarePhases(*access.signal);
    for (Slot* slot : slotsOf(access.place)) {
      if (access.queue) {
        const size_t queue = std::to_underlying(*access.queue);
        std::vector<Term>& row = slot->rows[queue];
        row.resize(accounts_[queue].depth + 2, kFalse);
        for (size_t at = 0; at < row.size(); ++at)
          declare(row[at], queue, *slot, at == 0 ? "open" : fmt::format("aged {}", at - 1));
      }
      if (access.signal)
        for (const Slot* signal : slotsOf(*access.signal))
          declare(slot->copiesBySignal[signal - slots_.data()], kPhases, *slot,
                  "signals " + signal->name);
      if (!model_.hasBarriers) continue;
      declare(access.fills ? slot->landed : slot->touched, kCopies, *slot,
              access.fills ? "landed" : "touched");
      if (access.fills) declare(slot->unclaimed, kClaims, *slot, "unclaimed");
    }
  }

  Term covers(const Place& place, const Slot& slot) {
    const bool near = std::ranges::any_of(place.buffers, [&](int buffer) {
      return model_.buffers[buffer].meets({.start = slot.start, .bytes = slot.end - slot.start});
    });
    if (!near) return kFalse;
    return terms_.all({terms_.less(place.start, terms_.number(slot.end)),
                       terms_.less(terms_.number(slot.start - place.bytes), place.start)});
  }

  Term isSignalled(const Slot& signal) {
    std::vector<Term> copies;
    for (const Slot& slot : slots_)
      if (const auto copy = slot.copiesBySignal.find(&signal - slots_.data());
          copy != slot.copiesBySignal.end())
        copies.push_back(copy->second);
    return terms_.any(copies);
  }

  // Whether an operation of one of the queues from `first` to `last`, or a TMA load, is in flight.
  Term isBusy(const Slot& slot, Queue first, Queue last) {
    std::vector<Term> flights;
    for (size_t queue = std::to_underlying(first); queue <= std::to_underlying(last); ++queue)
      flights.insert(flights.end(), slot.rows[queue].begin(), slot.rows[queue].end());
    for (const auto& [signal, copy] : slot.copiesBySignal) flights.push_back(copy);
    return terms_.any(flights);
  }

  void forbid(Term state) { forbidden_.push_back(state); }

  void change(size_t account, Term variable, Term condition, Term value) {
    const Term next = terms_.choice(condition, value, variable);
    if (terms_.constant(variable) || next == variable) return;
    changes_.values.emplace_back(variable, next);
    std::vector<Term>& conditions = accounts_[account].conditions;
    for (const Term outer : conditions_)
      if (std::ranges::count(conditions, outer) == 0) conditions.push_back(outer);
  }

  void enter(const Access& access) {
    for (const Slot& slot : slots_) {
      const Term busy = isBusy(slot, Queue::Copies, access.writes ? Queue::Stores : Queue::Copies);
      forbid(terms_.all({covers(access.place, slot),
                         terms_.any({busy, slot.landed, access.fills ? slot.touched : kFalse})}));
    }
    if (access.fills) accounts_[kClaims].conditions.push_back(access.wanted);
    for (const Slot* slot : slotsOf(access.place)) {
      const Term here = covers(access.place, *slot);
      if (access.queue) {
        const size_t queue = std::to_underlying(*access.queue);
        change(queue, slot->rows[queue].front(), here, kTrue);
      } else if (access.signal) {
        for (const Slot* signal : slotsOf(*access.signal))
          change(kPhases, slot->copiesBySignal.at(signal - slots_.data()),
                 terms_.all({here, covers(*access.signal, *signal)}), kTrue);
      } else {
        change(kCopies, access.fills ? slot->landed : slot->touched, here, kTrue);
      }
      if (!access.fills) continue;
      forbid(terms_.all({here, slot->unclaimed}));
      change(kClaims, slot->unclaimed, here, access.wanted);
    }
    if (!access.signal) return;
    for (const Slot* signal : slotsOf(*access.signal)) {
      const Term here = covers(*access.signal, *signal);
      const Term bytes = terms_.add(signal->bytes, terms_.number(-access.signalledBytes));
      forbid(terms_.all(
          {here, terms_.any({terms_.no(signal->ready), isOverrun(signal->arrivals, bytes)})}));
      change(kPhases, signal->bytes, here, bytes);
    }
  }

  // The phase could complete before all its copies have.
  Term isOverrun(Term arrivals, Term bytes) {
    return terms_.all({terms_.less(arrivals, kOne), terms_.less(bytes, kZero)});
  }

  void enter(const Commit& commit) {
    const size_t queue = std::to_underlying(commit.queue);
    for (const Slot& slot : slots_) {
      const std::vector<Term>& row = slot.rows[queue];
      for (size_t at = 0; at < row.size(); ++at)
        change(
            queue, row[at], kTrue,
            terms_.any({at == 0 ? kFalse : row[at - 1], at + 1 == row.size() ? row[at] : kFalse}));
    }
  }

  // Whether the token's group is at most this old.
  Term isWithin(Term token, size_t queue, int64_t age) {
    return terms_.atMost(model_.groups[queue], terms_.add(token, terms_.number(age)));
  }

  void enter(const Wait& wait) {
    const size_t queue = std::to_underlying(wait.queue);
    for (const Slot& slot : slots_) {
      std::vector<Term> landing;
      for (int64_t age = wait.count; age < std::ssize(slot.rows[queue]) - 1; ++age) {
        std::vector<Term> named = {wait.tokens.empty() ? kTrue : kFalse};
        for (const Term token : wait.tokens)
          named.insert(named.end(), {terms_.equal(token, kZero), isWithin(token, queue, age)});
        change(queue, slot.rows[queue][age + 1], terms_.any(named), kFalse);
        landing.push_back(slot.rows[queue][age + 1]);
      }
      change(kCopies, slot.landed, terms_.any(landing), kTrue);
    }
  }

  // Groups finish in order, so a result is unfinished if any group that is as old is.
  void enter(const UseResult& result) {
    for (const Slot& slot : slots_) {
      const std::vector<Term>& row = slot.rows[kProducts];
      for (size_t at = 1; at < row.size(); ++at)
        forbid(
            terms_.all({row[at], terms_.no(terms_.equal(result.token, kZero)),
                        at + 1 == row.size() ? kTrue : isWithin(result.token, kProducts, at - 1)}));
    }
  }

  void enter(const Barrier& /*barrier*/) {
    for (const Slot& slot : slots_)
      for (const Term variable : {slot.landed, slot.touched})
        change(kCopies, variable, kTrue, kFalse);
  }

  void enter(const Signal& signal) {
    for (const Slot* slot : slotsOf(signal.place)) {
      const Term here = covers(signal.place, *slot);
      const auto set = [&](Term variable, Term value) { change(kPhases, variable, here, value); };
      const Term count = terms_.number(signal.count);
      if (signal.kind == Signal::Kind::Init || signal.kind == Signal::Kind::Invalidate) {
        forbid(terms_.all({here, isSignalled(*slot)}));
        set(slot->ready, signal.kind == Signal::Kind::Init ? kTrue : kFalse);
        set(slot->parity, kFalse);
        set(slot->count, count);
        set(slot->arrivals, count);
        set(slot->bytes, kZero);
        continue;
      }
      const Term arrivals = terms_.sub(slot->arrivals, count);
      const Term bytes = terms_.add(slot->bytes, terms_.number(signal.bytes));
      const Term complete = terms_.all({terms_.equal(arrivals, kZero), terms_.equal(bytes, kZero)});
      Term broken = terms_.any({terms_.less(arrivals, kZero), isOverrun(arrivals, bytes)});
      Term turns = terms_.all({complete, terms_.no(isSignalled(*slot))});
      if (signal.kind == Signal::Kind::Wait) {
        turns = terms_.equal(terms_.asBool(signal.parity), slot->parity);
        broken = terms_.no(terms_.equal(turns, complete));
        for (const Slot& target : slots_)
          if (const auto copy = target.copiesBySignal.find(slot - slots_.data());
              copy != target.copiesBySignal.end())
            change(kPhases, copy->second, terms_.all({here, turns}), kFalse);
      }
      forbid(terms_.all({here, terms_.any({terms_.no(slot->ready), broken})}));
      set(slot->parity, terms_.choice(turns, terms_.no(slot->parity), slot->parity));
      set(slot->arrivals, terms_.choice(turns, slot->count, arrivals));
      set(slot->bytes, bytes);
    }
  }

  void enter(const Reuse& reuse) {
    for (const Slot* slot : slotsOf({reuse.buffers})) {
      forbid(isBusy(*slot, reuse.isExit ? Queue::Products : Queue::Copies, Queue::Stores));
      forbid(isSignalled(*slot));
    }
  }

  void enter(const Claim& claim) {
    for (const Slot* slot : slotsOf(claim.place))
      change(kClaims, slot->unclaimed, covers(claim.place, *slot), kFalse);
  }

  void enter(const Drained& drained) {
    for (const Slot* slot : slotsOf({{drained.buffer}})) forbid(slot->unclaimed);
  }

  // The `Reuse` statements that follow say what matters of it.
  static void enter(const Free& /*free*/) {}

  Block translate(const Block& block) {
    Block result;
    for (const Statement& statement : block) {
      const auto add = [&](Statement::Action action) {
        result.push_back({std::move(action), statement.site});
      };
      std::visit(Cases{[&](const Branch& branch) {
                         conditions_.push_back(branch.condition);
                         add(Branch{branch.condition, translate(branch.then),
                                    translate(branch.otherwise)});
                         conditions_.pop_back();
                       },
                       [&](const Loop& loop) {
                         add(Loop{translate(loop.head), loop.condition, translate(loop.body),
                                  loop.range, loop.live});
                       },
                       [&](const Assign& action) { add(action); },
                       [&](const Choose& action) { add(action); },
                       [&](const Assume& action) { add(action); },
                       [&](const Require& action) { add(action); },
                       [&](const auto& operation) {
                         this->enter(operation);
                         const Term safe = terms_.no(terms_.any(std::exchange(forbidden_, {})));
                         if (safe != kTrue) add(Require{safe});
                         if (!changes_.values.empty()) add(std::exchange(changes_, {}));
                       }},
                 statement.action);
    }
    return result;
  }

  const Model& model_;
  Terms& terms_;
  std::vector<Account> accounts_;
  std::vector<Slot> slots_;
  std::vector<Term> conditions_;
  // Of the operation that is being entered. Both are in terms of the state before it.
  std::vector<Term> forbidden_;
  Assign changes_;
};

}  // namespace

Ledger keepLedger(Model& model) { return Keeper(model).keep(); }

}  // namespace tilefuzz::prover
