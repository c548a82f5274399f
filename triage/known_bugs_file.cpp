// Reads a file of known bugs.
#include <algorithm>
#include <array>
#include <set>

#include "diagnostic/unknown_name.h"
#include "targets/external/fields.h"
#include "targets/version.h"
#include "triage/known_bugs.h"

namespace tilefuzz::triage {
namespace {

namespace json = llvm::json;
using Words = std::vector<std::string>;

constexpr int64_t kFormatVersion = 1;
constexpr std::array<std::string_view, 11> kKeys = {"name",    "link",   "note",  "target",
                                                    "from",    "before", "blame", "verdict",
                                                    "message", "traits", "cure"};

constexpr std::pair<const char*, const char*> kShipped[] = {
#include "known_bugs.inc"
};

// One word may stand for a list of one.
Words wordsAt(const json::Object& object, const targets::Fields& fields, const char* key) {
  if (const auto word = object.getString(key)) return {word->str()};
  return fields.get<Words>(key, {});
}

Result<KnownBug> readBug(const json::Value& value) {
  std::string error;
  const targets::Fields fields(value, error);
  if (!error.empty()) return std::unexpected(Error{error});
  const json::Object& object = *value.getAsObject();
  for (const auto& [key, ignored] : object)
    if (std::ranges::count(kKeys, key.str()) == 0) return unknownName("key", key.str(), kKeys);

  KnownBug bug{.name = fields.get<std::string>("name"),
               .link = fields.get<std::string>("link", ""),
               .target = fields.get<std::string>("target"),
               .from = fields.get<std::string>("from", ""),
               .before = fields.get<std::string>("before", ""),
               .blames = wordsAt(object, fields, "blame"),
               .message = fields.get<std::string>("message", "")};
  for (const std::string& name : wordsAt(object, fields, "verdict")) {
    const std::optional<Verdict> verdict = parseVerdict(name);
    if (!verdict || !(isFinding(*verdict) || verdict == Verdict::Rejected))
      return failure("'{}' is no verdict of a finding", name);
    bug.verdicts.push_back(*verdict);
  }
  for (const std::string& name : wordsAt(object, fields, "traits")) {
    if (!name.starts_with(kOptionTrait) && !name.starts_with(kSymptomTrait) &&
        std::ranges::count(allTraits(), name) == 0)
      return unknownName("trait", name, allTraits());
    bug.traits.insert(name);
  }
  for (const auto& [key, setting] : fields.get<std::map<std::string, std::string>>("cure", {})) {
    const bool complete = key == targets::kArchOption || key.starts_with(bug.target + ".");
    bug.cure.emplace_back(complete ? key : fmt::format("{}.{}", bug.target, key), setting);
  }
  if (!error.empty()) return std::unexpected(Error{error});
  if (bug.name.empty()) return failure("its name is empty");
  if (bug.target.contains('@'))
    return failure("'target' takes a name alone; 'from' and 'before' take its releases");
  for (const std::string& release : {bug.from, bug.before})
    if (!release.empty() && !targets::Version::parse(release))
      return failure("'{}' is no version", release);
  if (bug.message.empty() && bug.traits.empty() && bug.blames.empty())
    return failure("it needs 'traits', a 'message' or a 'blame', or it would match any bug");
  return bug;
}

}  // namespace

Result<KnownBugs> parseKnownBugs(const Source& source) {
  const Result<json::Value> value = parseJson(source.text);
  if (!value) return failure("{} is not JSON: {}", source.name, value.error().message);
  const json::Object* top = value->getAsObject();
  const json::Array* list = top != nullptr ? top->getArray("bugs") : nullptr;
  if (list == nullptr) return failure("{} has no list of 'bugs'", source.name);
  if (top->getInteger("format").value_or(kFormatVersion) != kFormatVersion)
    return failure("{} has format {}, and this tilefuzz reads only format {}", source.name,
                   *top->getInteger("format"), kFormatVersion);

  KnownBugs result{source.name};
  std::set<std::string> names;
  for (const json::Value& entry : *list) {
    Result<KnownBug> bug = readBug(entry);
    if (bug && !names.insert(bug->name).second)
      bug = failure("another has the name '{}'", bug->name);
    if (!bug)
      return failure("{}: bug {}: {}", source.name, result.bugs.size() + 1, bug.error().message);
    result.bugs.push_back(std::move(*bug));
  }
  return result;
}

KnownBugs shippedKnownBugs() {
  return {.bugs = parseKnownBugs({kShipped[0].first, kShipped[0].second}).value().bugs};
}

}  // namespace tilefuzz::triage
