#include "prover/machine.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilefuzz::prover {
namespace {

constexpr const char* kGuessed = "a value that is not modelled may rule it out";

const char* nameOf(const Access& access) {
  if (access.queue == Queue::Products) return "the product";
  if (access.queue == Queue::Stores) return "the store";
  if (access.isPipelined()) return "the copy";
  return access.writes ? "the write" : "the read";
}

std::string placed(std::string_view what, const Site& site) {
  return site.line > 0 ? fmt::format("{} of line {}", what, site.line) : std::string(what);
}

}  // namespace

std::optional<Machine::Report> Machine::examine(const Trial& trial, int64_t mostTrips) {
  state_ = {};
  witnessLoop_.reset();
  if (run(model().body, trial, mostTrips) == Ending::Impossible) return std::nullopt;
  if (std::optional<Witness>& witness = state_.report.witness) {
    if (witnessLoop_ && !state_.loops.empty())
      witness->trips = state_.loops[std::min(*witnessLoop_, state_.loops.size() - 1)];
    witness->isFaint = witness->isFaint || (witness->trips && witness->trips->count == 0);
    for (size_t position = 0; position < trial.inputs.size(); ++position) {
      const Input& input = model().inputs[position];
      witness->settings.push_back(
          {model().terms.nameOf(input.variable), input.position, trial.inputs[position]});
    }
    bool loads = false;
    visit(model().body, [&](const Statement& statement) {
      loads = loads || (statement.as<Choose>() && statement.as<Choose>()->loadedUpTo);
    });
    if (loads) witness->settings.push_back({"each scalar load", std::nullopt, trial.memory});
  }
  return std::move(state_.report);
}

void Machine::atHead(const Statement& loop, int64_t trip) {
  const std::optional<Range>& range = loop.as<Loop>()->range;
  if (trip == 0) {
    state_.iterations.emplace_back(state_.loops.size(), 0);
    state_.loops.push_back(
        {loop.site, range ? static_cast<int64_t>(tripsLeft(*range)) : 0, std::ssize(state_.loops)});
  }
  if (!range) state_.loops[state_.iterations.back().first].count = trip;
  state_.iterations.back().second = trip;
  state_.report.trips += trip > 0 ? 1 : 0;
}

// Whether a plain access runs changes nothing for what follows it.
void Machine::beforeGuess(const Statement& control) {
  visit(control, [&](const Statement& inner) {
    const auto* access = inner.as<Access>();
    if (inner.as<Commit>() || inner.as<Wait>() || inner.as<Signal>() || inner.as<Free>() ||
        (access != nullptr && access->isPipelined()))
      state_.isGuess = true;
  });
}

Machine::Moment Machine::now() const {
  return {statement_, state_.iterations, state_.loops.size()};
}

int Machine::bufferOf(const Place& place, int64_t start) const {
  for (const int number : place.buffers) {
    const Buffer& buffer = model().buffers[number];
    if (start >= buffer.start && start < buffer.start + buffer.bytes) return number;
  }
  return place.buffers.front();
}

bool Machine::isSignalling(int64_t address) const {
  return std::ranges::count(state_.flights, address, &Flight::signal) > 0;
}

// The value of a term on which all that follows depends.
Integer Machine::follow(Term term) {
  state_.isGuess = state_.isGuess || isGuess(term);
  return valueOf(term);
}

// The witness's loop is the one round its second operation, or round its first, or else the first
// that starts after its first.
void Machine::note(Witness witness, const Moment& first) {
  witnessLoop_ = !state_.iterations.empty()  ? state_.iterations.back().first
                 : !first.iterations.empty() ? first.iterations.back().first
                                             : first.loopsBefore;
  state_.report.witness = std::move(witness);
}

void Machine::doubt(const char* kind, std::string_view reason) {
  if (!state_.report.witness) note({unsupportedAt(statement_->site, kind, reason)}, now());
}

void Machine::giveUp(std::string_view reason) {
  doubt("broken-phase", reason);
  state_.isBroken = true;
}

