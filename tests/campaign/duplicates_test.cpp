// One bug is one finding, however the night is run, and known bugs hide no others.
#include "campaign/backlog.h"
#include "campaign/database.h"
#include "campaign/folder.h"
#include "campaign/ledger.h"
#include "diagnostic/file.h"
#include "tests/campaign/fixture.h"

namespace tilefuzz::campaign {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;
using triage::Traits;

bool has(const ir::Kernel& kernel, const char* trait) {
  return triage::traitsOf(kernel).contains(trait);
}

// Pass b has two bugs, and pass c a third.
Verdict threeBugs(const ir::Kernel& kernel, const IsOn& on) {
  if (on("b") && (holds(kernel, ir::Op::For) || has(kernel, "atomic"))) return Race;
  return on("c") && holds(kernel, ir::Op::If) ? Hang : Match;
}

// All that two nights of the same programs must agree on.
std::string digest(const Summary& summary) {
  std::string text =
      fmt::format("{} programs, {} distinct\n", summary.programs(), summary.distinctPrograms);
  for (const auto& [form, count] : summary.tally.counts(topic::kForms))
    text += fmt::format("{} {} ", form, count);
  for (const Finding& finding : summary.findings) {
    text += fmt::format("\n{} {} of {}:", finding.id, nameOf(finding.state), finding.count);
    for (const auto& [position, program] : finding.programs) text += fmt::format(" {}", position);
    text += "\n" + finding.repro.program;
  }
  return text;
}

triage::KnownBugs accepted(const std::string& bugs) {
  triage::KnownBugs known =
      triage::parseKnownBugs({"bugs.json", R"({"bugs": [)" + bugs + "]}"}).value();
  known.accepted = true;
  return known;
}

class Duplicates : public Campaign {
 protected:
  Duplicates() { plan.count = 24; }
  ~Duplicates() override { plan.folder = top; }

  Summary nightIn(const std::string& name) {
    plan.folder = top + "/" + name;
    return night(threeBugs);
  }

  const std::string top = plan.folder;
};

TEST_F(Duplicates, TwoBugsOfOnePassStayTwoWhateverTheWorkersAndInterrupts) {
  plan.count = 80;  // Few programs have a branch and neither of b's triggers.
  plan.jobs = 1;
  const Summary alone = nightIn("alone");
  std::vector<std::string> ofB;
  for (const Finding& finding : alone.findings)
    if (finding.repro.blame == "b") ofB.push_back(finding.id);
  EXPECT_EQ(alone.findings.size(), 3U) << digest(alone);
  EXPECT_EQ(ofB.size(), 2U);
  EXPECT_THAT(ofB, testing::Contains(findingId("scripted", "b")));

  plan.jobs = 3;
  plan.folder = top + "/disturbed";
  for (const int programs : {2, 9})
    nightUntil(threeBugs, [&](const Summary& now) { return now.programs() >= programs; });
  EXPECT_EQ(digest(night(threeBugs)), digest(alone));

  plan.count = 1;
  const Summary next = night(brokenIn("b", Race, ir::Op::For));
  EXPECT_EQ(std::ranges::count(next.findings, State::Known, &Finding::state), 1);
  EXPECT_EQ(std::ranges::count(next.findings, State::Fixed, &Finding::state), 2);
}

TEST_F(Duplicates, MergedShardsAreOneCampaignHoweverTheyAreGrouped) {
  const std::string whole = digest(nightIn("whole"));
  for (int index = 0; index < 3; ++index) {
    plan.sharding = {3, index};
    EXPECT_EQ(nightIn(std::to_string(index)).programs(), 8);
  }
  EXPECT_TRUE(nightIn("2").night.resumed);

  // The plan names the built-in compiler, so the merges do without the scripted one.
  plan.sharding = {};
  const auto merge = [&](const std::vector<std::string>& names, const std::string& into) {
    plan.shards.clear();
    for (const std::string& name : names) plan.shards.push_back(top + "/" + name);
    return nightIn(into);
  };
  const Summary all = merge({"2", "0", "1", "0"}, "all");
  EXPECT_FALSE(all.hadCompiler);
  EXPECT_EQ(digest(all), whole);
  EXPECT_EQ(digest(merge({"0", "1", "2"}, "all")), whole);
  EXPECT_THAT(merge({"1", "2"}, "some").merger.missing, ElementsAre(0));
  EXPECT_EQ(digest(merge({"some", "0"}, "nested")), whole);
  const Summary completed = merge({"0"}, "some");
  EXPECT_EQ(digest(completed), whole);
  EXPECT_EQ(std::distance(fs::directory_iterator(top + "/some/findings"), {}),
            std::ssize(completed.findings));
}

constexpr const char* kLoopBug = R"({"name": "loops", "link": "https://example.org/1",
    "target": "scripted", "blame": "a", "traits": ["loop"], "cure": {"safe": "on"}})";

