#include "harness/known_bugs.h"

#include "harness/bad_input.h"
#include "triage/describe.h"

namespace tilefuzz::harness {

triage::KnownBugs knownBugsFrom(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.text("known-bugs");
  triage::KnownBugs known = path.value_or("shipped") == "shipped"
                                ? triage::shippedKnownBugs()
                                : require(triage::parseKnownBugs(require(readSource(*path))));
  known.accepted = path.has_value();
  return known;
}

void addKnownBug(Judgement& judgement, json::Object& object, const triage::KnownBugs& known,
                 triage::Judge& judge, const triage::Case& failure) {
  const triage::Traits traits = triage::traitsOf(failure);
  object["traits"] = json::Array(traits);
  const std::string blame = object.getString("blame").value_or("").str();
  const std::string report = triage::describe(judgement);
  const triage::KnownBug* bug =
      known.match(judge.target().identify(), {judgement.verdict, blame, report, traits});
  if (bug == nullptr && known.accepted) {
    const std::vector<triage::KnownBug> cures = require(known.curesFor(judge.target()));
    if (const triage::KnownBug* cured = triage::treat(judge, failure, cures).curedBy)
      bug = &*std::ranges::find(known.bugs, cured->name, &triage::KnownBug::name);
  }
  if (bug == nullptr) return;
  judgement.evidence.emplace_back(
      "known bug", bug->link.empty() ? bug->name : fmt::format("{} ({})", bug->name, bug->link));
  object["known_bug"] = json::Object{{"name", bug->name}, {"link", bug->link}};
}

}  // namespace tilefuzz::harness
