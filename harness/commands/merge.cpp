// tilefuzz merge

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

int merge(const Arguments& arguments) {
  const std::string& path = arguments.files.front();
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

}  // namespace

Command mergeCommand() {
  return {.name = "merge",
          .files = Command::Files::One,
          .summary = "Bring the verdicts on a pack into a campaign, and reduce what they found",
          .example = "night.pack.verdicts --out nightly",
          .flags = {nightFlags(),
                    {{"target", "NAME", "The compiler that made the pack (default: as it says)"}},
                    executorFlags()},
          .run = merge};
}

}  // namespace tilefuzz::harness
