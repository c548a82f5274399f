#include "harness/compare_flags.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>

#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"
#include "harness/setup_flags.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

namespace compare = triage::compare;

std::set<compare::Measure> measuresFrom(const Arguments& arguments) {
  std::vector<std::string_view> names;
  names.reserve(compare::kMeasures.size());
  for (const compare::MeasureInfo& info : compare::kMeasures) names.push_back(info.name);
  const std::string list = arguments.text("measure").value_or(llvm::join(names, ","));
  std::set<compare::Measure> measures;
  for (const std::string_view name : llvm::split(list, ',')) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) refuse(unknownName("measure", name, names));
    measures.insert(compare::kMeasures[found - names.begin()].measure);
  }
  return measures;
}

std::optional<double> thresholdFrom(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("threshold");
  if (!text) return std::nullopt;
  llvm::StringRef number = *text;
  number.consume_back("%");
  double percent = 0;
  if (number.empty() || !llvm::to_float(number, percent) || !std::isfinite(percent) || percent < 0)
    refuse("--threshold takes a percentage, such as 5, not '{}'", *text);
  return percent;
}

}  // namespace

Flags measureFlags() {
  return {
      {"measure", "A,B", "Of registers, live, spills, shared, branches and time (default: all)"},
      {"threshold", "PERCENT", "How much worse counts (default: 10, and 5 for time)"},
      {"nvdisasm", "PATH", "What counts live registers (default: the machine's, or PyPI's)"}};
}

Flags headFlags() {
  return {{"head-option", "NAME=VALUE", "An option for the head alone", Flag::Use::Repeated},
          {"head-ptxas", "VERSION|PATH", "The assembler for the head alone"}};
}

compare::Instruments instrumentsFrom(const Arguments& arguments, const triage::Setup& base,
                                     const triage::Setup& head, int64_t programs) {
  compare::Criteria criteria{measuresFrom(arguments), thresholdFrom(arguments), programs};
  const bool spareGpu = head.executor == triage::ExecutorChoice::Sim &&
                        criteria.measures.erase(compare::Measure::Time) > 0;
  compare::Instruments found =
      require(compare::findInstruments(criteria, base, head, arguments.text("nvdisasm")));
  if (spareGpu) found.missing[compare::Measure::Time] = "--executor sim leaves the GPU out";
  return found;
}

compare::Plan planFrom(const Arguments& arguments, const std::string& headFlag, int64_t programs) {
  Arguments base = arguments;
  base.flags["target"] = arguments.all("base");
  base.flags.erase("fault");
  Arguments head = arguments;
  if (arguments.has(headFlag)) head.flags["target"] = arguments.all(headFlag);
  if (arguments.has("head-ptxas")) head.flags["ptxas"] = arguments.all("head-ptxas");
  for (const std::string& option : arguments.all("head-option"))
    head.flags["option"].push_back(option);

  compare::Plan plan{setupFrom(base), setupFrom(head)};
  // So that a release is installed once, and in sight.
  for (const triage::Setup* side : {&plan.base, &plan.head}) require(triage::makeTarget(*side));
  plan.instruments = instrumentsFrom(arguments, plan.base, plan.head, programs);
  return plan;
}

std::string regressionCommand(std::string_view verb, const std::string& path,
                              const Arguments& arguments, const compare::Plan& plan,
                              compare::Measure measure) {
  using triage::shellWord;
  std::string command =
      fmt::format("tilefuzz {} {} --base {} --{} {} --measure {}", verb, shellWord(path),
                  shellWord(plan.base.target), verb == "compare" ? "head" : "target",
                  shellWord(plan.head.target), compare::infoOf(measure).name);
  for (const char* flag :
       {"fault", "arch", "option", "head-option", "ptxas", "head-ptxas", "threshold", "nvdisasm"})
    for (const std::string& value : arguments.all(flag))
      command += fmt::format(" --{} {}", flag, shellWord(value));
  return command;
}

json::Object jsonOf(const compare::Change& change) {
  json::Object object{
      {"measure", llvm::StringRef(compare::infoOf(change.measure).name)},
      {"base", change.base},
      {"head", change.head},
      {"trend", std::array{"same", "better", "worse"}[static_cast<size_t>(change.trend)]}};
  if (change.ratio)
    object["ratio"] = json::Object{
        {"low", change.ratio->low}, {"median", change.ratio->middle}, {"high", change.ratio->high}};
  return object;
}

}  // namespace tilefuzz::harness
