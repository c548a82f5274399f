// Gets the GPU's answers to a suite, and holds the simulator to them. Run it from the root of the
// repository.
#include <fmt/core.h>

#include <map>

#include "diagnostic/file.h"
#include "executor/gpu/gpu.h"
#include "executor/sim/simulator.h"
#include "process/encoding.h"
#include "process/parallel.h"
#include "tests/executor/answers/forms.h"
#include "tests/executor/answers/suites.h"

namespace tilefuzz::answers {
namespace {

constexpr const char* kUsage = R"(usage: gpu_answers COMMAND, where SUITE is conformance or corpus
  record SUITE FILE          runs the suite on the GPU and keeps every answer in FILE
  check SUITE FILE [PREFIX]  compares the simulator with FILE, on trials whose names begin so
  summarize SUITE FILE       prints the short form of FILE that the tests read
  show SUITE NAME            prints the PTX of a trial
  list                       prints docs/ptx-forms.md)";

using Recording = std::map<std::string, Answer>;
using Outcomes = std::map<std::string, Result<Answer>>;

Result<void> record(const Suite& suite, const std::string& path) {
  if (const auto gpu = executor::gpu::makeGpu(); !gpu) return std::unexpected(gpu.error());
  auto shares = process::onEachCore<Outcomes>(suite.size(), [&](const std::vector<size_t>& hand) {
    const auto gpu = executor::gpu::makeGpu().value();
    Outcomes outcomes;
    for (const size_t i : hand) outcomes[suite[i].name] = answerOf(*gpu, suite[i].make());
    return outcomes;
  });
  if (!shares) return std::unexpected(shares.error());
  Recording recording;
  for (Outcomes& outcomes : *shares) {
    for (auto& [name, outcome] : outcomes) {
      if (outcome)
        recording[name] = std::move(*outcome);
      else
        fmt::print("{}: {}\n", name, outcome.error().message);
    }
  }
  fmt::print("recorded {} of {} trials\n", recording.size(), suite.size());
  return writeFile(path, process::encode(recording));
}

Result<void> checkOne(executor::Executor& simulator, const NamedTrial& named,
                      const Recording& recording) {
  if (!recording.contains(named.name)) return failure("it was not recorded");
  const Trial trial = named.make();
  const Result<Answer> answer = answerOf(simulator, trial);
  if (!answer) return std::unexpected(answer.error());
  return compare(trial, *answer, recording.at(named.name));
}

Result<void> check(const Suite& suite, const Recording& recording, const std::string& prefix) {
  const auto simulator = executor::makeSimulator();
  int tried = 0;
  int failed = 0;
  for (const NamedTrial& named : suite) {
    if (!named.name.starts_with(prefix)) continue;
    ++tried;
    if (const Result<void> result = checkOne(*simulator, named, recording); !result) {
      ++failed;
      fmt::print("{}: {}\n", named.name, result.error().message);
    }
  }
  if (failed > 0 || tried == 0) return failure("{} of {} trials fail", failed, tried);
  fmt::print("all {} trials agree\n", tried);
  return {};
}

Result<void> runOnSuite(const std::string& command, const Suite& suite, const std::string& operand,
                        const std::string& prefix) {
  if (command == "record") return record(suite, operand);
  if (command == "show") {
    for (const NamedTrial& named : suite)
      if (named.name == operand) {
        fmt::print("{}", named.make().code.text);
        return {};
      }
    return failure("no trial is named {}", operand);
  }
  if (command != "check" && command != "summarize") return failure(kUsage);
  const Result<std::string> bytes = readFile(operand);
  if (!bytes) return std::unexpected(bytes.error());
  const std::optional<Recording> recording = process::decode<Recording>(*bytes);
  if (!recording) return failure("{} is not a recording", operand);
  if (command == "check") return check(suite, *recording, prefix);
  for (const NamedTrial& named : suite)
    if (recording->contains(named.name))
      fmt::print("{} {}\n", named.name, summarize(named.make(), recording->at(named.name)));
  return {};
}

Result<void> run(const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"list"}) {
    const Result<std::vector<Family>> families = readFamilies();
    if (!families) return std::unexpected(families.error());
    fmt::print("{}", describe(*families));
    return {};
  }
  if (words.size() < 3 || (words[1] != "conformance" && words[1] != "corpus"))
    return failure(kUsage);
  const Result<Suite> suite = words[1] == "corpus" ? corpusSuite() : conformanceSuite();
  if (!suite) return std::unexpected(suite.error());
  return runOnSuite(words[0], *suite, words[2], words.size() > 3 ? words[3] : "");
}

}  // namespace
}  // namespace tilefuzz::answers

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws.
int main(int argc, char** argv) {
  const tilefuzz::Result<void> result = tilefuzz::answers::run({argv + 1, argv + argc});
  if (!result) fmt::print(stderr, "{}\n", result.error().message);
  return result ? 0 : 1;
}
