// tilefuzz doctor

#include "campaign/campaign.h"
#include "harness/bad_input.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "prover/solver.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

namespace gpu = executor::gpu;

constexpr const char* kSelfTest = R"(
kernel reverse(a: in i32[64] = iota, o: out i32[64]) grid(1) threads(64) {
  shared s: i32[64];
  s[thread] = a[thread];
  o[thread] = s[63 - thread];
})";

Result<std::string> describeDriver(const Result<gpu::DriverInfo>& driver) {
  if (!driver) return std::unexpected(driver.error());
  std::string text;
  for (const gpu::DeviceInfo& device : driver->devices)
    text += fmt::format("{} (sm_{}), ", device.name, device.chip);
  return text + "CUDA " + driver->cudaVersion;
}

Result<std::string> describeTool(const Result<gpu::ToolInfo>& tool) {
  if (!tool) return std::unexpected(tool.error());
  return fmt::format("{} at {}", tool->version, tool->path);
}

int doctor(const Arguments& arguments) {
  const triage::Setup setup = setupFrom(arguments);
  triage::Judge judge = require(triage::makeJudge(setup));
  const targets::Identity target = judge.target().identify();
  const gpu::Probe probe = gpu::probe(setup.gpu);
  std::vector<std::pair<std::string, Result<std::string>>> checks = {
      {"target", fmt::format("{} {}, build {}", target.name, target.version, target.build)},
      {"cores", std::to_string(campaign::usableCores())},
      {"driver", describeDriver(probe.driver)},
      {"ptxas", describeTool(probe.ptxas)},
      {"sanitizer", describeTool(probe.sanitizer)},
      {"z3", prover::z3Version()}};

  std::string text;
  json::Object object;
  for (const auto& [name, result] : checks) {
    text +=
        fmt::format("{:10} {}\n", name, result ? *result : "missing: " + result.error().message);
    object[name] = json::Object{{"found", result.has_value()},
                                {"detail", jsonText(result ? *result : result.error().message)}};
  }
  const triage::Outcome outcome =
      judge.examine(require(ir::parse({"self-test", kSelfTest}))).outcome;
  const Judgement judgement = triage::explain(outcome);
  text += fmt::format("{:10} {}", "self-test", triage::describe(judgement));
  if (outcome.verdict() == Verdict::Match)
    text += fmt::format("\nReady to fuzz on: {}.\n", judge.executors().names());
  object["self_test"] = jsonOf(outcome, judgement);
  print(arguments, text, std::move(object));
  return exitStatusOf(outcome.verdict());
}

}  // namespace

Command doctorCommand() {
  return {.name = "doctor",
          .summary = "Check what this machine has, and that a small program works on it",
          .example = "--executor gpu",
          .flags = {targetFlags(), executorFlags()},
          .run = doctor};
}

}  // namespace tilefuzz::harness