TEST_F(Campaign, AKnownBugIsOnlyNamedUnlessItIsAccepted) {
  plan.count = 8;
  plan.knownBugs = accepted(kLoopBug);
  plan.knownBugs.accepted = false;
  const Summary summary = night(brokenIn("a", Race, ir::Op::For));
  ASSERT_EQ(summary.findings.size(), 1U);
  EXPECT_EQ(summary.findings.front().state, State::New);
  EXPECT_THAT(reportOn(plan.folder, summary.findings.front(), plan.setup),
              HasSubstr("loops (https://example.org/1)"));
  EXPECT_EQ(Database(storePathIn(plan.folder))
                .integer("SELECT count(*) FROM findings WHERE known_bug = 'loops' AND "
                         "known_link = 'https://example.org/1'"),
            1);
}

TEST_F(Campaign, ACureShowsTheBugBehindAKnownOne) {
  // The bug of pass c is only in programs that have the earlier bug of pass a too.
  const auto bugs = [](bool both) {
    return [both](const ir::Kernel& kernel, const IsOn& on) {
      if (!holds(kernel, ir::Op::For)) return Match;
      if (on("a") && !kernel.option("scripted.safe")) return Race;
      return both && on("c") && holds(kernel, ir::Op::If) ? Hang : Match;
    };
  };
  EXPECT_EQ(night(bugs(true)).findings.size(), 1U);
  fs::remove_all(plan.folder);

  plan.knownBugs = accepted(kLoopBug);
  const Summary known = night(bugs(false));
  EXPECT_EQ(known.news(), 0);
  EXPECT_EQ(known.findings.at(0).knownBug, "loops");
  EXPECT_GT(known.findings.at(0).count, 4);
  EXPECT_EQ(Database(storePathIn(plan.folder)).integer("SELECT count(*) FROM failures WHERE filed"),
            1);

  const Summary behind = night(bugs(true));
  ASSERT_EQ(behind.news(), 1);
  EXPECT_EQ(std::ranges::find(behind.findings, State::New, &Finding::state)->repro.blame, "c");
}

Sighting failing(int64_t position, const Traits& program, const Traits& repro = {}) {
  const Failure failure{.signature = "a", .blame = "a", .program = "long", .traits = program};
  return {{1, position},
          0,
          failure,
          Failure{.signature = "a", .blame = "a", .reduced = true, .traits = repro}};
}

TEST(Ledger, ReducesWhatNoFindingExplainsAndSamplesTheRest) {
  Ledger ledger({"scripted"}, {});
  const Traits all = {"loop", "atomic", "shared", "view"};
  EXPECT_EQ(ledger.needOf(failing(0, all)), Need::First);
  const std::string id = ledger.file(failing(0, all, {"loop", "shared"})).id;
  EXPECT_EQ(ledger.needOf(failing(1, all)), Need::None);
  EXPECT_EQ(ledger.needOf(failing(2, {"loop"})), Need::Suspect);
  EXPECT_EQ(ledger.file(failing(2, {"loop"}, {"loop"})).id, id);
  EXPECT_EQ(ledger.needOf(failing(3, {"loop"})), Need::None);

  int samples = 0;
  for (int64_t position = 4; position < 100'000; position += 50) {
    if (ledger.needOf(failing(position, all)) == Need::None) continue;
    ledger.file(failing(position, all, {"loop"}));
    ++samples;
  }
  EXPECT_EQ(samples, 6);
  EXPECT_NE(ledger.file(failing(1'000'000, all, {"atomic", "view"})).id, id);
}

TEST(Ledger, AsksMoreOfEachFurtherFindingOfAPass) {
  Ledger ledger({"scripted"}, {});
  const Traits all = {"loop", "atomic", "view", "barrier", "shift", "abs"};
  int64_t position = 0;
  const auto findingsAfter = [&](const Traits& repro) {
    ledger.file(failing(position++, all, repro));
    return ledger.findings().size();
  };
  EXPECT_EQ(findingsAfter({"loop"}), 1U);
  EXPECT_EQ(findingsAfter({"atomic"}), 2U);
  EXPECT_EQ(findingsAfter({"view"}), 2U);
  EXPECT_EQ(findingsAfter({"barrier", "shift", "abs", "math"}), 3U);
}

TEST(Ledger, KeepsWhatAKnownBugDoesNotDescribeApartFromIt) {
  Ledger ledger({"scripted"},
                accepted(R"({"name": "x", "target": "scripted", "traits": ["loop", "shared"]})"));
  const Traits all = {"loop", "shared"};
  EXPECT_EQ(ledger.file(failing(0, all, all)).state, State::Known);
  EXPECT_EQ(ledger.file(failing(1, all, {"loop"})).state, State::New);
}

