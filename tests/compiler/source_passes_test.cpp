// Each source pass, and each twin, keeps generated programs valid and their answers the same.
#include "compiler/passes/source_passes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "generator/generator.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "ir/verifier.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "oracle/undefined.h"

namespace tilefuzz::compiler {
namespace {

constexpr uint64_t kSeeds = 400;

// The interpreter is stricter than the chip: it objects to an undefined value that nothing uses,
// and to a bounds test of a ticket. Such a program tells us nothing either way.
bool isBeyondInterpreter(const Pass& pass, std::string_view kind) {
  using namespace oracle::kind;
  const bool speculates = &pass == &kFlattenLoops || &pass == &kHoistBranches ||
                          &pass == &kHoistInvariants || &pass == &kLowerTernaries;
  return kind == kTicketUse || (speculates && std::ranges::count(kOfOneValue, kind) > 0);
}

class SourcePasses : public testing::Test {
 protected:
  // Whether the interpreter could judge the result.
  bool check(const Pass& pass, const ir::Kernel& result, const oracle::Expectation& expected) {
    SCOPED_TRACE(pass.name);
    if (const std::optional<ir::Problem> problem = ir::verify(result)) {
      ADD_FAILURE() << problem->message;
      return false;
    }
    const Judged<oracle::Expectation> answer = oracle::interpret(result);
    if (!answer) {
      EXPECT_TRUE(isBeyondInterpreter(pass, answer.error().kind)) << answer.error().summary;
      return false;
    }
    std::vector<launch::Argument> actual = answer->inputs;
    for (const oracle::ExpectedBuffer& buffer : answer->buffers)
      actual[buffer.argument] = buffer.contents;
    const Judgement judgement = oracle::compare(expected, actual);
    EXPECT_EQ(judgement.verdict, Verdict::Match) << judgement.summary << ir::print(result);
    ++judged_[pass.name];
    return true;
  }

  // Checks the passes in order, each on the last program that the interpreter could judge.
  template <class Run>
  void checkPipeline(const Run& run) {
    for (uint64_t seed = 0; seed < kSeeds; ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      auto [kernel, expected] = generator::generateTest(seed);
      for (const Pass* pass : sourcePasses()) {
        if (pass == &kAggregateAtomics) continue;  // Only the simulator runs its ops.
        ir::Kernel result = run(*pass, kernel);
        if (result.body == kernel.body || check(*pass, result, expected))
          kernel = std::move(result);
      }
    }
  }

  std::map<std::string_view, int> judged_;
};

TEST_F(SourcePasses, KeepTheAnswer) {
  checkPipeline([](const Pass& pass, const ir::Kernel& kernel) { return pass.run(kernel, {}); });
  EXPECT_EQ(judged_.size(), sourcePasses().size() - 1) << "a pass changed no program";
}

TEST_F(SourcePasses, TwinsKeepTheAnswer) {
  checkPipeline([](const Pass& pass, const ir::Kernel& kernel) {
    return pass.twin != nullptr ? pass.twin(kernel) : kernel;
  });
  for (const Pass* pass : sourcePasses())
    EXPECT_EQ(judged_.contains(pass->name), pass->twin != nullptr) << pass->name;
}

TEST_F(SourcePasses, LeaveNoCallRecordLazyOpOrPadding) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    ir::Kernel kernel = generator::generate(seed);
    for (const Pass* pass : sourcePasses()) kernel = pass->run(kernel, {});
    EXPECT_FALSE(ir::contains(kernel.body,
                              [](const ir::Node& node) {
                                return node.is(ir::Op::Call) || node.type().isRecord() ||
                                       ir::isLazy(node.op());
                              }))
        << "seed " << seed;
    for (const ir::Parameter& parameter : kernel.parameters)
      EXPECT_FALSE(parameter.padding) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tilefuzz::compiler
