#include "campaign/campaign.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "campaign/database.h"
#include "campaign/folder.h"
#include "diagnostic/file.h"
#include "tests/triage/scripted.h"

namespace tilefuzz::campaign {
namespace {

namespace fs = std::filesystem;
using enum Verdict;
using testing::HasSubstr;
using triage::holds;
using triage::IsOn;
using triage::Script;

class Campaign : public testing::Test {
 protected:
  ~Campaign() override { fs::remove_all(plan.folder); }

  Result<Summary> tryNight(const Script& script, const Observer& observer = {}) {
    plan.makeJudge = [&](auto&) { return triage::scriptedJudge(script); };
    return run(plan, observer);
  }
  Summary night(const Script& script, const Observer& observer = {}) {
    return tryNight(script, observer).value();
  }

  // Interrupts a night as soon as its progress meets the condition.
  Summary nightUntil(const Script& script, const std::function<bool(const Summary&)>& condition) {
    bool met = false;
    return night(script, {[&](const Summary& summary) { met = met || condition(summary); },
                          [&] { return met; }});
  }

  Plan plan{.folder = testing::TempDir() + "campaign" + std::to_string(getpid()),
            .seed = 1,
            .count = 20,
            .jobs = 2};
};

Script always(Verdict verdict) {
  return [verdict](auto&, auto&) { return verdict; };
}

Script brokenIn(const std::string& pass, Verdict verdict, ir::Form trigger = ir::Op::Assign) {
  return [=](const ir::Kernel& kernel, const IsOn& on) {
    return on(pass) && holds(kernel, trigger) ? verdict : Match;
  };
}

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
  EXPECT_LE(Database(plan.folder + "/store.sqlite").integer("SELECT count(*) FROM samples"), 2);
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

TEST(Tally, GivesTotalsAndMedians) {
  Tally tally;
  for (const double seconds : {0.000002, 0.0123, 0.5, 0.009, 30.0}) tally.addTime("s", seconds);
  EXPECT_DOUBLE_EQ(tally.timings().at("s").median, 0.012);
  EXPECT_DOUBLE_EQ(tally.timings().at("s").total, 30.521302);
}

}  // namespace
}  // namespace tilefuzz::campaign
