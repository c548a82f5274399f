// The interpreter is the judge: a program at the scalar level must give its original's answer.
#include "targets/threads/threads.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "generator/generator.h"
#include "ir/build.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "oracle/undefined.h"

namespace tilefuzz::targets {
namespace {

using ir::Op;

ThreadOptions optionsFor(uint64_t bits) {
  return {.split = (bits & 1) != 0 ? ThreadOptions::Split::Blocked : ThreadOptions::Split::Strided,
          .fuseLets = (bits & 2) == 0,
          .treeReductions = (bits & 4) != 0,
          .keepViews = (bits & 8) == 0};
}

// Under a condition that is not uniform, the language supplies no barriers.
Judged<oracle::Expectation> runWithoutImpliedBarriers(const ir::Kernel& kernel) {
  const ir::Expr always(Op::Ge, {ir::leaf(Op::Thread), ir::i32(0)});
  return oracle::interpret(kernel.withBody(ir::ifElse(always, kernel.body)));
}

testing::AssertionResult isAtScalarLevel(const ir::Kernel& kernel) {
  if (const auto problem = ir::verifyStructure(kernel))
    return testing::AssertionFailure() << problem->message;
  bool plain = std::ranges::none_of(kernel.parameters, [](const ir::Parameter& parameter) {
    return parameter.padding.has_value();
  });
  ir::visit(kernel, [&](const ir::Node& node) {
    plain = plain && !node.holdsTile() && !node.info().lowered && !node.is(Op::NewAxis);
  });
  return plain ? testing::AssertionSuccess() : testing::AssertionFailure() << ir::print(kernel);
}

testing::AssertionResult agrees(const oracle::Expectation& expected,
                                const Judged<oracle::Expectation>& result) {
  if (!result) return testing::AssertionFailure() << result.error().summary;
  std::vector<launch::Argument> actual = result->inputs;
  for (const oracle::ExpectedBuffer& buffer : result->buffers)
    actual[buffer.argument] = buffer.contents;
  const Judgement judgement = oracle::compare(expected, actual);
  if (judgement.verdict == Verdict::Match) return testing::AssertionSuccess();
  return testing::AssertionFailure() << judgement.summary;
}

TEST(Threads, GeneratedProgramsKeepTheirAnswers) {
  constexpr int kPrograms = 400;
  int judged = 0;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    const auto [kernel, expected] = generator::generateTest(seed);
    const ir::Kernel lowered = toThreads(kernel, optionsFor(seed));
    ASSERT_TRUE(isAtScalarLevel(lowered)) << "seed " << seed;
    const Judged<oracle::Expectation> result = runWithoutImpliedBarriers(lowered);
    // The interpreter follows no ticket through memory, where a tile of them now lives.
    if (!result && result.error().kind == oracle::kind::kTicketUse) continue;
    ++judged;
    EXPECT_TRUE(agrees(expected, result)) << "seed " << seed;
  }
  EXPECT_GT(judged, kPrograms * 9 / 10);
}

ir::Kernel parsed(const std::string& body, const std::string& functions = "") {
  const Result<ir::Kernel> kernel = ir::parse(
      {"test", functions +
                   "kernel k(a: in i32[8, 8] = iota, p: inout i32[8] padded(-1) = iota, "
                   "o: out i32[8, 8], far: i32 = 2147483647, huge: u64 = 18446744073709551615) "
                   "grid(1) threads(6) {" +
                   body + "}"});
  EXPECT_TRUE(kernel) << kernel.error().message;
  return kernel.value();
}

void expectSameAnswer(const ir::Kernel& kernel) {
  const Judged<oracle::Expectation> expected = oracle::interpret(kernel);
  ASSERT_TRUE(expected) << expected.error().summary;
  for (uint64_t bits = 0; bits < 16; ++bits) {
    const ir::Kernel lowered = toThreads(kernel, optionsFor(bits));
    ASSERT_TRUE(isAtScalarLevel(lowered));
    EXPECT_TRUE(agrees(*expected, runWithoutImpliedBarriers(lowered))) << ir::print(lowered);
  }
}

TEST(Threads, AVarTileIsReadWholeBeforeItChanges) {
  expectSameAnswer(
      parsed("var v = a; v = transpose(v); v += v[0, :]; v[v[:, 0] * 0, 1] = 7; "
             "v[1 +: 7, :] = v[0 +: 7, :]; o = v;"));
}

TEST(Threads, AnAtomicRunsOnceForEachElement) {
  expectSameAnswer(
      parsed("o = a + atomic_add(p, 1)[:, none]; barrier; atomic_add(p[0], sum(a[1], 0));"));
}

TEST(Threads, NoOffsetWrapsBackIntoAPaddedBuffer) {
  expectSameAnswer(
      parsed("o[0] = p[far +: 8]; o[1] = p[huge +: 8]; view w = p[-3 +: 12]; "
             "view x = w[1 +: 8]; o[2] = x; barrier; x = 5;"));
}

TEST(Threads, ASkippedArmReducesNothing) {
  expectSameAnswer(parsed("var n = 0; while n < 8 && sum(a[n], 0) < 1000 { o[n] = n; n += 1; }"));
}

TEST(Threads, AConditionFinishesBeforeItsBranchStarts) {
  expectSameAnswer(
      parsed("shared s: i32[6]; s[thread] = thread; "
             "if s[5 - thread] > 1 { s[thread] = 9; } o[0, thread] = s[5 - thread];"));
}

TEST(Threads, TheJudgeSeesAMissingBarrier) {
  const ir::Kernel lowered = toThreads(parsed("shared s: i32[8, 8]; s = a; o = transpose(s);"), {});
  EXPECT_TRUE(runWithoutImpliedBarriers(lowered));
  const auto result = runWithoutImpliedBarriers(ir::rewrite(
      lowered, [](const ir::Node& node) { return node.is(Op::Barrier) ? ir::Stmt() : node; }));
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().kind, oracle::kind::kSharedRace);
}

TEST(Threads, OnlyFunctionsOfTilesAreInlined) {
  const ir::Kernel kernel =
      parsed("o[0] = scaled(a[1], twice(3));",
             "fn twice(x: i32) -> i32 { return x + x; } "
             "fn scaled(t: i32[8], by: i32) -> i32[8] { return cumsum(t, 0) * twice(by); } ");
  expectSameAnswer(kernel);
  const std::vector<ir::Node> functions = toThreads(kernel, {}).functions;
  ASSERT_EQ(functions.size(), 1);
  EXPECT_EQ(functions[0].variable().name(), "twice");
}

TEST(Threads, AFusedLetTakesNoSharedMemory) {
  const ir::Kernel kernel = parsed("let t = a * 2; o = t + transpose(t);");
  EXPECT_EQ(ir::declaredSharedBytes(toThreads(kernel, {})), 0);
  EXPECT_EQ(ir::declaredSharedBytes(toThreads(kernel, {.fuseLets = false})), 8 * 8 * 4);
}

}  // namespace
}  // namespace tilefuzz::targets
