// How long a fresh campaign takes to find each planted fault, and what it makes of it.
//
//   fault_benchmark [--fault NAME]... [--seeds 5] [--seed N] [--jobs N] [--time 120] [--reduce]
//
// Each row gives one fault's seconds and programs to the first failure, from each seed. A failure
// counts only if its repro matches without the fault. The exit status is 1 if a campaign missed.

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <random>
#include <sstream>

#include "campaign/campaign.h"
#include "ir/parser.h"

namespace tilefuzz {
namespace {

namespace po = boost::program_options;
using campaign::Finding;

struct Settings {
  std::vector<std::string> faults;
  std::string executor = "sim";
  uint64_t firstSeed = std::random_device()();
  int seeds = 5;
  int jobs = campaign::usableCores();
  double seconds = 120;
  bool reduce = false;
};

template <class T>
T orThrow(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

// Nothing if the user only asked for help.
std::optional<Settings> parseSettings(int argc, char** argv) {
  Settings settings;
  po::options_description flags("Options");
  auto add = flags.add_options();
  add("fault", po::value(&settings.faults),
      "A fault to find; may repeat (default: all wrong-code)");
  add("seeds", po::value(&settings.seeds), "Campaigns for each fault (default: 5)");
  add("seed", po::value(&settings.firstSeed), "The first seed (default: a fresh one)");
  add("jobs", po::value(&settings.jobs), "Worker processes (default: one for each core)");
  add("time", po::value(&settings.seconds), "Seconds after which it is a miss (default: 120)");
  add("executor", po::value(&settings.executor), "sim or gpu (default: sim)");
  add("reduce", po::bool_switch(&settings.reduce), "Reduce each finding too");
  add("help", "Show this help");
  po::variables_map given;
  po::store(po::parse_command_line(argc, argv, flags), given);
  po::notify(given);
  if (given.contains("help")) {
    fmt::print("{}", (std::ostringstream() << flags).str());
    return std::nullopt;
  }
  if (settings.seeds < 1 || settings.jobs < 1 || settings.seconds <= 0)
    throw std::runtime_error("--seeds, --jobs and --time must be above 0");
  if (settings.executor != "sim" && settings.executor != "gpu")
    throw std::runtime_error("--executor takes sim or gpu");
  orThrow(compiler::checkOptions({.faults = settings.faults}));
  return settings;
}

triage::Setup setupFor(const Settings& settings, std::vector<std::string> faults) {
  using enum triage::ExecutorChoice;
  return {.faults = std::move(faults),
          .executor = settings.executor == "gpu" ? Gpu : Sim,
          .simulator = {campaign::kStepLimit}};
}

// The earliest finding that the fault causes. A real bug may come first, so the same programs are
// searched again for as long as only real bugs turn up.
std::optional<Finding> find(const Settings& settings, std::string_view fault, uint64_t seed) {
  triage::Judge faultless = orThrow(triage::makeJudge(setupFor(settings, {})));
  for (int64_t wanted = 1;; ++wanted) {
    llvm::SmallString<128> folder;
    if (const std::error_code code = llvm::sys::fs::createUniqueDirectory("tilefuzz", folder))
      throw std::system_error(code, "cannot create a temporary folder");
    const Result<campaign::Summary> summary =
        campaign::run({.folder = folder.c_str(),
                       .setup = setupFor(settings, {std::string(fault)}),
                       .seed = seed,
                       .seconds = settings.seconds,
                       .maxFindings = wanted,
                       .jobs = settings.jobs,
                       .reduce = settings.reduce});
    std::ignore = llvm::sys::fs::remove_directories(folder);
    std::vector<Finding> findings = orThrow(summary).findings;
    std::ranges::sort(findings, {}, &Finding::firstSeconds);
    for (const Finding& finding : findings) {
      const ir::Kernel repro = orThrow(ir::parse({"repro", finding.repro.program}));
      if (faultless.examine(repro).outcome.verdict() == Verdict::Match) return finding;
    }
    if (std::ssize(findings) < wanted) return std::nullopt;
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? NAN : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// One entry for each campaign. A miss takes for ever, and has no repro.
struct Figures {
  std::vector<double> seconds;
  std::vector<double> programs;
  std::vector<double> statements;
  std::vector<double> queries;
  std::vector<double> reduceSeconds;
  int rightlyBlamed = 0;

  void add(const std::optional<Finding>& finding, std::string_view pass) {
    seconds.push_back(finding ? finding->firstSeconds : HUGE_VAL);
    programs.push_back(finding ? finding->programs.begin()->first + 1 : HUGE_VAL);
    if (!finding) return;
    statements.push_back(finding->repro.statements);
    queries.push_back(finding->repro.queries);
    reduceSeconds.push_back(finding->repro.seconds);
    rightlyBlamed += finding->repro.blame == pass ? 1 : 0;
  }

  [[nodiscard]] size_t found() const { return statements.size(); }
};

void printRow(const Settings& settings, const compiler::FaultInfo& fault, Figures& all) {
  Figures row;
  std::string misblamed;
  for (int offset = 0; offset < settings.seeds; ++offset) {
    const std::optional<Finding> finding = find(settings, fault.name, settings.firstSeed + offset);
    for (Figures* figures : {&row, &all}) figures->add(finding, fault.pass);
    if (finding && finding->repro.blame != fault.pass) misblamed += " " + finding->repro.blame;
  }
  fmt::print("{:34} seconds {:5.1f} | programs {:5}", fault.name, fmt::join(row.seconds, " "),
             fmt::join(row.programs, " "));
  if (settings.reduce) fmt::print(" | statements {:2}", fmt::join(row.statements, " "));
  fmt::print("{}{}\n", misblamed.empty() ? "" : " | wrongly blamed:", misblamed);
  std::fflush(stdout);
}

int measure(const Settings& settings) {
  fmt::print("{} seeds from {}, {} workers, on {}; inf is a miss after {} s\n", settings.seeds,
             settings.firstSeed, settings.jobs, settings.executor, settings.seconds);
  Figures all;
  for (const compiler::FaultInfo& fault : compiler::allFaults())
    if (settings.faults.empty() ? fault.kind == compiler::FaultKind::WrongCode
                                : std::ranges::count(settings.faults, fault.name) > 0)
      printRow(settings, fault, all);

  fmt::print("\nfound in {} of {} campaigns, and rightly blamed in {}\n", all.found(),
             all.seconds.size(), all.rightlyBlamed);
  fmt::print("median {:.1f} s and {} programs; longest {:.1f} s\n", median(all.seconds),
             median(all.programs), std::ranges::max(all.seconds));
  if (settings.reduce && all.found() > 0)
    fmt::print("repros: median {} statements, largest {}; median reduction {} queries, {:.1f} s\n",
               median(all.statements), std::ranges::max(all.statements), median(all.queries),
               median(all.reduceSeconds));
  return all.found() == all.seconds.size() ? 0 : 1;
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) {
  try {
    const std::optional<tilefuzz::Settings> settings = tilefuzz::parseSettings(argc, argv);
    return settings ? tilefuzz::measure(*settings) : 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fault_benchmark: error: %s\n", error.what());
    return 2;
  }
}
