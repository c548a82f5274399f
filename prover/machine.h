// Finds witnesses. It runs a model with a list of the operations that have not finished, each of
// which finishes as late as its waits allow. A proof shares none of this bookkeeping.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "prover/runner.h"
#include "prover/witness.h"

namespace tilefuzz::prover {

class Machine final : public Runner {
 public:
  using Runner::Runner;

  struct Report {
    std::optional<Witness> witness;  // Without its evidence.
    uint64_t trace = 0;              // Equal for runs that did the same.
    int64_t trips = 0;               // Of all loops together.
  };

  // Nothing if the kernel cannot have such a run.
  [[nodiscard]] std::optional<Report> examine(const Trial& trial, int64_t mostTrips);

 private:
  struct Moment {
    const Statement* statement = nullptr;
    std::vector<std::pair<size_t, int64_t>> iterations;  // Each with its position in `loops`.
    size_t loopsBefore = 0;
  };
  struct Flight {
    const Access* access;
    int64_t start;
    std::optional<int64_t> knownByte;  // Its address.
    Moment moment;
    bool isGuess;
    bool isWanted;
    bool isAsynchronous;  // Otherwise its own threads are done, and the others need a barrier.
    int64_t group = 0;
    int64_t signal = -1;
    const Statement* countedBy = nullptr;  // A wait whose count covers it, and whose tokens do not.
  };
  struct Phase {
    int64_t count = 0;
    int64_t arrivals = 0;  // Still to come, as are the bytes.
    int64_t bytes = 0;
    bool parity = false;
  };
  struct State {
    std::vector<Flight> flights;
    std::array<int64_t, kQueueCount> groups{};
    std::map<int64_t, Phase> phases;
    std::set<int> freed;
    std::set<std::pair<int, int64_t>> unclaimed;
    std::vector<Witness::Trips> loops;
    std::vector<std::pair<size_t, int64_t>> iterations;
    bool isGuess = false;
    bool isBroken = false;   // An mbarrier was misused, so what its next wait does is not known.
    bool isSettled = false;  // What comes after that wait, or after a race, is not followed.
    Report report;
  };

  void perform(const Statement& statement) override;
  void atHead(const Statement& loop, int64_t trip) override;
  void afterLoop() override { state_.iterations.pop_back(); }
  void beforeGuess(const Statement& control) override;

  void require(const Require& require);
  void access(const Access& access);
  [[nodiscard]] static std::optional<int64_t> commonByte(const Flight& a, const Flight& b);
  void checkAgainst(const Flight& earlier, const Flight& later);
  void wait(const Wait& wait);
  void useResult(const UseResult& result);
  void signal(const Signal& signal);
  void reuse(const Reuse& reuse);

  [[nodiscard]] Moment now() const;
  [[nodiscard]] int bufferOf(const Place& place, int64_t start) const;
  [[nodiscard]] bool isSignalling(int64_t address) const;
  Integer follow(Term term);
  void doubt(const char* kind, std::string_view reason);
  void giveUp(std::string_view reason);
  // `uncertainty` is empty if the race is sure. `{}` in the wording stands for the slot.
  void race(const Flight& first, int64_t address, const char* role, const char* kind,
            std::string_view wording, std::string_view uncertainty);
  void note(Witness witness, const Moment& first);

  State state_;
  const Statement* statement_ = nullptr;
  std::optional<size_t> witnessLoop_;
};

}  // namespace tilefuzz::prover
