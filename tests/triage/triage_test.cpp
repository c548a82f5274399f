#include <gmock/gmock.h>

#include <set>

#include "tests/triage/scripted.h"
#include "triage/describe.h"
#include "triage/shrink.h"

namespace tilefuzz::triage {
namespace {

using enum Verdict;
using testing::HasSubstr;

ir::Kernel program() {
  return ir::parse({"test", R"(
    kernel k(o: out i32[2, 4], n: i32 = 3) grid(1) threads(4) {
      o[0, thread] = thread * n;
      o[1, thread] = thread ^ n;
    })"})
      .value();
}

Executors both(Verdict simulator, Verdict gpu) {
  return {std::make_unique<ScriptedExecutor>("sim", simulator),
          std::make_unique<ScriptedExecutor>("gpu", gpu)};
}

Outcome outcomeOf(Verdict simulator, Verdict gpu) {
  Judge judge(std::make_unique<ScriptedTarget>([](auto&, auto&) { return Match; }),
              both(simulator, gpu));
  return judge.examine(program()).outcome;
}

TEST(Executors, MakeOneVerdictOfTwo) {
  const std::tuple<Verdict, Verdict, Verdict, bool> cases[] = {
      {Match, Match, Match, false},
      {Race, Match, Race, false},
      {IllegalAccess, Match, IllegalAccess, false},
      {Race, Mismatch, Race, false},
      {Mismatch, Mismatch, Mismatch, false},
      {Mismatch, Match, Mismatch, true},
      {Match, Mismatch, Mismatch, true},
      {Match, IllegalAccess, IllegalAccess, true},
      {Match, CompilerCrash, CompilerCrash, false},
      {Unsupported, Match, Match, false},
      {Unsupported, Hang, Hang, false},
      {Match, Unsupported, Match, false},
      {Unsupported, Unsupported, Unsupported, false},
      {Undefined, Undefined, Unsupported, false}};
  for (const auto& [simulator, gpu, verdict, disagreement] : cases) {
    SCOPED_TRACE(fmt::format("sim {}, gpu {}", nameOf(simulator), nameOf(gpu)));
    const Outcome outcome = outcomeOf(simulator, gpu);
    EXPECT_EQ(outcome.verdict(), verdict);
    EXPECT_EQ(outcome.disagreement, disagreement);
  }
}

TEST(Executors, DoNotDisagreeOnAnOutputThatOnlyOneScheduleGetsWrong) {
  struct TwoSchedules : executor::Executor {
    [[nodiscard]] std::string_view name() const override { return "sim"; }
    Judged<executor::Runs> run(const Source& code, const launch::Launch& launch) override {
      executor::Runs runs = ScriptedExecutor("sim", Match).run(code, launch).value();
      runs.push_back(launch.arguments);
      return runs;
    }
  };
  Judge judge(std::make_unique<ScriptedTarget>([](auto&, auto&) { return Match; }),
              {std::make_unique<TwoSchedules>(), std::make_unique<ScriptedExecutor>("gpu", Match)});
  const Outcome outcome = judge.examine(program()).outcome;
  EXPECT_EQ(outcome.verdict(), Mismatch);
  EXPECT_FALSE(outcome.disagreement);
  EXPECT_THAT(describe(explain(outcome)), HasSubstr("opposite order"));
}

TEST(Executors, PutOnlyBadPtxOnTheCompilerAndNotAWantOfResources) {
  struct Refusing : executor::Executor {
    std::string reason;
    [[nodiscard]] std::string_view name() const override { return "gpu"; }
    Judged<executor::Runs> run(const Source&, const launch::Launch&) override {
      return std::unexpected(Judgement{Undefined, "bad-input", "ptxas refuses the PTX: " + reason});
    }
  };
  const auto verdictFor = [](const char* reason) {
    auto gpu = std::make_unique<Refusing>();
    gpu->reason = reason;
    Judge judge(std::make_unique<ScriptedTarget>([](auto&, auto&) { return Match; }),
                {nullptr, std::move(gpu)});
    return judge.examine(program()).outcome.verdict();
  };
  EXPECT_EQ(verdictFor("Unknown symbol 'x'"), CompilerCrash);
  EXPECT_EQ(verdictFor("Entry function 'k' uses too much shared data"), Rejected);
}

TEST(Executors, ShowTheirDifferences) {
  EXPECT_THAT(describe(explain(outcomeOf(Match, Mismatch))), HasSubstr("the executors disagree"));
  EXPECT_THAT(describe(explain(outcomeOf(Unsupported, Match))),
              testing::ContainsRegex("sim: +unsupported"));
  EXPECT_EQ(describe(explain(outcomeOf(Match, Match))), "match\n");
}

TEST(Executors, MustAgreeOnUnknownCodeUnlessItAllowsSeveralAnswers) {
  const launch::Launch launch{.arguments = oracle::interpret(program())->inputs};
  const std::string code = "match\n" + ir::print(program());
  std::vector<launch::Argument> result;
  EXPECT_EQ(both(Match, Match).runUnknown({"", code}, launch, result).verdict(), Match);
  EXPECT_NE(result, launch.arguments);
  EXPECT_TRUE(both(Match, Mismatch).runUnknown({"", code}, launch, result).disagreement);
  EXPECT_EQ(
      both(Match, Mismatch).runUnknown({"", code + "// ex2.approx"}, launch, result).verdict(),
      Unsupported);
}

TEST(Blame, NamesThePassAtWhichItFirstGoesWrong) {
  using Names = targets::PassNames;
  const std::pair<Names, Blame> cases[] = {
      {{"a"}, {"a"}},
      {{"c"}, {"c"}},
      {{"a", "c"}, {"c", {"a"}}},
      {{"b", "llvm"}, {"b", {"llvm"}}},
      {{"llvm"}, {"llvm"}},
      {{"nvptx"}, {"nvptx"}},
      {{"llvm", "nvptx"}, {"nvptx", {"llvm"}}},
      {{"a", "b", "llvm", "nvptx"}, {"b", {"a", "llvm", "nvptx"}}},
      {{}, {"back-end"}}};
  for (const auto& [needed, expected] : cases) {
    Judge judge = scriptedJudge(
        [&](auto&, const IsOn& on) { return std::ranges::all_of(needed, on) ? Race : Match; });
    const Blame found = blame(judge, judge.examine(program()));
    EXPECT_EQ(found.culprit, expected.culprit);
    EXPECT_EQ(found.accomplices, expected.accomplices);
  }
}

TEST(Blame, SeesThroughALaterPassThatChangesTheSymptom) {
  Judge judge = scriptedJudge([](auto&, const IsOn& on) {
    if (!on("a")) return Match;
    return on("c") ? Race : Mismatch;
  });
  EXPECT_EQ(locate(judge, judge.examine(program())).culprit, "a");
}

TEST(Blame, NamesNoPassForAFailureThatDoesNotRepeat) {
  int runs = 0;
  Judge judge = scriptedJudge([&](auto&, auto&) { return ++runs == 1 ? Race : Match; });
  EXPECT_EQ(locate(judge, judge.examine(program())).culprit, kUnrepeatable);
}

// It shows a bug in one run of three.
struct Fickle final : executor::Executor {
  int runs = 0;
  [[nodiscard]] std::string_view name() const override { return "gpu"; }
  Judged<executor::Runs> run(const Source& code, const launch::Launch& launch) override {
    const auto verdict = runs++ % 3 == 0 ? std::nullopt : std::optional(Match);
    return ScriptedExecutor("gpu", verdict).run(code, launch);
  }
};

TEST(Blame, GivesAWrongOutputOnTheGpuSeveralRunsToShow) {
  Judge judge(
      std::make_unique<ScriptedTarget>([](auto&, auto& on) { return on("b") ? Mismatch : Match; }),
      {.gpu = std::make_unique<Fickle>()});
  EXPECT_EQ(locate(judge, judge.examine(program())).culprit, "b");
}

TEST(Blame, TellsACrashOfTheCodeGeneratorFromOneBeforeIt) {
  for (const char* pass : {"b", "llvm", "nvptx"}) {
    Judge judge = scriptedJudge([&](auto&, auto& on) { return on(pass) ? CompilerCrash : Match; });
    EXPECT_EQ(blame(judge, judge.examine(program())).culprit, pass);
  }
}

TEST(Shrink, WaitsOutAnEndlessCompilationOnlyAtItsStartAndItsEnd) {
  struct Endless final : ScriptedTarget {
    using ScriptedTarget::ScriptedTarget;
    int fullWaits = 0;
    Judged<targets::Compiled> compile(const ir::Kernel& kernel,
                                      const targets::PassNames& disabled) override {
      Judged<targets::Compiled> compiled = ScriptedTarget::compile(kernel, disabled);
      if (compiled) return compiled;
      fullWaits += kernel.option("scripted.timeout") == "6" ? 0 : 1;
      return std::unexpected(Judgement{CompilerCrash, "ran out of time"});
    }
  };
  auto owned = std::make_unique<Endless>([](const ir::Kernel& kernel, const IsOn& on) {
    return on("b") && holds(kernel, ir::Op::Mul) ? CompilerCrash : Match;
  });
  const Endless& target = *owned;
  Judge judge(std::move(owned), {std::make_unique<ScriptedExecutor>("sim")});
  const Shrunk shrunk = shrink(judge, judge.examine(program()), {});
  EXPECT_EQ(shrunk.blame.culprit, "b");
  EXPECT_EQ(ir::countStatements(shrunk.failure.kernel), 1);
  EXPECT_FALSE(shrunk.failure.kernel.option("scripted.timeout"));
  EXPECT_EQ(target.fullWaits, 2);
}

TEST(Shrink, GoesBackToItsLastStepThatMissesTheWholeTimeLimit) {
  // One store makes it slow, and two make it endless.
  struct Slow final : ScriptedTarget {
    using ScriptedTarget::ScriptedTarget;
    Judged<targets::Compiled> compile(const ir::Kernel& kernel,
                                      const targets::PassNames& disabled) override {
      if (ir::countStatements(kernel) < (kernel.option("scripted.timeout") ? 1 : 2))
        return ScriptedTarget::compile(kernel, disabled);
      return std::unexpected(Judgement{CompilerCrash, "ran out of time"});
    }
  };
  Judge judge(std::make_unique<Slow>([](auto&, auto&) { return Match; }),
              {std::make_unique<ScriptedExecutor>("sim")});
  std::string text = "kernel k(o: out i32[16]) grid(1) threads(1) {";
  for (int cell = 0; cell < 16; ++cell) text += fmt::format("o[{}] = 1;", cell);
  const Shrunk shrunk = shrink(judge, judge.examine(ir::parse({"test", text + "}"}).value()), {});
  EXPECT_EQ(shrunk.failure.outcome.verdict(), CompilerCrash);
  EXPECT_THAT(ir::countStatements(shrunk.failure.kernel),
              testing::AllOf(testing::Ge(2), testing::Lt(16)));
}

// Its verdict depends on the code and on the level of its assembler.
struct Assembling final : executor::Executor {
  std::function<Judgement(const Source&, int level)> judge;

  [[nodiscard]] std::string_view name() const override { return "gpu"; }
  Judged<executor::Runs> run(const Source& code, const launch::Launch& launch) override {
    return runAtLevel(code, launch, 3);
  }
  Judged<executor::Runs> runAtLevel(const Source& code, const launch::Launch& launch,
                                    int level) override {
    const Judgement judgement = judge(code, level);
    if (judgement.verdict != Match) return std::unexpected(judgement);
    return ScriptedExecutor("gpu", Match).run(code, launch);
  }
};

// Its code says `hang` with the pass "b" on, which only this GPU may heed.
Judge judgeWithGpu(Verdict simulator, decltype(Assembling::judge) onGpu) {
  auto gpu = std::make_unique<Assembling>();
  gpu->judge = std::move(onGpu);
  return {std::make_unique<ScriptedTarget>([](auto&, auto& on) { return on("b") ? Hang : Match; }),
          {std::make_unique<ScriptedExecutor>("sim", simulator), std::move(gpu)}};
}

Judgement wrongIf(bool wrong, std::string summary = "") {
  return {wrong ? IllegalAccess : Match, "", std::move(summary)};
}

TEST(Blame, NamesPtxasWithTheLeastLevelThatFails) {
  std::set<std::string> signatures;
  for (const Verdict simulator : {Match, Unsupported}) {
    for (const int least : {1, 2, 3}) {
      Judge judge =
          judgeWithGpu(simulator, [&](auto&, int level) { return wrongIf(level >= least); });
      const Case failure = judge.examine(program());
      const Blame found = locate(judge, failure);
      EXPECT_EQ(found.culprit, kAssembler);
      Judgement judgement;
      addBlame(judgement, found);
      EXPECT_THAT(describe(judgement), HasSubstr(fmt::format("fails at -O{}", least)));
      signatures.insert(signatureOf(failure.outcome, found));
    }
  }
  EXPECT_EQ(signatures.size(), 3U);
}

TEST(Blame, SparesPtxasUnlessSomeLevelIsRight) {
  const auto culprit = [](Verdict simulator, decltype(Assembling::judge) onGpu) {
    Judge judge = judgeWithGpu(simulator, std::move(onGpu));
    return blame(judge, judge.examine(program())).culprit;
  };
  EXPECT_EQ(culprit(Match, [](auto&, int) { return wrongIf(true); }), kExecutors);
  EXPECT_EQ(
      culprit(Match, [](auto&, int level) { return Judgement{level < 3 ? Unsupported : Hang}; }),
      kExecutors);
  int runs = 0;
  EXPECT_EQ(culprit(Match, [&](auto&, int) { return wrongIf(++runs == 1); }), kUnrepeatable);
  EXPECT_EQ(
      culprit(Unsupported, [](const Source& code, int) { return wrongIf(code.line(1) == "hang"); }),
      "b");
  // A race, which slow code hides.
  EXPECT_EQ(culprit(Unsupported,
                    [&](const Source& code, int level) {
                      return wrongIf(code.line(1) == "hang" && level > 0, std::to_string(++runs));
                    }),
            "b");
  // One that always ends alike.
  EXPECT_EQ(
      culprit(Unsupported, [](const Source& code,
                              int level) { return wrongIf(code.line(1) == "hang" && level > 1); }),
      "b");
}

TEST(Shrink, DoesNotSlideToABugOfPtxasAtAnotherLevel) {
  for (const int other : {0, 1, 3}) {
    Judge judge = judgeWithGpu(Match, [&](const Source& code, int level) {
      return wrongIf(level >= (code.text.contains('^') ? 2 : other));
    });
    const Shrunk shrunk = shrink(judge, judge.examine(program()), {});
    EXPECT_THAT(shrunk.blame.levels.wrong, testing::ElementsAre(2, 3));
    EXPECT_EQ(ir::countStatements(shrunk.failure.kernel), 1);
  }
}

TEST(Signature, MergesTheSymptomsOfOnePassButNotCrashes) {
  const auto signature = [](Verdict verdict, const char* kind, const char* culprit) {
    return signatureOf({{verdict, kind}}, {culprit});
  };
  EXPECT_EQ(signature(Race, "x", "a"), signature(Mismatch, "y", "a"));
  EXPECT_NE(signature(Race, "x", "a"), signature(Race, "x", "b"));
  EXPECT_NE(signature(Race, "x", "llvm"), signature(Mismatch, "x", "llvm"));
  EXPECT_NE(signature(CompilerCrash, "x", "a"), signature(CompilerCrash, "y", "a"));
}

TEST(Shrink, DoesNotSlideToAnotherBugWithTheSameSymptom) {
  Judge judge = scriptedJudge([](const ir::Kernel& kernel, const IsOn& on) {
    return on(holds(kernel, ir::Op::Xor) ? "c" : "a") ? Race : Match;
  });
  const Shrunk shrunk = shrink(judge, judge.examine(program()), {});
  EXPECT_EQ(shrunk.blame.culprit, "c");
  EXPECT_EQ(ir::countStatements(shrunk.failure.kernel), 1);
}

TEST(Shrink, KeepsTheEarlierOfTwoBugsThatOneProgramShows) {
  Judge judge = scriptedJudge([](const ir::Kernel& kernel, const IsOn& on) {
    return on("c") || (on("a") && holds(kernel, ir::Op::Xor)) ? Race : Match;
  });
  EXPECT_EQ(shrink(judge, judge.examine(program()), {}).blame.culprit, "a");
}

TEST(Shrink, KeepsItsResultThoughTheGpuFailsOnlyNowAndThen) {
  Judge judge(std::make_unique<ScriptedTarget>([](auto& kernel, auto& on) {
                return on("b") && holds(kernel, ir::Op::Xor) ? Mismatch : Match;
              }),
              {.gpu = std::make_unique<Fickle>()});
  Bench bench(judge);
  const Shrunk shrunk = shrink(bench, bench.examine(program(), kPatientGpuTries), {});
  EXPECT_EQ(shrunk.blame.culprit, "b");
  EXPECT_EQ(ir::countStatements(shrunk.failure.kernel), 1);
}

TEST(Describe, QuotesACommandForTheShell) {
  EXPECT_EQ(commandFor("run", "it's here.tile", {.faults = {"f"}}),
            R"(tilefuzz run 'it'\''s here.tile' --fault f)");
}

}  // namespace
}  // namespace tilefuzz::triage
