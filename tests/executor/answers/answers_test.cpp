// Holds the simulator to the GPU's recorded answers, and the GPU too where there is one.
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "diagnostic/file.h"
#include "executor/gpu/gpu.h"
#include "executor/sim/simulator.h"
#include "tests/executor/answers/forms.h"
#include "tests/executor/answers/suites.h"

namespace tilefuzz::answers {
namespace {

void expectRecordedAnswers(executor::Executor& executor, const Suite& suite,
                           const std::string& suiteName) {
  std::map<std::string, std::string> summaries;
  std::istringstream lines(readFile("tests/executor/answers/" + suiteName + ".answers").value());
  for (std::string name; lines >> name >> std::ws;) std::getline(lines, summaries[name]);
  EXPECT_EQ(summaries.size(), suite.size());

  for (const NamedTrial& named : suite) {
    const Trial trial = named.make();
    const Result<Answer> answer = answerOf(executor, trial);
    const Result<void> result = answer ? compareWithSummary(trial, *answer, summaries[named.name])
                                       : std::unexpected(answer.error());
    EXPECT_TRUE(result) << named.name << ": " << result.error().message;
  }
}

TEST(Conformance, SimulatorGivesTheGpusAnswers) {
  expectRecordedAnswers(*executor::makeSimulator(), conformanceSuite().value(), "conformance");
}

TEST(Conformance, DocsListTheForms) {
  EXPECT_EQ(readFile("docs/ptx-forms.md").value(), describe(readFamilies().value()));
}

TEST(Corpus, SimulatorGivesTheGpusAnswers) {
  const Result<Suite> suite = corpusSuite();
  if (!suite) GTEST_SKIP() << "built without nvcc: " << suite.error().message;
  expectRecordedAnswers(*executor::makeSimulator(), *suite, "corpus");
}

TEST(Corpus, GpuGivesItsRecordedAnswers) {
  const Result<Suite> suite = corpusSuite();
  const auto gpu = executor::gpu::makeGpu();
  if (!suite || !gpu) GTEST_SKIP() << (suite ? gpu.error() : suite.error()).message;
  expectRecordedAnswers(**gpu, *suite, "corpus");
}

TEST(Comparison, AllowsTheDocumentedErrorAndNoMore) {
  Trial trial;
  trial.launch.arguments = {
      launch::Buffer::poisoned("d", ElementType::F32, {1}, launch::Access::Out)};
  const auto oneAnd = [](uint8_t ulps) { return Answer{{ulps, 0, 0x80, 0x3F}}; };
  EXPECT_FALSE(compare(trial, oneAnd(0), oneAnd(1)));
  EXPECT_FALSE(compareWithSummary(trial, oneAnd(0), summarize(trial, oneAnd(1))));
  trial.tolerance.ulps = 2;
  EXPECT_TRUE(compareWithSummary(trial, oneAnd(0), summarize(trial, oneAnd(2))));
  EXPECT_FALSE(compareWithSummary(trial, oneAnd(0), summarize(trial, oneAnd(3))));
}

}  // namespace
}  // namespace tilefuzz::answers
