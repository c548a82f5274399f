// tilefuzz merge

#include <algorithm>
#include <filesystem>

#include "campaign/pack.h"
#include "harness/bad_input.h"
#include "harness/night.h"
#include "harness/setup_flags.h"
#include "targets/version.h"

namespace tilefuzz::harness {
namespace {

// A file from elsewhere may name a release to install, but never a program to run.
std::string specFor(const campaign::Manifest& manifest, const std::string& path) {
  const size_t at = manifest.spec.find('@');
  const bool isRelease =
      at == std::string::npos || targets::Version::parse(manifest.spec.substr(at + 1));
  if (!isRelease || manifest.spec.contains('/'))
    refuse("{} was compiled by '{}'; name that compiler with --target", path, manifest.spec);
  return manifest.spec;
}

int mergeVerdicts(const Arguments& arguments, const std::string& path) {
  const campaign::Manifest manifest = require(campaign::surveyVerdicts(path));
  campaign::Plan plan = planFrom(arguments);
  plan.verdicts = path;
  plan.seed = manifest.seed;
  plan.setup.faults = manifest.faults;
  if (!arguments.has("target")) plan.setup.target = specFor(manifest, path);
  const targets::Identity here = require(triage::makeTarget(plan.setup))->identify();
  if (here.name != manifest.target.name || here.version != manifest.target.version)
    refuse("{} is about {} {}, not {} {}; name that compiler with --target", path,
           manifest.target.name, manifest.target.version, here.name, here.version);
  return runNight(arguments, plan);
}

int merge(const Arguments& arguments) {
  const auto file = std::ranges::find_if_not(arguments.files, [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
  });
  if (file != arguments.files.end() && arguments.files.size() > 1)
    refuse("{} is no folder; merge takes the folders of shards, or one file of verdicts", *file);
  if (file != arguments.files.end()) return mergeVerdicts(arguments, *file);
  if (arguments.has("executor") || arguments.has("step-limit"))
    refuse("shards are merged under their own --executor and --step-limit");
  campaign::Plan plan = planFrom(arguments);
  plan.shards = arguments.files;
  return runNight(arguments, plan);
}

}  // namespace

Command mergeCommand() {
  return {.name = "merge",
          .files = Command::Files::Many,
          .summary = "Join the folders of shards, or bring the verdicts on a pack into a campaign",
          .example = "shard0 shard1 shard2 --out nightly",
          .flags = {nightFlags(),
                    {{"target", "NAME", "The compiler that made the pack, or that the shards ran"}},
                    executorFlags()},
          .run = merge};
}

}  // namespace tilefuzz::harness