void Machine::race(const Flight& first, int64_t address, const char* role, const char* kind,
                   std::string_view wording, std::string_view uncertainty) {
  if (uncertainty.empty() && (state_.isGuess || first.isGuess || isGuess(kTrue)))
    uncertainty = kGuessed;
  if (state_.isSettled || (!uncertainty.empty() && state_.report.witness)) return;
  const Buffer& buffer = model().buffers[bufferOf(first.access->place, first.start)];
  const int64_t byte = address - buffer.start;
  const int64_t slot = byte / buffer.slotBytes;
  const auto exported = [](const Moment& moment, const char* itsRole) {
    Witness::Moment result{moment.statement->site, itsRole};
    for (const auto& [loop, trip] : moment.iterations) result.iterations.push_back(trip);
    result.loopsBefore = static_cast<int64_t>(moment.loopsBefore);
    return result;
  };

  const Site& site = statement_->site;
  std::string summary = fmt::format(
      "{} {}", site.line > 0 ? fmt::format("line {}", site.line) : site.operation,
      fmt::format(fmt::runtime(wording), fmt::format("slot {} of {}", slot, buffer.name)));
  const std::string earlier = placed(nameOf(*first.access), first.moment.statement->site);
  summary += first.isAsynchronous ? fmt::format(" while {} may be in flight", earlier)
                                  : fmt::format(" with no barrier since {}", earlier);
  Witness witness{.judgement = {Verdict::Race, kind, summary, {}, site.line},
                  .race = {{exported(first.moment, first.access->writes ? "write" : "read"),
                            exported(now(), role), buffer.name, slot, byte}},
                  .needsReplay = !first.isAsynchronous,
                  .isFaint = !first.isWanted};
  if (first.countedBy != nullptr) {
    witness.judgement.kind = "missing-token";
    witness.judgement.summary += fmt::format(
        ": {} does not name its token, and only a count that was not derived from the tokens "
        "covers it",
        placed("the wait", first.countedBy->site));
  }
  if (!uncertainty.empty())
    witness.judgement = {Verdict::Unsupported,
                         "possible-race",
                         fmt::format("perhaps {}, but {}", summary, uncertainty),
                         {},
                         site.line};
  state_.isSettled = witness.isCertain();
  if (witness.isCertain() || !state_.report.witness || !state_.report.witness->needsReplay)
    note(std::move(witness), first.moment);
}

void Machine::perform(const Statement& statement) {
  statement_ = &statement;
  state_.report.trace = (state_.report.trace * 31) + reinterpret_cast<uintptr_t>(&statement);
  if (const auto* needed = statement.as<Require>()) return require(*needed);
  if (state_.isSettled) return;
  std::visit(
      Cases{[&](const Access& action) { access(action); },
            [&](const Commit& commit) { ++state_.groups[std::to_underlying(commit.queue)]; },
            [&](const Wait& action) { wait(action); },
            [&](const UseResult& action) { useResult(action); },
            [&](const Barrier&) {
              std::erase_if(state_.flights,
                            [](const Flight& each) { return !each.isAsynchronous; });
            },
            [&](const Signal& action) { signal(action); },
            [&](const Free& free) {
              if (free.buffers.size() == 1) state_.freed.insert(free.buffers.front());
            },
            [&](const Reuse& action) { reuse(action); },
            [&](const Claim& claim) {
              state_.unclaimed.erase({claim.place.buffers.front(), valueOf(claim.place.start)});
            },
            [&](const Drained& drained) {
              const auto isIts = [&](const auto& tile) { return tile.first == drained.buffer; };
              if (std::erase_if(state_.unclaimed, isIts) > 0)
                doubt("stray-copy", "it fetches a tile for a trip that does not run");
            },
            [](const auto&) {}},
      statement.action);
}

// A slot outside its buffer outweighs any race, since the model is then not that of the code.
void Machine::require(const Require& require) {
  if (valueOf(require.condition) != 0) return;
  if (!isGuess(require.condition)) state_.report.witness.reset();
  doubt(require.kind.c_str(), require.complaint);
  stop();
}

// An address that both surely touch, if there is one.
std::optional<int64_t> Machine::commonByte(const Flight& a, const Flight& b) {
  const Place& place = b.access->place;
  if (a.access->place.isWhole) return place.isWhole ? std::max(a.start, b.start) : commonByte(b, a);
  const bool shared = place.isWhole ? a.knownByte >= b.start && a.knownByte < b.start + place.bytes
                                    : a.knownByte == b.knownByte;
  return shared ? a.knownByte : std::nullopt;
}

void Machine::checkAgainst(const Flight& earlier, const Flight& later) {
  const Access& a = *earlier.access;
  const Access& b = *later.access;
  if ((!a.writes && !b.writes) || (!a.isPipelined() && !b.isPipelined()) ||
      earlier.start >= later.start + b.place.bytes || later.start >= earlier.start + a.place.bytes)
    return;
  const std::optional<int64_t> byte = commonByte(earlier, later);
  const char* kind = !earlier.isAsynchronous ? "missing-barrier"
                     : a.writes              ? "missing-wait"
                                             : "overwrite-during-read";
  race(earlier, byte.value_or(std::max(earlier.start, later.start)), b.writes ? "write" : "read",
       kind, b.writes ? "overwrites {}" : "reads {}",
       !byte           ? "they may touch different parts of it"
       : later.isGuess ? kGuessed
                       : "");
}

