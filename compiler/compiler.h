// The built-in compiler: tile passes, then LLVM and its NVPTX back end, all in this process.
// LLVM and our assertions end the process when they fail, so call it from a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.h"
#include "launch/launch.h"
#include "launch/verdict.h"

namespace tilefuzz::compiler {

struct Options {
  std::string arch = "sm_80";
  std::vector<std::string> faults;
  // These passes are left out, or replaced by their naive twins.
  std::vector<std::string> disabled;
};

struct Compiled {
  std::string ptx;
  launch::Launch launch;        // With no arguments yet: they are the kernel's parameters.
  std::vector<int> alignments;  // What the code assumes of each parameter's address, in bytes.
  int64_t sharedBytes = 0;      // Static and dynamic together.
  std::vector<std::string> changedBy;  // The passes that changed the program.
  // How many times longer than a tile compiler's this code may rightly run. Passing the
  // simulator's step limit is a hang only where that leaves no excuse.
  int64_t slowdown = 1;
  // For the prover, where the code has asynchronous operations: the program at the tile level, as
  // `ir::encode` gives it or as Triton prints it.
  std::string encodedPipeline;
  std::string ttgir;
};

// A kernel that does not fit the chip is `rejected`, and a pass that breaks the program's types or
// scopes is a `compiler-crash`. The options must have passed `checkOptions`.
[[nodiscard]] Judged<Compiled> compile(const ir::Kernel& kernel, const Options& options);

// The optimised LLVM module, as text.
[[nodiscard]] Judged<std::string> compileToLlvm(const ir::Kernel& kernel, const Options& options);

// Runs the named tile passes alone, in their usual order, or else all of them. A pass that needs
// the work of others brings their naive twins with it.
[[nodiscard]] Judged<ir::Kernel> runPasses(const ir::Kernel& kernel, const Options& options,
                                           const std::optional<std::vector<std::string>>& names);

// Names an unknown chip, fault or pass, with the nearest known one.
[[nodiscard]] Result<void> checkOptions(const Options& options);

// What `disabled` accepts, in the order in which they run. The last is "llvm", LLVM's optimiser.
// Disabling a pass that has only one way to do its job changes nothing.
[[nodiscard]] std::vector<std::string_view> passNames();

enum class FaultKind : uint8_t { WrongCode, Performance };

struct FaultInfo {
  std::string_view name;
  std::string_view pass;
  FaultKind kind;
  std::string_view description;
  std::string_view needs;  // The features that a program needs together to show it, with commas.
};

[[nodiscard]] std::vector<FaultInfo> allFaults();

}  // namespace tilefuzz::compiler
