#include "harness/compare_report.h"

#include <algorithm>

#include "harness/compare_flags.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

namespace compare = triage::compare;
using compare::Change;
using compare::Measure;
using compare::Row;

constexpr int kShownOfEach = 3;

const Change* changeOf(const Row& row, Measure measure) {
  if (!row.comparison) return nullptr;
  const std::vector<Change>& changes = row.comparison->changes;
  const auto found = std::ranges::find(changes, measure, &Change::measure);
  return found == changes.end() ? nullptr : &*found;
}

bool isCompared(const Row& row) { return row.comparison.has_value(); }
bool hasSameCode(const Row& row) { return row.comparison && row.comparison->sameCode; }

// Wrong code may be cheap only because it is wrong.
std::string caveatFor(const Row& row) {
  std::string text;
  for (const auto& [side, judgement] : {std::pair("base", &row.base), std::pair("head", &row.head)})
    if (isFinding(judgement->verdict))
      text += fmt::format("; the {}'s code is wrong ({})", side, nameOf(judgement->verdict));
  return text;
}

std::string whyNotCompared(const Row& row) {
  const bool ofBase = row.base.verdict != Verdict::Match;
  const Judgement& judgement = ofBase ? row.base : row.head;
  return fmt::format("{} {} {}", ofBase ? "base" : "head", nameOf(judgement.verdict),
                     judgement.kind);
}

}  // namespace

void CompareReport::add(Row row, std::string name) {
  rows_.push_back(std::move(row));
  names_.push_back(std::move(name));
}

std::vector<CompareReport::Regression> CompareReport::regressions() const {
  std::vector<Regression> all;
  for (const Row& row : rows_)
    if (row.comparison)
      for (const Change& change : row.comparison->regressions())
        all.push_back({row.position, change});
  std::ranges::sort(all, {}, [](const Regression& one) {
    return std::tuple(one.change.measure, one.change.base - one.change.head, one.position);
  });
  return all;
}

int CompareReport::exitStatus() const {
  if (!regressions().empty() || std::ranges::any_of(rows_, &Row::broken)) return kExitFinding;
  const auto tells = [](const Row& row) {
    return row.comparison && (row.comparison->sameCode || !row.comparison->changes.empty());
  };
  const bool measured =
      !instruments_.criteria.measures.empty() && std::ranges::any_of(rows_, tells);
  return measured ? kExitClean : kExitNotJudged;
}

std::vector<Measure> CompareReport::wanted() const {
  std::vector<Measure> measures;
  for (const compare::MeasureInfo& info : compare::kMeasures)
    if (instruments_.criteria.measures.contains(info.measure) ||
        instruments_.missing.contains(info.measure))
      measures.push_back(info.measure);
  return measures;
}

CompareReport::Total CompareReport::totalOf(Measure measure) const {
  if (const auto lack = instruments_.missing.find(measure); lack != instruments_.missing.end())
    return {.whyNot = lack->second};
  Total total{.whyNot = std::ranges::any_of(rows_, isCompared)
                            ? "no program's machine code differs"
                            : "no program has code on both sides"};
  for (const Row& row : rows_) {
    if (row.comparison && row.comparison->unmeasured.contains(measure))
      total.whyNot = row.comparison->unmeasured.at(measure);
    if (const Change* change = changeOf(row, measure)) {
      ++total.programs;
      total.base += change->base;
      total.head += change->head;
      total.worse += change->trend == compare::Trend::Worse;
      total.better += change->trend == compare::Trend::Better;
    }
  }
  return total;
}

std::string CompareReport::describeTotals() const {
  constexpr const char* kRow = "{:22}{:>9}{:>11}{:>11}{:>9}{:>7}{:>8}\n";
  std::string text = fmt::format(kRow, programs() == 1 ? "" : "mean", "programs", "base", "head",
                                 "change", "worse", "better");
  for (const Measure measure : wanted()) {
    const Total total = totalOf(measure);
    const std::string_view title = compare::infoOf(measure).title;
    if (total.programs == 0) {
      text += fmt::format("{:23}not measured: {}\n", title,
                          total.whyNot.substr(0, total.whyNot.find('\n')));
      continue;
    }
    const int digits = measure == Measure::Time ? 2 : (programs() > 1);
    const auto mean = [&](double sum) {
      return fmt::format("{:.{}f}", sum / static_cast<double>(total.programs), digits);
    };
    const std::string change =
        total.base > 0 ? fmt::format("{:+.1f}%", 100 * (total.head / total.base - 1)) : "";
    text += fmt::format(kRow, title, total.programs, mean(total.base), mean(total.head), change,
                        total.worse, total.better);
  }
  // Among regressions it is shown anyway.
  if (const Change* time = programs() == 1 ? changeOf(rows_.front(), Measure::Time) : nullptr;
      time != nullptr && time->trend != compare::Trend::Worse)
    text += "\n" + compare::describe(*time) + "\n";
  return text;
}

