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

std::vector<Variant> variantsWith(int delayedRuns) {
  std::vector<Variant> variants = {{Guard::After}, {Guard::Before}};
  for (int seed = 1; seed <= delayedRuns; ++seed)
    variants.push_back({seed % 2 == 0 ? Guard::Before : Guard::After, uint32_t(seed)});
  return variants;
}

void addDistinct(Runs& runs, std::vector<launch::Argument> run) {
  if (std::ranges::find(runs, run) == runs.end()) runs.push_back(std::move(run));
}

std::string delayedName(const std::string& entry) { return entry + "$delayed"; }

}  // namespace tilefuzz::executor::gpu
