// Blame is only as good as the twins: a program must stay right with any pass switched off.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "compiler/compiler.h"
#include "executor/sim/simulator.h"
#include "generator/generator.h"
#include "ir/parser.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"

namespace tilefuzz::compiler {
namespace {

Judgement judge(const ir::Kernel& kernel, const oracle::Expectation& expectation,
                const Options& options, std::vector<std::string>* changedBy = nullptr) {
  static const auto kSimulator = executor::makeSimulator();
  Judged<Compiled> compiled = compile(kernel, options);
  if (!compiled) return compiled.error();
  if (changedBy != nullptr) *changedBy = compiled->changedBy;
  compiled->launch.arguments = expectation.inputs;
  const Judged<executor::Runs> runs = kSimulator->run({"PTX", compiled->ptx}, compiled->launch);
  return runs ? oracle::compare(expectation, runs->front()) : runs.error();
}

testing::AssertionResult matches(const Judgement& judgement) {
  if (judgement.verdict == Verdict::Match) return testing::AssertionSuccess();
  testing::AssertionResult failure = testing::AssertionFailure();
  failure << nameOf(judgement.verdict) << ": " << judgement.summary;
  for (const auto& [label, text] : judgement.evidence) failure << "\n  " << label << ": " << text;
  return failure;
}

std::vector<std::string> programs() {
  std::vector<std::string> paths;
  for (const char* folder : {"examples", "tests/lit/lowering"})
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      if (entry.path().extension() == ".tile" && entry.path().stem() != "limits")
        paths.push_back(entry.path());
  std::ranges::sort(paths);
  return paths;
}

TEST(Twins, ProgramsStayRightWithEachPassOffAndWithAllOff) {
  const std::vector<std::string_view> all = passNames();
  for (const std::string& path : programs()) {
    SCOPED_TRACE(path);
    const Result<ir::Kernel> kernel = ir::parseFile(path);
    ASSERT_TRUE(kernel) << kernel.error().message;
    const Judged<oracle::Expectation> expectation = oracle::interpret(*kernel);
    ASSERT_TRUE(expectation) << expectation.error().summary;

    std::vector<std::string> changedBy;
    EXPECT_TRUE(matches(judge(*kernel, *expectation, {}, &changedBy)));
    EXPECT_TRUE(matches(judge(*kernel, *expectation, {.disabled = {all.begin(), all.end()}})));
    for (const std::string& pass : changedBy)
      EXPECT_TRUE(matches(judge(*kernel, *expectation, {.disabled = {pass}})))
          << "without " << pass;
  }
}

TEST(Twins, GeneratedProgramsAreRightWithAllPassesAndWithNone) {
  const std::vector<std::string_view> all = passNames();
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const auto [kernel, expectation] = generator::generateTest(seed);
    EXPECT_TRUE(matches(judge(kernel, expectation, {}))) << "seed " << seed;
    EXPECT_TRUE(matches(judge(kernel, expectation, {.disabled = {all.begin(), all.end()}})))
        << "seed " << seed << " with no passes";
  }
}

}  // namespace
}  // namespace tilefuzz::compiler
