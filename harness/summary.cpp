#include "harness/summary.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "campaign/folder.h"
#include "ir/forms.h"

namespace tilefuzz::harness {
namespace {

using campaign::Finding;
using campaign::Plan;
using campaign::State;
using campaign::Summary;
namespace topic = campaign::topic;

double rateOf(const Summary& summary) {
  return summary.programs() == 0 ? 0 : summary.programs() / summary.night.seconds;
}

std::string listed(const campaign::Counts& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} {}", count, name));
  return llvm::join(parts, ", ");
}

std::string labelled(std::string_view label, const std::string& value) {
  return value.empty() ? "" : fmt::format("{:11}{}\n", label, value);
}

std::string describeFinding(const Plan& plan, const Summary& summary, const Finding& finding) {
  if (finding.state == State::Fixed)
    return fmt::format("fixed finding {} in {}\n\n", finding.id, finding.repro.blame);
  return fmt::format(
      "{} finding {}: {}, from {}\n{}\n", nameOf(finding.state), finding.id,
      counted(finding.repro.statements, "statement") + (finding.repro.reduced ? "" : " unreduced"),
      finding.count == 0 ? "an earlier night" : counted(finding.count, "program"),
      campaign::reportOn(plan.folder, finding,
                         plan.shards.empty() ? plan.setup : summary.night.setup));
}

std::string describeTimes(const Summary& summary) {
  const std::map<std::string, campaign::Timing> timings = summary.tally.timings();
  double total = 0;
  for (const auto& [stage, timing] : timings) total += timing.total;
  std::vector<std::string> parts;
  parts.reserve(timings.size());
  for (const auto& [stage, timing] : timings)
    parts.push_back(fmt::format("{} {:.0f}%", stage, 100 * timing.total / total));
  return llvm::join(parts, ", ");
}

std::string describeFindings(const Summary& summary) {
  campaign::Counts states;
  for (const Finding& finding : summary.findings) ++states[std::string(nameOf(finding.state))];
  return states.empty() ? "none" : listed(states);
}

std::string describeKnownBugs(const Summary& summary) {
  campaign::Counts bugs;
  for (const Finding& finding : summary.findings)
    if (!finding.knownBug.empty() && finding.state != State::Fixed)
      bugs[finding.knownBug] = campaign::addCounts(bugs[finding.knownBug], finding.count);
  return listed(bugs);
}

std::string describeShards(const Summary& summary) {
  const campaign::Merger& merger = summary.merger;
  const int count = summary.night.sharding.count;
  std::string text = fmt::format("{} of {}", count - merger.missing.size(), count);
  if (!merger.missing.empty())
    text += fmt::format("; missing: {}", fmt::join(merger.missing, ", "));
  if (!merger.unfinished.empty())
    text += fmt::format("; unfinished: {}", fmt::join(merger.unfinished, ", "));
  if (!summary.hadCompiler)
    text += "; merged without their compiler and executors, so no old finding was replayed";
  return text;
}

json::Object jsonOf(const campaign::Counts& counts) {
  json::Object object;
  for (const auto& [name, count] : counts) object[jsonText(name).getAsString()->str()] = count;
  return object;
}

// Those that no program has are there too, since they are what one looks for.
json::Object sharesOf(const Summary& summary, std::string_view topic,
                      const std::vector<std::string>& names) {
  campaign::Counts counts = summary.tally.counts(topic);
  json::Object object;
  // A worker may also report passes that cannot be switched off.
  for (const std::string& name : names) counts.try_emplace(name);
  for (const auto& [name, count] : counts)
    object[name] = count / std::max<double>(summary.programs(), 1);
  return object;
}

json::Object jsonOf(const Plan& plan, const Finding& finding) {
  const campaign::Failure& repro = finding.repro;
  json::Object object{{"id", finding.id},
                      {"state", llvm::StringRef(nameOf(finding.state))},
                      {"verdict", llvm::StringRef(nameOf(repro.verdict))},
                      {"blame", repro.blame},
                      {"path", jsonText(campaign::reproPath(plan.folder, finding))},
                      {"statements", repro.statements},
                      {"count", finding.count},
                      {"reduced", repro.reduced},
                      {"queries", repro.queries},
                      {"reduce_seconds", repro.seconds}};
  object["traits"] = json::Array(repro.traits);
  if (!finding.knownBug.empty())
    object["known_bug"] = json::Object{{"name", finding.knownBug}, {"link", finding.knownLink}};
  json::Array indices;
  for (const auto& [position, program] : finding.programs) indices.push_back(position);
  object["indices"] = std::move(indices);
  if (finding.count > 0) object["first_seconds"] = finding.firstSeconds;
  return object;
}

}  // namespace

std::string describeStart(const Plan& plan, const Summary& summary) {
  const campaign::Night& night = summary.night;
  if (night.sharding.isMerged())
    return fmt::format("merging {} as night {} in {}: seed {}, {} on {}\n",
                       counted(std::ssize(plan.shards), "folder"), night.number, plan.folder,
                       night.seed, night.target.name, night.executors);
  return fmt::format("{} night {} in {}: seed {}, {}{} on {}, {}{}\n",
                     night.resumed ? "resuming" : "starting", night.number, plan.folder, night.seed,
                     night.sharding.index
                         ? fmt::format("shard {}/{}, ", *night.sharding.index, night.sharding.count)
                         : "",
                     night.target.name, night.executors, counted(plan.jobs, "worker"),
                     plan.count || plan.seconds || plan.maxFindings ? "" : ", until Ctrl-C");
}

