#include "executor/gpu/job.h"

#include <algorithm>

namespace tilefuzz::executor::gpu {

Job makeJob(const ptx::Binding& binding, const launch::Launch& launch) {
  const std::vector<uint64_t> noAddresses(launch.arguments.size());
  Job job{.launch = launch,
          .parameters = ptx::parameterBytes(binding, launch, noAddresses),
          .places = binding.places};
  job.launch.entry = binding.entry->name;
  job.hasGlobalVariables = std::ranges::any_of(binding.module->items, [](const ptx::Item& item) {
    const auto* variable = std::get_if<ptx::Variable>(&item);
    return variable != nullptr && variable->space == ptx::Space::Global;
  });
  return job;
}

void addDistinct(Runs& runs, std::vector<launch::Argument> run) {
  if (std::ranges::find(runs, run) == runs.end()) runs.push_back(std::move(run));
}

std::string delayedName(const std::string& entry) { return entry + "$delayed"; }

}  // namespace tilefuzz::executor::gpu