TEST(Ledger, SuspectsWhatTheCureOfAnotherBugMends) {
  Ledger ledger({"scripted"}, accepted(kLoopBug));
  Sighting sighting = failing(1, {"loop", "shared"});
  ledger.file(failing(0, {"loop"}, {"loop"}));
  sighting.failure.curedBy = "loops";
  EXPECT_EQ(ledger.needOf(sighting), Need::None);
  sighting.failure.curedBy = "another";
  EXPECT_EQ(ledger.needOf(sighting), Need::Suspect);
}

TEST_F(Campaign, HasSuspectsOfOneSignatureReducedSideBySide) {
  fs::create_directories(plan.folder);
  Store store(storePathIn(plan.folder), {}, 1);
  Ledger ledger({"scripted"}, {});
  ledger.file(failing(0, {"loop"}, {"loop"}));
  Backlog backlog(store, ledger, [](auto&, auto&) {});
  for (const Sighting& one : {failing(1, {"view"}), failing(2, {"loop"}), failing(3, {"atomic"})})
    backlog.add({one.place, 0, one.failure});
  const auto positionOf = [](const std::optional<Backlog::Order>& order) {
    return order ? order->sighting.place.position : -1;
  };
  EXPECT_EQ(positionOf(backlog.take(Need::Sample)), 1);
  EXPECT_EQ(positionOf(backlog.take(Need::Sample)), -1);
  EXPECT_EQ(positionOf(backlog.takeAhead()), 3);
  EXPECT_EQ(positionOf(backlog.takeAhead()), -1);
}

TEST(Traits, TellFactsOfDataFlow) {
  const auto traitsOf = [](const std::string& body) {
    return triage::traitsOf(
        ir::parse({"test",
                   "kernel k(a: in i32[2] = iota, o: inout i32[2] = zeros, n: i32 = -1) "
                   "grid(1) threads(1) {" +
                       body + "}"})
            .value());
  };
  EXPECT_EQ(traitsOf("o[0] = 1;"), Traits());
  EXPECT_EQ(traitsOf("atomic_add(o[0], 1);"), Traits{"atomic"});
  EXPECT_THAT(traitsOf("o[1] = atomic_add(o[a[0]], thread);"),
              IsSupersetOf({"atomic-result", "indirect", "varying-operand"}));
  EXPECT_THAT(traitsOf("for i in 0..n step 2 { o[0] = 1; }"),
              IsSupersetOf({"empty-loop", "long-step", "negative"}));
  EXPECT_TRUE(traitsOf("let x = o[0]; o[0] = 1; o[1] = x;").contains("stale-let"));
  EXPECT_FALSE(traitsOf("let x = o[0]; o[0] = x;").contains("stale-let"));
}

TEST(KnownBugs, MatchOnlyTheirReleasesAndShortPrograms) {
  const triage::KnownBugs known = accepted(
      R"({"name": "x", "target": "t", "from": "1.2", "before": "1.10", "traits": ["loop"]})");
  const auto matches = [&](const std::string& version, const Traits& traits,
                           Verdict verdict = Race) {
    return known.match({"t", version}, {verdict, "a", "", traits}) != nullptr;
  };
  EXPECT_TRUE(matches("1.2.0", {"loop", "shared"}));
  EXPECT_TRUE(matches("1.9.3+git12", {"loop"}));
  EXPECT_FALSE(matches("1.1.9", {"loop"}));
  EXPECT_FALSE(matches("1.10.0", {"loop"}));
  EXPECT_FALSE(matches("1.2.0", {"shared"}));
  EXPECT_FALSE(matches("1.2.0", {"loop"}, CompilerCrash));
  EXPECT_FALSE(matches("1.2.0", {"loop", "atomic", "view", "call"}));
}

TEST(KnownBugs, TheShippedOnesDescribeTheirTests) {
  int tested = 0;
  for (triage::KnownBug bug : triage::shippedKnownBugs().bugs) {
    const Result<Source> source =
        readSource(fmt::format("crashes/{}/{}.tile", bug.target, bug.name));
    if (!source) continue;
    ++tested;
    Traits traits = triage::traitsOf(ir::parse(*source).value());
    traits.insert("shows:mismatch");
    std::erase_if(bug.traits, [](const std::string& trait) { return trait.starts_with("shows:"); });
    bug.blames = {};
    const triage::KnownBugs alone{.bugs = {bug}};
    const Verdict verdict = bug.verdicts.empty() ? Mismatch : bug.verdicts.front();
    EXPECT_NE(alone.match({bug.target, bug.from.empty() ? "0" : bug.from},
                          {verdict, "", bug.message, traits}),
              nullptr)
        << bug.name << " has " << testing::PrintToString(traits);
  }
  EXPECT_GE(tested, 48);
}

}  // namespace
}  // namespace tilefuzz::campaign