std::string CompareReport::describeRegressions() const {
  std::string text;
  std::map<Measure, int> seen;
  int64_t hidden = 0;
  for (const auto& [position, change] : regressions()) {
    if (++seen[change.measure] > kShownOfEach)
      ++hidden;
    else
      text += fmt::format("regression: {}: {}{}\n", names_[position], compare::describe(change),
                          caveatFor(rows_[position]));
  }
  int broken = 0;
  for (const Row& row : rows_) {
    if (row.broken() && ++broken > kShownOfEach)
      ++hidden;
    else if (row.broken())
      text += fmt::format("regression: {}: only the head gives {}\n", names_[row.position],
                          triage::headline(row.head));
  }
  if (hidden > 0) text += fmt::format("and {} more, which --json lists\n", hidden);
  if (!text.empty()) return text;
  return exitStatus() == kExitClean ? "no regression\n" : "nothing was measured\n";
}

std::string CompareReport::describeGaps() const {
  std::map<std::string, int64_t> gaps;
  for (const Row& row : rows_) {
    if (!row.comparison)
      ++gaps["not compared: " + whyNotCompared(row)];
    else
      for (const auto& [measure, reason] : row.comparison->unmeasured)
        ++gaps[fmt::format("no {}: {}", compare::infoOf(measure).name, reason)];
  }
  std::string text;
  for (const auto& [gap, count] : gaps)
    text += fmt::format("{}, {}\n", counted(count, "program"), gap.substr(0, gap.find('\n')));
  return text;
}

std::string CompareReport::text() const {
  return fmt::format("{} of {} compared, {} with the same code\n{}\n{}\n{}",
                     std::ranges::count_if(rows_, isCompared), counted(programs(), "program"),
                     std::ranges::count_if(rows_, hasSameCode), describeGaps(), describeTotals(),
                     describeRegressions());
}

json::Object CompareReport::json() const {
  json::Object measures;
  for (const Measure measure : wanted()) {
    const Total total = totalOf(measure);
    const auto count = static_cast<double>(total.programs);
    measures[llvm::StringRef(compare::infoOf(measure).name)] =
        total.programs == 0
            ? json::Object{{"measured", false}, {"reason", jsonText(total.whyNot)}}
            : json::Object{{"measured", true},           {"programs", total.programs},
                           {"base", total.base / count}, {"head", total.head / count},
                           {"worse", total.worse},       {"better", total.better}};
  }
  json::Array worse;
  for (const auto& [position, change] : regressions()) {
    json::Object object = jsonOf(change);
    object["name"] = jsonText(names_[position]);
    worse.push_back(std::move(object));
  }
  json::Array results;
  for (const Row& row : rows_) {
    const json::Value name = jsonText(names_[row.position]);
    if (row.broken())
      worse.push_back(json::Object{{"name", name},
                                   {"measure", "verdict"},
                                   {"base", llvm::StringRef(nameOf(row.base.verdict))},
                                   {"head", llvm::StringRef(nameOf(row.head.verdict))}});
    json::Array changes;
    for (const Change& change : row.comparison.value_or(compare::Comparison{}).changes)
      changes.push_back(jsonOf(change));
    json::Object object{
        {"name", name}, {"same_code", hasSameCode(row)}, {"changes", std::move(changes)}};
    for (const auto& [key, side] : {std::pair("base", &row.base), std::pair("head", &row.head)})
      if (side->verdict != Verdict::Match) object[key] = jsonOf(*side);
    results.push_back(std::move(object));
  }
  return json::Object{{"programs", programs()},
                      {"compared", std::ranges::count_if(rows_, isCompared)},
                      {"same_code", std::ranges::count_if(rows_, hasSameCode)},
                      {"measures", std::move(measures)},
                      {"regressions", std::move(worse)},
                      {"results", std::move(results)}};
}

}  // namespace tilefuzz::harness