std::string describeProgress(const Summary& summary) {
  return fmt::format("{:.0f} s: {}, {:.1f}/s, {}{}", summary.seconds,
                     counted(summary.programs(), "program"), rateOf(summary),
                     counted(summary.news(), "finding"),
                     summary.unreduced > 0 ? fmt::format(", {} to reduce", summary.unreduced) : "");
}

std::string describeTally(const campaign::Tally& tally, const std::string& examples) {
  std::string text = labelled("verdicts:", listed(tally.counts(topic::kVerdicts)));
  if (tally.total(topic::kUnjudged) > 0)
    text += labelled("unjudged:", listed(tally.counts(topic::kUnjudged)) + examples);
  text += labelled("proofs:", listed(tally.counts(topic::kProofs)));
  const campaign::Counts opinions = tally.counts(topic::kOpinions);
  const auto executorOf = [](const auto& opinion) {
    return llvm::StringRef(opinion.first).split(' ').first;
  };
  if (!opinions.empty() && executorOf(*opinions.begin()) != executorOf(*opinions.rbegin()))
    text += labelled("executors:",
                     fmt::format("{}; {}", listed(opinions),
                                 counted(tally.total(topic::kDisagreements), "disagreement")));
  return text;
}

json::Object jsonOf(const campaign::Tally& tally) {
  campaign::Counts verdicts = tally.counts(topic::kVerdicts);
  for (const Verdict verdict : kVerdicts) verdicts.try_emplace(std::string(nameOf(verdict)), 0);
  return json::Object{{"programs", tally.total(topic::kVerdicts)},
                      {"verdicts", jsonOf(verdicts)},
                      {"unjudged", jsonOf(tally.counts(topic::kUnjudged))},
                      {"executor_verdicts", jsonOf(tally.counts(topic::kOpinions))},
                      {"proofs", jsonOf(tally.counts(topic::kProofs))},
                      {"disagreements", tally.total(topic::kDisagreements)}};
}

json::Object stagesOf(const campaign::Tally& tally) {
  json::Object stages;
  for (const auto& [stage, timing] : tally.timings())
    stages[stage] = json::Object{{"seconds", timing.total}, {"median_seconds", timing.median}};
  return stages;
}

std::string describeSummary(const Plan& plan, const Summary& summary) {
  std::string text;
  for (const Finding& finding : summary.findings) text += describeFinding(plan, summary, finding);
  const auto line = [&](std::string_view label, const std::string& value) {
    text += labelled(label, value);
  };
  line("programs:", fmt::format("{} ({} distinct) in {:.1f} s, {:.1f} a second, from seed {}",
                                summary.programs(), summary.distinctPrograms, summary.night.seconds,
                                rateOf(summary), summary.night.seed));
  text +=
      describeTally(summary.tally, "; examples are in " + campaign::unjudgedFolder(plan.folder));
  line("origins:", listed(summary.tally.counts(topic::kOrigins)));
  line("coverage:", listed(summary.tally.counts(topic::kCoverage)));
  line("time:", describeTimes(summary));
  line("findings:", describeFindings(summary));
  line("known:", describeKnownBugs(summary));
  if (summary.night.sharding.isMerged()) line("shards:", describeShards(summary));
  line("strays:", llvm::join(summary.strays, ", "));
  if (summary.unreduced > 0)
    line("waiting:", counted(summary.unreduced, "failure") + " that the next run will reduce");
  if (summary.interrupted) text += "Interrupted. The same command resumes this night.\n";
  return text;
}

json::Object jsonOf(const Plan& plan, const Summary& summary) {
  json::Array findings;
  json::Array fixed;
  for (const Finding& finding : summary.findings)
    (finding.state == State::Fixed ? fixed : findings).push_back(jsonOf(plan, finding));
  std::vector<std::string> forms;
  for (const ir::Form form : ir::allForms()) forms.push_back(form.name());

  const campaign::Night& night = summary.night;
  json::Object object{{"seconds", summary.seconds},
                      {"findings", std::move(findings)},
                      {"fixed", std::move(fixed)},
                      {"unreduced", summary.unreduced},
                      {"interrupted", summary.interrupted},
                      {"night", night.number},
                      {"night_seconds", night.seconds},
                      {"resumed", night.resumed},
                      {"seed", night.seed},
                      {"guided", night.guided},
                      {"origins", jsonOf(summary.tally.counts(topic::kOrigins))},
                      {"coverage", jsonOf(summary.tally.counts(topic::kCoverage))},
                      {"target", json::Object{{"name", night.target.name},
                                              {"version", night.target.version},
                                              {"commit", night.commit()},
                                              {"build", night.target.build}}},
                      {"distinct_programs", summary.distinctPrograms},
                      {"programs_per_second", rateOf(summary)},
                      {"stages", stagesOf(summary.tally)},
                      {"forms", sharesOf(summary, topic::kForms, forms)},
                      {"passes", sharesOf(summary, topic::kPasses, summary.passes)}};
  if (night.sharding.count > 0) object["shards"] = night.sharding.count;
  if (night.sharding.index) object["shard"] = *night.sharding.index;
  if (night.sharding.isMerged()) {
    object["missing_shards"] = summary.merger.missing;
    object["unfinished_shards"] = summary.merger.unfinished;
    json::Array strays;
    for (const std::string& path : summary.strays) strays.push_back(jsonText(path));
    object["strays"] = std::move(strays);
  }
  for (auto& [key, value] : jsonOf(summary.tally)) object[key] = std::move(value);
  return object;
}

}  // namespace tilefuzz::harness
