// A bench whose executors are on another machine. Programs are compiled here and travel in packs,
// which a command of the user's turns into verdicts. A failure of that command throws `Abort`.
#pragma once

#include <map>

#include "campaign/pool.h"
#include "triage/bench.h"
#include "triage/setup.h"

namespace tilefuzz::campaign {

class Courier final : public triage::Bench {
 public:
  // The shell runs `command` with a pack as its input, and it prints the verdicts. `jobs` workers
  // compile as `setup` says, which must be the judge's.
  Courier(triage::Judge& judge, triage::Setup setup, std::string command, int jobs);

  [[nodiscard]] triage::Case examine(const ir::Kernel& kernel, int gpuTries) override;
  [[nodiscard]] triage::Outcome retry(const triage::Outcome& failure,
                                      const triage::Query& query) override;
  void foresee(const triage::Outcome& failure, std::span<const triage::Query> queries) override;

  [[nodiscard]] int trips() const { return trips_; }
  // Those of the last trip.
  [[nodiscard]] const std::string& executors() const { return executors_; }

 private:
  struct Order {
    std::string program;  // With the passes that are off among its options.
    std::optional<int> ptxasLevel;
    int repeat = 0;
    int tries = 1;

    auto operator<=>(const Order&) const = default;
  };

  [[nodiscard]] Order orderFor(const triage::Outcome& failure, const triage::Query& query) const;
  // The lines for a pack, by program: of the first order, and of as many more as are worth it.
  [[nodiscard]] std::map<std::string, std::string> compile(std::span<const Order> orders);
  void ship(std::span<const Order> orders);
  [[nodiscard]] std::vector<triage::Outcome> travel(const std::vector<std::string>& lines);

  std::string command_;
  std::string manifest_;
  Pool pool_;
  std::vector<Order> foreseen_;
  std::map<Order, triage::Outcome> known_;
  int trips_ = 0;
  double quickestTrip_ = 0;
  std::string executors_;
};

}  // namespace tilefuzz::campaign
