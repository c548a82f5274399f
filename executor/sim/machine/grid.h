// One pass over a launch: the memory and the time that all its blocks share, and their order.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "executor/sim/machine/block.h"
#include "executor/sim/machine/reporter.h"
#include "executor/sim/memory/race_detector.h"
#include "launch/launch.h"

namespace tilefuzz::ptx {
struct Binding;
}

namespace tilefuzz::executor::sim {

// The memory that one pass leaves for the next to use again.
struct Workspace {
  std::vector<std::unique_ptr<Block>> blocks;
  std::vector<Region> global;
  std::vector<Shadow> shadows;
};

class Grid {
 public:
  Grid(const Program& code, const ptx::Binding& binding, const launch::Launch& description,
       const SimulatorOptions& options, Hindsight& hindsight, Workspace& workspace);

  // Runs every block, or until there is a finding and little more to learn.
  void run();
  // The arguments as the kernel left them.
  [[nodiscard]] std::vector<launch::Argument> arguments() const;

  // Of any space but shared and local.
  [[nodiscard]] std::span<Region> regions(Space space) {
    if (space == Space::Global) return {workspace_.global.data(), globalCount_};
    return space == Space::Const ? constants_ : parameters_;
  }
  // Makes a region writable, and has it watched for races.
  void watch(Region& region, Shadow& shadow);

  [[nodiscard]] Time now() const { return now_; }
  // Moves the time on, past every access so far.
  Time tick(Stamp at);

  [[nodiscard]] bool hasSeenEnough();
  // As in control_flow.h, but it remembers its answers.
  [[nodiscard]] bool canReach(Pc from, Pc to);

  const Program& program;
  const launch::Launch& launch;
  const uint64_t stepLimit;
  bool lastWarpFirst = false;
  Reporter reporter;
  RaceDetector races;
  RetryLoops& retryLoops;
  const SharedView emptyView = std::make_shared<const View>();
  uint64_t work = 0;  // The cost of all steps so far.
  // The cost of slow paths that one pass may take and another not. It counts towards the step
  // limit, but must not steer the order of threads.
  uint64_t surcharge = 0;
  uint64_t changes = 0;  // Counts what could end another thread's wait.
  uint64_t spins = 0;    // Counts polls that found nothing new.

 private:
  void placeVariables();
  void placeArguments(const ptx::Binding& binding);
  Region& addGlobal(std::string_view name);
  void schedule();
  void admitBlock(std::vector<Block*>& resident);

  Workspace& workspace_;
  size_t globalCount_ = 0;
  std::vector<Region> constants_;
  std::vector<Region> parameters_;
  uint64_t nextIdentity_ = 0;
  Time now_ = kNever + 1;

  int64_t nextBlock_ = 0;
  size_t loadedBlocks_ = 0;
  std::vector<Block*> idleBlocks_;
  std::optional<uint64_t> workAtFinding_;
  std::map<std::pair<Pc, Pc>, bool> reachable_;
};

}  // namespace tilefuzz::executor::sim
