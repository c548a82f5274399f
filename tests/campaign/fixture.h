// Runs nights against a scripted compiler, in a folder that goes with the test.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "campaign/campaign.h"
#include "tests/triage/scripted.h"

namespace tilefuzz::campaign {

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

inline Script always(Verdict verdict) {
  return [verdict](auto&, auto&) { return verdict; };
}

inline Script brokenIn(const std::string& pass, Verdict verdict,
                       ir::Form trigger = ir::Op::Assign) {
  return [=](const ir::Kernel& kernel, const IsOn& on) {
    return on(pass) && holds(kernel, trigger) ? verdict : Match;
  };
}

}  // namespace tilefuzz::campaign
