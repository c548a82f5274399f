#include "harness/setup_flags.h"

#include <algorithm>

#include "campaign/archive.h"
#include "campaign/campaign.h"
#include "harness/bad_input.h"
#include "targets/ptxas.h"
#include "targets/registry.h"

namespace tilefuzz::harness {
namespace {

constexpr int kMostJobs = 1024;
constexpr int kLargestBatch = 128;
constexpr int kMostInputs = 64;

// The target's name may be left off its own options.
targets::Options::value_type parseOption(const std::string& text, const std::string& target) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    refuse("--option takes NAME=VALUE, not '{}'", text);
  const std::string name = text.substr(0, equals);
  const std::string prefix = target.substr(0, target.find('@')) + ".";
  const bool complete = name == targets::kArchOption || name == targets::kPtxasLevelOption ||
                        name.starts_with(prefix);
  return {complete ? name : prefix + name, text.substr(equals + 1)};
}

}  // namespace

int jobsFrom(const Arguments& arguments, int mostByDefault) {
  return static_cast<int>(arguments.number("jobs", 1, kMostJobs)
                              .value_or(std::min(campaign::usableCores(), mostByDefault)));
}

Flags targetFlags() {
  return {
      {"target", "NAME", "The compiler, as in triton@3.6.0 or triton@PATH (default: builtin)"},
      {"arch", "CHIP", "The chip to compile for (default: sm_80)"},
      {"option", "NAME=VALUE", "One of the compiler's own options", Flag::Use::Repeated},
      {"fault", "NAME", "Switch on a planted bug of the built-in compiler", Flag::Use::Repeated}};
}

Flags executorFlags() {
  return {{"executor", "WHICH", "auto, sim, gpu, both, or pipes for pto; auto adds a GPU to sim"},
          {"ptxas", "VERSION|PATH", "The assembler for the GPU"},
          {"step-limit", "N", "The steps of a block after which the simulator sees a hang"}};
}

Flags batchingFlags() {
  return {{"batch", "N", "The programs that ptxas assembles together for the GPU (default: 32)"},
          {"inputs", "N", "The inputs for each program (default: 3 with a GPU, and else 1)"}};
}

triage::Batching batchingFrom(const Arguments& arguments) {
  triage::Batching batching{.inputs = arguments.number("inputs", 1, kMostInputs)};
  batching.size = arguments.number("batch", 1, kLargestBatch).value_or(batching.size);
  return batching;
}

triage::Setup setupFrom(const Arguments& arguments) {
  triage::Setup setup;
  setup.target = arguments.text("target").value_or(setup.target);
  if (const auto path = arguments.text("source")) {
    setup.source = require(readSource(*path));
    if (!arguments.has("target"))
      setup.target = targets::targetFor(*setup.source).value_or(setup.target);
  }
  setup.faults = arguments.all("fault");
  std::ranges::sort(setup.faults);
  if (const auto arch = arguments.text("arch"))
    setup.options.emplace_back(targets::kArchOption, *arch);
  for (const std::string& option : arguments.all("option"))
    setup.options.push_back(parseOption(option, setup.target));
  if (const auto choice = arguments.choice("executor", {"auto", "sim", "gpu", "both", "pipes"}))
    setup.executor = static_cast<triage::ExecutorChoice>(*choice);
  // `exec` and a pack bring their code, and have no target.
  if (!arguments.has("grid") && std::ranges::none_of(arguments.files, campaign::isArchive))
    setup.executor = require(triage::executorFor(setup.target, setup.executor));
  if (const auto steps = arguments.number("step-limit", 1)) setup.simulator.stepLimit = *steps;
  if (const auto ptxas = arguments.text("ptxas")) require(triage::choosePtxas(setup, *ptxas));
  return setup;
}

}  // namespace tilefuzz::harness