void Machine::access(const Access& access) {
  Flight flight{&access,
                static_cast<int64_t>(valueOf(access.place.start)),
                std::nullopt,
                now(),
                isGuess(access.place.start),
                valueOf(access.wanted) != 0,
                access.queue || access.signal};
  if (const std::optional<Term> byte = access.place.knownByte; byte && !isGuess(*byte))
    flight.knownByte = flight.start + static_cast<int64_t>(valueOf(*byte));
  for (const Flight& earlier : state_.flights) checkAgainst(earlier, flight);
  const int buffer = bufferOf(access.place, flight.start);
  if (access.writes) state_.freed.erase(buffer);
  if (access.fills && model().hasBarriers) {
    if (state_.unclaimed.erase({buffer, flight.start}) > 0)
      doubt("stray-copy", "it overwrites a tile that no trip has used");
    if (flight.isWanted) state_.unclaimed.emplace(buffer, flight.start);
  }
  if (access.queue) flight.group = state_.groups[std::to_underlying(*access.queue)] + 1;
  if (access.signal) {
    flight.signal = static_cast<int64_t>(follow(access.signal->start));
    const auto phase = state_.phases.find(flight.signal);
    if (phase == state_.phases.end()) return giveUp("its mbarrier is not initialised");
    phase->second.bytes -= access.signalledBytes;
    if (phase->second.arrivals == 0 && phase->second.bytes < 0)
      return giveUp("it brings more bytes than the phase of its mbarrier expects");
  }
  if (!flight.isAsynchronous && !model().hasBarriers) return;
  // Of two like accesses, the later one finishes no sooner.
  std::erase_if(state_.flights, [&](const Flight& earlier) {
    return earlier.access == &access && earlier.start == flight.start && !access.writes &&
           access.queue != Queue::Products;
  });
  state_.flights.push_back(std::move(flight));
}

void Machine::wait(const Wait& wait) {
  const int64_t counted = state_.groups[std::to_underlying(wait.queue)] - wait.count;
  Integer named = wait.tokens.empty() ? counted : 0;
  for (const Term token : wait.tokens)
    named = std::max<Integer>(named, follow(token) == 0 ? counted : valueOf(token));
  for (Flight& flight : state_.flights) {
    if (flight.access->queue != wait.queue || flight.group > counted) continue;
    flight.isAsynchronous = flight.isAsynchronous && flight.group > named;
    flight.countedBy = flight.isAsynchronous ? statement_ : nullptr;
  }
  if (!model().hasBarriers)
    std::erase_if(state_.flights, [](const Flight& flight) { return !flight.isAsynchronous; });
}

void Machine::useResult(const UseResult& result) {
  for (const Flight& flight : state_.flights)
    if (flight.access->queue == Queue::Products && flight.group == valueOf(result.token))
      race(flight, flight.knownByte.value_or(flight.start), "use", "unfinished-product",
           "uses a result", isGuess(result.token) ? kGuessed : "");
}

void Machine::signal(const Signal& signal) {
  const auto address = static_cast<int64_t>(follow(signal.place.start));
  if (state_.isBroken) {
    state_.isSettled = signal.kind == Signal::Kind::Wait;
    return;
  }
  if (signal.kind == Signal::Kind::Init || signal.kind == Signal::Kind::Invalidate) {
    if (isSignalling(address)) return giveUp("a copy may still signal this mbarrier");
    state_.phases.erase(address);
    if (signal.kind == Signal::Kind::Init) state_.phases[address] = {signal.count, signal.count};
    return;
  }
  if (!state_.phases.contains(address)) {
    state_.isSettled = true;
    return giveUp("its mbarrier is not initialised");
  }
  Phase& phase = state_.phases[address];
  const Phase next{phase.count, phase.count, 0, !phase.parity};
  if (signal.kind == Signal::Kind::Arrive) {
    phase.arrivals -= signal.count;
    phase.bytes += signal.bytes;
    if (phase.arrivals < 0) return giveUp("it arrives before the last phase was waited for");
    if (phase.arrivals == 0 && phase.bytes < 0)
      return giveUp("copies bring more bytes than the phase expects");
    if (phase.arrivals == 0 && phase.bytes == 0 && !isSignalling(address)) phase = next;
    return;
  }
  const bool completes = phase.arrivals == 0 && phase.bytes == 0;
  if ((follow(signal.parity) != 0) != phase.parity) {
    // It passes at once on the phase before, unless this one has completed already.
    if (completes) doubt("broken-phase", "it waits for the wrong phase, and may never end");
    return;
  }
  if (!completes) {
    state_.isSettled = true;
    return giveUp("it waits for a phase that can never complete");
  }
  phase = next;
  std::erase_if(state_.flights, [&](const Flight& flight) { return flight.signal == address; });
}

void Machine::reuse(const Reuse& reuse) {
  for (const Flight& flight : state_.flights) {
    if (reuse.isExit && flight.access->queue == Queue::Copies) continue;
    const int buffer = bufferOf(flight.access->place, flight.start);
    if (std::ranges::count(reuse.buffers, buffer) > 0)
      race(flight, flight.knownByte.value_or(flight.start), "reuse", "freed-in-flight",
           reuse.isExit ? "gives up {}" : "may take the storage of {}",
           reuse.isExit || state_.freed.contains(buffer)
               ? ""
               : "where that storage goes next is not known");
    else if (flight.access->signal &&
             std::ranges::count(reuse.buffers, bufferOf(*flight.access->signal, flight.signal)) > 0)
      doubt("broken-phase", "it may take the storage of an mbarrier that a copy will signal");
  }
}

}  // namespace tilefuzz::prover
