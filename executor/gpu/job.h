// What the process that holds the GPU is asked to do, and what it answers.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "executor/batch.h"
#include "launch/launch.h"
#include "ptx/binding.h"

namespace tilefuzz::executor::gpu {

// The end of each buffer that touches an unmapped page.
enum class Guard : uint8_t { After, Before };

// One way of running a kernel.
struct Variant {
  Guard guard = Guard::After;
  uint32_t delaySeed = 0;  // 0 runs the kernel itself, and any other its delayed twin.
};

struct Job {
  std::string cubin;
  launch::Launch launch;
  std::vector<std::vector<uint8_t>> parameters;  // With zeros for the buffers' addresses.
  std::vector<ptx::Place> places;  // Where each of the launch's bindings lies in them.
  std::vector<Variant> variants;
  bool hasGlobalVariables = false;  // Then each variant needs its own copy of the module.
  // Each gets one run of the kernel itself, after the variants.
  std::vector<std::vector<launch::Argument>> furtherInputs;
};

// Jobs whose cubins are kept apart, since most share one.
struct Batch {
  struct Item {
    size_t order = 0;  // Its place among the orders.
    size_t cubin = 0;
    Job job;
  };

  std::vector<std::string> cubins;
  std::vector<Item> items;  // In the order of their cubins.
};

// Two kernels to time by turns. Their variants play no part.
struct Duel {
  std::vector<Job> sides;
  int rounds = 0;
};

// For each round, the microseconds of each side.
using Laps = std::vector<std::pair<double, double>>;

// The job for a launch, with its cubin and its variants left for the caller to fill.
[[nodiscard]] Job makeJob(const ptx::Binding& binding, const launch::Launch& launch);

// One against each guard, and then so many of the delayed twin.
[[nodiscard]] std::vector<Variant> variantsWith(int delayedRuns);

// Variants nearly always agree, and each result is sent on and compared with the answer.
void addDistinct(Runs& runs, std::vector<launch::Argument> run);

// The twin takes the seed as one more parameter.
[[nodiscard]] std::string delayedName(const std::string& entry);

}  // namespace tilefuzz::executor::gpu
