#include <llvm/Support/xxhash.h>

#include "campaign/folder.h"
#include "campaign/guidance/choice.h"
#include "campaign/guidance/corpus.h"
#include "campaign/guidance/features.h"
#include "campaign/guidance/meaning.h"
#include "campaign/schema.h"
#include "compiler/coverage.h"
#include "generator/generator.h"
#include "oracle/interpreter.h"
#include "targets/builtin/covered.h"
#include "tests/campaign/fixture.h"

namespace tilefuzz::campaign {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> programsIn(Database& database) {
  std::vector<std::string> programs;
  database.run("SELECT program FROM corpus ORDER BY id", {},
               [&](Database::Row& row) { programs.push_back(row.text()); });
  return programs;
}

class CorpusTest : public testing::Test {
 protected:
  CorpusTest() { prepareStore(database, "memory"); }

  Corpus nextNight(const std::string& build, CorpusLimits limits = {}) {
    night = {.number = night.number + 1, .target = {"compiler", "1", build}};
    return {database, night, limits};
  }

  Database database{":memory:"};
  Night night;
};

TEST_F(CorpusTest, KeepsOnlyTheCheapestProgramOfEachFeature) {
  Corpus corpus = nextNight("a");
  corpus.offer({"wide", {1, 2, 3}, 50});
  corpus.offer({"dear", {1, 2}, 60});
  corpus.offer({"left", {1, 2}, 10});
  EXPECT_THAT(programsIn(database), ElementsAre("wide", "left"));
  corpus.offer({"right", {3}, 10});
  corpus.offer({"novel", {1, 4}, 900});
  EXPECT_THAT(programsIn(database), ElementsAre("left", "right", "novel"));
  EXPECT_EQ(corpus.holders().size(), 4);
}

TEST_F(CorpusTest, StaysWithinItsLimits) {
  const CorpusLimits limits{.programs = 2, .programBytes = 8};
  for (const char* build : {"a", "b", "c"}) {
    Corpus corpus = nextNight(build, limits);
    corpus.offer({"far too long", {9}, 1});
    corpus.offer({"two", {1, 2}, 1});
    corpus.offer({"one", {3}, 1});
    corpus.offer({"three", {4, 5, 6}, 1});
    EXPECT_EQ(corpus.holders().size(), 5);
  }
  EXPECT_THAT(programsIn(database), ElementsAre("two", "three", "two", "three"));
}

TEST_F(CorpusTest, TrustsItsFeaturesOnlyForTheBuildThatGaveThem) {
  // Two of these numbers are no features, as in a damaged store.
  nextNight("a").offer({"kept", {1, 0x3FFF'FFFF, 0xBFFF'FFFF, 0xFFFF'FFFF}, 7});
  Corpus same = nextNight("a");
  EXPECT_FALSE(same.nextHeirloom());
  ASSERT_EQ(same.entries().size(), 1);
  EXPECT_THAT(same.entries().begin()->second.specimen.features, ElementsAre(1, 0xBFFF'FFFF));
  EXPECT_EQ(same.entries().begin()->second.specimen.cost, 7);

  Corpus other = nextNight("b");
  EXPECT_THAT(other.holders(), IsEmpty());
  EXPECT_EQ(other.nextHeirloom().value().program, "kept");
}

TEST_F(CorpusTest, GivesAProgramThatFailsThreeNights) {
  nextNight("right").offer({"kept", {1}, 1});
  for (int left = 3; left > 0; --left) {
    Corpus corpus = nextNight("broken");
    corpus.postpone(corpus.nextHeirloom().value());
    EXPECT_FALSE(Corpus(database, night).nextHeirloom());
  }
  EXPECT_THAT(programsIn(database), IsEmpty());
}

TEST(Features, AreThePassesAndTheFormsAndNotTheOperands) {
  const auto of = [](const std::string& body, const std::vector<std::string>& passes = {}) {
    return featuresOf(passes, ".version 8.0\n.target sm_80\n.entry k() {" + body + "}");
  };
  EXPECT_EQ(of("add.s32 a, b, c; @p add.s32 a, a, 1;"), of("add.s32 x, y, z;"));
  EXPECT_NE(of("add.s32 a, b, c;"), of("add.s64 a, b, c;"));
  const Features features = of("ret;", {"ret"});
  ASSERT_EQ(features.size(), 2);
  EXPECT_EQ(kindOf(features[0]), FeatureKind::Pass);
  EXPECT_EQ(kindOf(features[1]), FeatureKind::PtxForm);
  EXPECT_THAT(featuresOf({}, "void kernel() {}"), IsEmpty());
}

triage::Judge builtinJudge(std::vector<std::string> faults = {}) {
  return triage::makeJudge({.faults = std::move(faults), .executor = triage::ExecutorChoice::Sim})
      .value();
}

Features branchesOf(triage::Judge& judge, const std::string& body) {
  const std::string text =
      "kernel k(a: in i32[32] = iota, o: out i32[32]) grid(1) threads(32) {\n" + body + "\n}";
  return dynamic_cast<targets::Covered&>(judge.target())
      .cover(ir::parse({"test", text}).value())
      .value()
      .branches;
}

TEST(Branches, AreThoseOfOneProgramAndNotOfThoseBeforeIt) {
  triage::Judge judge = builtinJudge();
  const Features plain = branchesOf(judge, "o[thread] = a[thread];");
  EXPECT_GT(branchesOf(judge, "for i in 0..3 { o[thread] = a[i]; }").size(), plain.size());
  EXPECT_EQ(branchesOf(judge, "o[thread] = a[thread];"), plain);
}

// Each run leaves the heap in another state, so the next one's nodes lie in another order.
TEST(Branches, DoNotDependOnAddresses) {
  std::ignore = compiler::passNames();  // Their table is built on first use.
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const ir::Kernel kernel = generator::generate(seed);
    const auto branches = [&] { return compiler::cover(kernel, {}).value().branches; };
    const Features first = branches();
    for (int run = 0; run < 3; ++run) ASSERT_EQ(branches(), first) << "seed " << seed;
  }
}

// The right compiler asks whether a quotient is inexact and negative. One with this bug does not.
TEST(Branches, DoNotShowTheCaseThatAFaultForgets) {
  const std::string spared = "o[thread] = a[thread] + floordiv(7, 2);";
  const std::string struck = "o[thread] = a[thread] + floordiv(-7, 2);";
  triage::Judge right = builtinJudge();
  EXPECT_NE(branchesOf(right, spared), branchesOf(right, struck));
  triage::Judge wrong = builtinJudge({"fold-floor-truncates"});
  EXPECT_EQ(branchesOf(wrong, spared), branchesOf(wrong, struck));
}

TEST(Meaning, SeemsAlteredWhereTheAnswerChangesOrTheProgramLosesIt) {
  const auto textOf = [](const std::string& body) {
    return "kernel k(a: in i32[32] = iota, o: out i32[32]) grid(1) threads(32) {\n" + body + "\n}";
  };
  const oracle::Expectation expected =
      oracle::interpret(ir::parse({"test", textOf("o[thread] = a[thread] * 2;")}).value()).value();
  const auto altered = [&](const std::string& body) {
    return seemsAltered(textOf(body), expected);
  };
  EXPECT_FALSE(altered("o[thread] = a[thread] << 1;"));
  EXPECT_TRUE(altered("o[thread] = a[thread] << 2;"));
  EXPECT_TRUE(altered("o[thread] = a[thread + 1] * 2;"));
  EXPECT_FALSE(altered("let idle = a[thread] + 2147483647; o[thread] = a[thread] * 2;"));
}

TEST(Choice, TakesTheCandidateThatAnEarlyPassGetsWrong) {
  triage::Judge judge = builtinJudge({"fold-floor-truncates", "eager-ternary"});
  const auto failures = [&](bool seeks) {
    int failed = 0;
    for (int64_t position = 0; position < 40; ++position) {
      const Advice advice{.taken = std::vector<uint32_t>(compiler::branchCount()),
                          .seeksFailures = seeks};
      const Specimen chosen = choose({.seed = 1, .position = position, .advice = advice}, judge);
      failed +=
          isFinding(judge.examine(ir::parse({"chosen", chosen.program}).value()).outcome.verdict());
    }
    return failed;
  };
  EXPECT_GT(failures(true), failures(false));
}

TEST(Choice, ReachesRareBranchesMoreOftenThanTheGeneratorAlone) {
  triage::Judge judge = builtinJudge();
  const auto reached = [&](bool screens) {
    std::vector<uint32_t> taken(compiler::branchCount());
    for (int64_t position = 0; position < 30; ++position) {
      Search search{.seed = 1, .position = position, .advice = Advice{}};
      if (screens) search.advice->taken = taken;
      for (const Feature branch : choose(search, judge).features) ++taken.at(branch);
    }
    return std::ranges::count_if(taken, [](uint32_t programs) { return programs >= 2; });
  };
  EXPECT_GT(reached(true), reached(false));
}

TEST(Choice, TakesAFreshProgramForOneThatTonightCannotUse) {
  triage::Judge judge = builtinJudge();
  const auto originOf = [&](const std::string& program) {
    return choose({.newestChip = 80, .advice = Advice{.replay = program}}, judge).origin;
  };
  const auto with = [&](const targets::Options& options) {
    return ir::print(targets::withOptions(programAt(1, 0, judge.target(), 80), options));
  };
  EXPECT_EQ(originOf(with({})), Origin::Replayed);
  EXPECT_EQ(originOf(with({{"arch", "sm_90"}})), Origin::Fresh);
  EXPECT_EQ(originOf(with({{"builtin.gone", "1"}})), Origin::Fresh);
  EXPECT_EQ(originOf("no program"), Origin::Fresh);
}

// A compiler with no branches to show, of which a pass fires for each form of the language.
class Telling final : public triage::ScriptedTarget {
 public:
  Telling(Script script, std::string build)
      : ScriptedTarget(std::move(script)), build_(std::move(build)) {}

  [[nodiscard]] targets::Identity identify() const override { return {name(), "1", build_}; }

  Judged<targets::Compiled> compile(const ir::Kernel& kernel,
                                    const targets::PassNames& disabled) override {
    Judged<targets::Compiled> compiled = ScriptedTarget::compile(kernel, disabled);
    const ir::Forms forms = ir::formsOf(kernel);
    for (const ir::Form form : ir::allForms())
      if (compiled && forms.contains(form)) compiled->changedBy.push_back(form.name());
    return compiled;
  }

 private:
  std::string build_;
};

class Guided : public Campaign {
 protected:
  Guided() {
    plan.guided = true;
    plan.reduce = false;
    plan.count = 40;
    plan.jobs = 1;
  }

  Summary against(const std::string& build, const Script& script = always(Match)) {
    plan.makeJudge = [&](auto&) {
      return triage::Judge(std::make_unique<Telling>(script, build),
                           {std::make_unique<triage::ScriptedExecutor>("sim")});
    };
    return run(plan).value();
  }

  std::vector<std::string> corpus() {
    Database database(storePathIn(plan.folder));
    return programsIn(database);
  }
};

int64_t made(const Summary& summary, const char* origin) {
  return summary.tally.count(topic::kOrigins, origin);
}

TEST_F(Guided, GrowsACorpusByThePassesThatFire) {
  const Summary summary = against("a");
  EXPECT_EQ(summary.judged(), 40);
  EXPECT_EQ(summary.distinctPrograms, 40);
  EXPECT_GT(made(summary, "mutated"), 0);
  EXPECT_GT(made(summary, "fresh"), 0);
  EXPECT_EQ(summary.tally.count(topic::kCoverage, "passes"),
            std::ssize(summary.tally.counts(topic::kPasses)));
  EXPECT_EQ(summary.tally.count(topic::kCoverage, "corpus programs"), std::ssize(corpus()));
  EXPECT_LT(corpus().size(), 40);
}

TEST_F(Guided, CarriesItsCorpusOverAndReplaysItOnlyForANewBuild) {
  const int64_t covered = against("a").tally.count(topic::kCoverage, "passes");
  plan.seed = 2;
  plan.count = 4;
  const Summary same = against("a");
  EXPECT_EQ(made(same, "replayed"), 0);
  EXPECT_GE(same.tally.count(topic::kCoverage, "passes"), covered);

  const int64_t kept = std::ssize(corpus());
  plan.seed = 3;
  plan.count = 4 * kept;
  const Summary rebuilt = against("b");
  EXPECT_EQ(made(rebuilt, "replayed"), kept);
  EXPECT_GE(rebuilt.tally.count(topic::kCoverage, "passes"), covered);
  EXPECT_EQ(rebuilt.tally.count(topic::kCoverage, "corpus programs"), std::ssize(corpus()));
}

TEST_F(Guided, KeepsNoProgramThatFails) {
  EXPECT_EQ(against("a", brokenIn("a", Race, ir::Op::For)).news(), 1);
  EXPECT_FALSE(corpus().empty());
  for (const std::string& program : corpus())
    EXPECT_FALSE(holds(ir::parse({"corpus", program}).value(), ir::Op::For)) << program;
}

TEST_F(Guided, FindsThatAProgramOfTheCorpusIsNowRejectedWhateverTheSeed) {
  plan.count = 10;
  against("a");
  plan.seed = 2;
  plan.setup.options = {{"scripted.mode", "strict"}};
  EXPECT_EQ(against("a", always(Rejected)).news(), 0);
  plan.seed = 3;
  plan.setup.options.clear();
  const Summary summary = against("b", always(Rejected));
  ASSERT_EQ(summary.news(), 1);
  EXPECT_EQ(summary.findings.at(0).repro.verdict, Rejected);
}

TEST_F(Guided, IsLeftAloneByAnUnguidedNight) {
  against("a");
  const std::vector<std::string> before = corpus();
  plan.guided = false;
  EXPECT_EQ(against("b").tally.total(topic::kOrigins), 0);
  EXPECT_EQ(corpus(), before);

  const triage::Judge judge = triage::scriptedJudge(always(Match));
  Database(storePathIn(plan.folder))
      .run("SELECT position, hash FROM programs WHERE night = 2", {}, [&](Database::Row& row) {
        const ir::Kernel own = programAt(1, row.integer(), judge.target(), 0);
        EXPECT_EQ(row.integer(), asStored(llvm::xxh3_64bits(ir::print(own))));
      });
}

TEST_F(Guided, DoesNotResumeAnUnguidedNight) {
  plan.guided = false;
  nightUntil(always(Match), [](const Summary&) { return true; });
  plan.guided = true;
  EXPECT_FALSE(night(always(Match)).night.resumed);
}

}  // namespace
}  // namespace tilefuzz::campaign
