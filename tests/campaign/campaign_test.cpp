#include <csignal>

#include "campaign/database.h"
#include "campaign/folder.h"
#include "diagnostic/file.h"
#include "targets/worker.h"
#include "tests/campaign/fixture.h"

namespace tilefuzz::campaign {
namespace {

void expectReduced(const Finding& finding) {
  EXPECT_TRUE(finding.repro.reduced);
  EXPECT_LE(finding.repro.statements, 12);
  EXPECT_LT(finding.repro.program.size(), finding.original.size());
}

TEST_F(Campaign, FilesAFloodAsOneReducedFinding) {
  plan.count = 60;
  const Summary summary = night(brokenIn("b", Race));
  ASSERT_EQ(summary.findings.size(), 1U);
  const Finding& finding = summary.findings.front();
  EXPECT_EQ(finding.repro.blame, "b");
  expectReduced(finding);
  EXPECT_GT(finding.count, 32);
  EXPECT_EQ(finding.count, summary.tally.count(topic::kVerdicts, "race"));
  EXPECT_EQ(readFile(reproPath(plan.folder, finding)).value(), finding.repro.program);
  EXPECT_EQ(finding.programs.size(), 20U);
  const fs::path others = fs::path(reproPath(plan.folder, finding)).replace_filename("others");
  EXPECT_GE(std::distance(fs::directory_iterator(others), {}), 19);
  EXPECT_LE(Database(plan.folder + "/store.sqlite").integer("SELECT count(*) FROM repros"), 4);
}

TEST_F(Campaign, ReducesACrashAndGoesOn) {
  const Summary summary = night(brokenIn("c", CompilerCrash, ir::Op::For));
  EXPECT_EQ(summary.programs(), 20);
  ASSERT_EQ(summary.findings.size(), 1U);
  EXPECT_EQ(summary.findings.front().repro.verdict, CompilerCrash);
  expectReduced(summary.findings.front());
}

TEST_F(Campaign, KeepsTwoBugsApartAndStopsAtTheLimit) {
  const Script two = [](const ir::Kernel& kernel, const IsOn& on) {
    return on(holds(kernel, ir::Op::For) ? "a" : "b") ? Race : Match;
  };
  plan.reduce = false;
  plan.maxFindings = 1;
  EXPECT_EQ(night(two).news(), 1);
  plan.maxFindings = std::nullopt;
  const Summary second = night(two);
  EXPECT_EQ(second.findings.size(), 2U);
  EXPECT_EQ(second.news(), 1);
}

TEST_F(Campaign, ReducesAfterAResumeWhatItFoundBefore) {
  const Script bug = brokenIn("a", Race);
  const Summary first = nightUntil(bug, [](const Summary& now) { return now.unreduced > 0; });
  EXPECT_TRUE(first.interrupted);
  EXPECT_EQ(first.unreduced, 1);
  EXPECT_FALSE(first.findings.at(0).repro.reduced);
  EXPECT_TRUE(fs::exists(reproPath(plan.folder, first.findings.at(0))));
  plan.count = 1;
  plan.seed = std::nullopt;
  const Summary second = night(bug);
  EXPECT_TRUE(second.night.resumed);
  EXPECT_EQ(second.news(), 1);
  EXPECT_EQ(second.unreduced, 0);
  EXPECT_TRUE(second.findings.at(0).repro.reduced);
}

TEST_F(Campaign, AFindingStaysNewUntilANightHasFinishedWithIt) {
  const Script bug = brokenIn("a", Race);
  nightUntil(bug, [](const Summary& now) { return now.news() > 0; });
  plan.seed = 2;
  plan.count = 1;
  EXPECT_EQ(night(bug).findings.at(0).state, State::New);
  EXPECT_EQ(night(bug).findings.at(0).state, State::Known);
  EXPECT_EQ(night(always(Unsupported)).findings.at(0).state, State::Known);
  EXPECT_EQ(night(always(Match)).findings.at(0).state, State::Fixed);
}

TEST_F(Campaign, ARejectionIsAFindingOnlyIfTheProgramOnceMatched) {
  plan.count = 3;
  const Summary first = night(always(Rejected));
  EXPECT_EQ(first.judged(), 0);
  EXPECT_EQ(first.news(), 0);
  EXPECT_GT(night(always(Match)).judged(), 0);
  const Summary third = night(always(Rejected));
  EXPECT_EQ(third.news(), 1);
  EXPECT_EQ(third.findings.at(0).repro.verdict, Rejected);
}

TEST_F(Campaign, KeepsTheCountOfAFloodOverAResume) {
  plan.count = 40;
  plan.reduce = false;
  night(always(Race));
  Database(plan.folder + "/store.sqlite").runScript("UPDATE nights SET finished = 0");
  plan.count = 45;
  EXPECT_EQ(night(always(Race)).findings.at(0).count, 45);
}

TEST_F(Campaign, ARejectionUnderOtherOptionsIsNoFinding) {
  plan.count = 3;
  night(always(Match));
  plan.setup.options = {{"arch", "sm_75"}};
  EXPECT_EQ(night(always(Rejected)).news(), 0);
}

TEST_F(Campaign, ACrashThatBecomesARejectionIsFixed) {
  plan.count = 1;
  night(always(CompilerCrash));
  EXPECT_EQ(night(always(Rejected)).findings.at(0).state, State::Fixed);
}

TEST_F(Campaign, ANightWhoseFilesCannotBeWrittenIsNotFinished) {
  plan.reduce = false;
  const std::string findings = plan.folder + "/findings";
  const Observer obstruct{[&](const Summary& summary) {
    if (summary.programs() < plan.count || summary.findings.empty()) return;
    fs::remove_all(findings);
    EXPECT_TRUE(writeFile(findings, "in the way"));
  }};
  ASSERT_FALSE(tryNight(brokenIn("a", Race), obstruct));
  fs::remove(findings);
  EXPECT_EQ(night(brokenIn("a", Race)).news(), 1);
}

TEST_F(Campaign, ReplacesAWorkerThatHasGrown) {
  plan.jobs = 1;
  plan.count = 48;
  const Script leaky = [](auto&, auto&) {
    static std::vector<std::string> leaked;
    leaked.emplace_back(8 << 20, 'x');
    return leaked.size() > 30 ? CompilerCrash : Match;
  };
  EXPECT_EQ(night(leaky).tally.count(topic::kVerdicts, "match"), 48);
}

TEST(Worker, ThatCannotAllocateHasNotCrashed) {
  targets::Worker worker([](std::string_view) -> std::string { throw std::bad_alloc(); });
  EXPECT_EQ(worker.ask("", std::chrono::minutes(1)).error().verdict, Unsupported);
}

TEST_F(Campaign, CountsACrashOfItsOwnWorkerAndKeepsAnExample) {
  const Summary summary = night([](const ir::Kernel& kernel, auto&) {
    if (holds(kernel, ir::Op::For)) std::abort();
    return Match;
  });
  EXPECT_EQ(summary.programs(), 20);
  EXPECT_GT(summary.judged(), 0);
  EXPECT_GT(summary.tally.count(topic::kUnjudged, "unsupported internal-error"), 0);
  EXPECT_THAT(readFile(unjudgedFolder(plan.folder) + "/unsupported-internal-error.tile").value(),
              HasSubstr("tilefuzz gen --seed 1 --index"));
}

// The kernel ends a process that is out of memory in this way.
TEST_F(Campaign, JudgesTheProgramOfAKilledWorkerAgain) {
  plan.count = 4;
  const std::string mark = plan.folder + "/killed";
  const Summary summary = night([&](auto&, auto&) {
    if (fs::create_directory(mark)) std::raise(SIGKILL);
    return Match;
  });
  EXPECT_TRUE(fs::exists(mark));
  EXPECT_EQ(summary.judged(), 4);
}

TEST_F(Campaign, LosesNothingWhenItCannotWriteAFinding) {
  const Script bug = brokenIn("a", Race);
  ASSERT_TRUE(makeFolder(plan.folder) && writeFile(plan.folder + "/findings", "in the way"));
  const Result<Summary> blocked = tryNight(bug);
  ASSERT_FALSE(blocked);
  EXPECT_THAT(blocked.error().message, HasSubstr("cannot create the folder"));
  fs::remove(plan.folder + "/findings");
  plan.count = 1;
  EXPECT_EQ(night(bug).news(), 1);
}

TEST_F(Campaign, RefusesAStoreOfAnotherFormat) {
  plan.count = 1;
  night(always(Match));
  Database(plan.folder + "/store.sqlite").runScript("PRAGMA user_version = 99");
  const Result<Summary> summary = tryNight(always(Match));
  ASSERT_FALSE(summary);
  EXPECT_THAT(summary.error().message, HasSubstr("format version 99"));
}

TEST_F(Campaign, NamesTheDamageInAStore) {
  plan.count = 3;
  plan.reduce = false;
  for (const auto& [change, message] : std::map<std::string, std::string>{
           {"UPDATE programs SET position = -5 WHERE position = 0", R"('position' holds "-5")"},
           {"UPDATE counts SET amount = 1 << 62", R"('amount' holds "4611686018427387904")"},
           {"UPDATE nights SET shards = 1 << 30", "'shards' holds"},
           {"UPDATE nights SET shards = 2, shard = 2", R"("2", and must be from -1 to 1)"},
           {"UPDATE states SET first_seconds = 9e999", "'first_seconds' holds"},
           {"UPDATE findings SET id = '../away'; UPDATE states SET finding = '../away'",
            R"('id' holds "../away", and must be letters and digits)"}}) {
    fs::remove_all(plan.folder);
    night(brokenIn("a", Mismatch));
    Database(storePathIn(plan.folder)).runScript("UPDATE nights SET finished = 0; " + change);
    const Result<Summary> summary = tryNight(brokenIn("a", Mismatch));
    ASSERT_FALSE(summary) << change;
    EXPECT_THAT(summary.error().message, HasSubstr("store.sqlite is damaged: its column"));
    EXPECT_THAT(summary.error().message, HasSubstr(message));
    EXPECT_FALSE(fs::exists(plan.folder + "/away"));
  }
}

TEST_F(Campaign, ResumesPastAProgramThatIsFarAhead) {
  plan.count = 3;
  night(always(Match));
  Database(storePathIn(plan.folder))
      .runScript(
          "UPDATE nights SET finished = 0; "
          "UPDATE programs SET position = 1 << 59 WHERE position = 1");
  EXPECT_TRUE(night(always(Match)).night.resumed);
  EXPECT_EQ(Database(storePathIn(plan.folder)).integer("SELECT count(*) FROM programs"), 4);
}

TEST_F(Campaign, KeepsTheWrongCellsOfARepro) {
  plan.count = 3;
  for (const bool reduce : {false, true}) {
    plan.reduce = reduce;
    const std::string cells = night(brokenIn("a", Mismatch)).findings.at(0).repro.cells;
    EXPECT_THAT(cells, testing::MatchesRegex(R"(\{"buffer":"\w+","shape":\[[0-9,]+\],)"
                                             R"("wrong":[1-9][0-9]*,"runs":\[\[.*\]\]\})"));
    EXPECT_EQ(Database(storePathIn(plan.folder))
                  .integer("SELECT count(*) FROM findings WHERE cells = ?", {cells}),
              1);
  }
}

TEST_F(Campaign, MigratesAStoreOfTheFirstFormat) {
  ASSERT_TRUE(makeFolder(plan.folder));
  Database(storePathIn(plan.folder)).runScript(readFile("tests/campaign/format1.sql").value());
  plan.count = 1;
  plan.reduce = false;
  // Pass a has the bug of the old finding, and pass b that of the failure that was left waiting.
  const Summary summary = night([](const ir::Kernel& kernel, const IsOn& on) {
    if (kernel.name == "found") return on("a") ? Mismatch : Match;
    return kernel.name == "waiting" && on("b") ? Race : Match;
  });
  EXPECT_EQ(summary.night.number, 2);
  ASSERT_EQ(summary.findings.size(), 2U);
  const auto old = std::ranges::find(summary.findings, findingId("scripted", "a"), &Finding::id);
  ASSERT_NE(old, summary.findings.end());
  EXPECT_EQ(old->state, State::Known);
  EXPECT_EQ(old->repro.cells, R"({"buffer":"o","shape":[2,3],"wrong":2,"runs":[[1,1],[4,1]]})");
  EXPECT_THAT(old->profile.core, testing::Contains("threads"));
  EXPECT_EQ(summary.news(), 1);
  Database store(storePathIn(plan.folder));
  EXPECT_EQ(store.integer("PRAGMA user_version"), 2);
  EXPECT_EQ(store.integer("SELECT programs FROM states WHERE night = 1"), 7);
}

TEST_F(Campaign, KeepsABoundedStoreThroughAFlood) {
  plan.count = 100;
  plan.reduce = false;
  EXPECT_GT(night(brokenIn("b", Race)).findings.at(0).count, 60);
  EXPECT_EQ(Database(storePathIn(plan.folder)).integer("SELECT count(*) FROM failures"), 20);
  plan.count = 1;
  for (int nights = 0; nights < 8; ++nights) night(always(Match));
  Database store(storePathIn(plan.folder));
  EXPECT_EQ(store.integer("SELECT count(*) FROM failures"), 0);
  EXPECT_EQ(store.integer("SELECT count(*) FROM programs"), 7);
}

TEST(Worker, ThatIsTerminatedHasNotCrashed) {
  targets::Worker worker([](std::string_view) { return std::to_string(std::raise(SIGTERM)); });
  EXPECT_EQ(worker.ask("", std::chrono::minutes(1)).error().verdict, Unsupported);
}

TEST(Tally, GivesTotalsAndMedians) {
  Tally tally;
  for (const double seconds : {0.000002, 0.0123, 0.5, 0.009, 30.0}) tally.addTime("s", seconds);
  EXPECT_DOUBLE_EQ(tally.timings().at("s").median, 0.012);
  EXPECT_DOUBLE_EQ(tally.timings().at("s").total, 30.521302);
}

}  // namespace
}  // namespace tilefuzz::campaign
