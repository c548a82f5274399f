// How long a fresh campaign takes to find each planted fault, and what it makes of it.
//
//   fault_benchmark [--fault NAME]... [--seeds 5] [--seed N] [--jobs N] [--time 120] [--reduce]
//                   [--guided] [--cpu-time N] [--save DIR]
//
// Each row gives one fault's seconds, CPU seconds and programs to the first failure, from each
// seed. A failure counts only if its repro matches without the fault. The exit status is 1 if a
// campaign missed.

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/program_options.hpp>
#include <fstream>
#include <numeric>
#include <random>
#include <sstream>

#include "campaign/campaign.h"
#include "diagnostic/file.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "triage/shrink.h"
#include "triage/stopwatch.h"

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
  double cpuSeconds = HUGE_VAL;
  bool guided = false;
  bool reduce = false;
  std::string folder;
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
  add("cpu-time", po::value(&settings.cpuSeconds), "CPU seconds after which it is a miss");
  add("guided", po::bool_switch(&settings.guided), "Guide each campaign, from an empty corpus");
  add("executor", po::value(&settings.executor), "sim or gpu (default: sim)");
  add("reduce", po::bool_switch(&settings.reduce), "Reduce each finding too");
  add("save", po::value(&settings.folder), "A folder for FAULT.SEED.tile, and for its repro");
  add("help", "Show this help");
  po::variables_map given;
  po::store(po::parse_command_line(argc, argv, flags), given);
  po::notify(given);
  if (given.contains("help")) {
    fmt::print("{}", (std::ostringstream() << flags).str());
    return std::nullopt;
  }
  if (settings.seeds < 1 || settings.jobs < 1 || settings.seconds <= 0 || settings.cpuSeconds <= 0)
    throw std::runtime_error("--seeds, --jobs, --time and --cpu-time must be above 0");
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

// Of a process and all below it, those that still run included.
double cpuSeconds(pid_t process = getpid()) {
  constexpr int kFieldsBeforeTimes = 11;
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status);
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string skipped;
  for (int field = 0; field < kFieldsBeforeTimes; ++field) fields >> skipped;
  // In user and system code, for itself and for the children that it has collected.
  std::array<double, 4> ticks{};
  for (double& each : ticks) fields >> each;
  double seconds = std::reduce(ticks.begin(), ticks.end()) / sysconf(_SC_CLK_TCK);
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
  if (!children && process == getpid()) throw std::runtime_error("/proc lists no child processes");
  for (pid_t child = 0; children >> child;) seconds += cpuSeconds(child);
  return seconds;
}

struct Find {
  Finding finding;
  double cpuSeconds = 0;  // From the campaign's start until it was blamed and filed.
};

// The earliest finding that the fault causes. A real bug may come first, so the same programs are
// searched again for as long as only real bugs turn up.
std::optional<Find> find(const Settings& settings, std::string_view fault, uint64_t seed) {
  triage::Judge faultless = orThrow(triage::makeJudge(setupFor(settings, {})));
  for (int64_t wanted = 1;; ++wanted) {
    llvm::SmallString<128> folder;
    if (const std::error_code code = llvm::sys::fs::createUniqueDirectory("tilefuzz", folder))
      throw std::system_error(code, "cannot create a temporary folder");
    const double cpuBefore = cpuSeconds();
    double spent = 0;
    std::map<std::string, double> spentUntil;
    const auto onProgress = [&](const campaign::Summary& progress) {
      spent = cpuSeconds() - cpuBefore;
      for (const Finding& finding : progress.findings) spentUntil.try_emplace(finding.id, spent);
    };
    const Result<campaign::Summary> summary =
        campaign::run({.folder = folder.c_str(),
                       .setup = setupFor(settings, {std::string(fault)}),
                       .seed = seed,
                       .seconds = settings.seconds,
                       .maxFindings = wanted,
                       .jobs = settings.jobs,
                       .reduce = false,
                       .guided = settings.guided},
                      {onProgress, [&] { return spent > settings.cpuSeconds; }});
    std::ignore = llvm::sys::fs::remove_directories(folder);
    std::vector<Finding> findings = orThrow(summary).findings;
    std::ranges::sort(findings, {}, &Finding::firstSeconds);
    for (const Finding& finding : findings) {
      const ir::Kernel repro = orThrow(ir::parse({"repro", finding.repro.program}));
      if (spentUntil.contains(finding.id) &&
          faultless.examine(repro).outcome.verdict() == Verdict::Match)
        return Find{finding, spentUntil.at(finding.id)};
    }
    if (summary->interrupted || std::ssize(findings) < wanted) return std::nullopt;
  }
}

struct Repro {
  ir::Kernel kernel;
  std::string blame;
  int queries = 0;
  double seconds = 0;
  double cpuSeconds = 0;
};

// As a campaign's worker does it, on one core, and with both blames.
Repro reduce(const triage::Setup& setup, const ir::Kernel& kernel) {
  const triage::Stopwatch stopwatch;
  const double cpuBefore = cpuSeconds();
  // The compiler's process counts only once the judge has ended it.
  const triage::Shrunk shrunk = [&] {
    triage::Judge judge = orThrow(triage::makeJudge(setup));
    return triage::shrink(judge, judge.examine(kernel), {});
  }();
  return {shrunk.failure.kernel, shrunk.blame.culprit, shrunk.queries, stopwatch.seconds(),
          cpuSeconds() - cpuBefore};
}

Repro reproOf(const Settings& settings, const Finding& finding, const std::string& fault,
              uint64_t seed) {
  const auto save = [&](const char* suffix, const ir::Kernel& kernel) {
    if (settings.folder.empty()) return;
    orThrow(makeFolder(settings.folder));
    orThrow(writeFile(fmt::format("{}/{}.{}{}", settings.folder, fault, seed, suffix),
                      ir::print(kernel)));
  };
  const ir::Kernel original = orThrow(ir::parse({"repro", finding.repro.program}));
  save(".tile", original);
  if (!settings.reduce) return {original, finding.repro.blame};
  Repro repro = reduce(setupFor(settings, {fault}), original);
  save(".reduced.tile", repro.kernel);
  triage::Judge faultless = orThrow(triage::makeJudge(setupFor(settings, {})));
  if (faultless.examine(repro.kernel).outcome.verdict() != Verdict::Match)
    repro.blame += " (slid to another bug)";
  return repro;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? NAN : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// One entry for each campaign. A miss takes for ever, and has no repro.
struct Figures {
  std::vector<double> seconds;
  std::vector<double> cpuSeconds;
  std::vector<double> programs;
  std::vector<double> statements;
  std::vector<double> nodes;
  std::vector<double> queries;
  std::vector<double> reduceSeconds;
  std::vector<double> reduceCpuSeconds;
  int rightlyBlamed = 0;

  void add(const std::optional<Find>& find) {
    seconds.push_back(find ? find->finding.firstSeconds : HUGE_VAL);
    cpuSeconds.push_back(find ? find->cpuSeconds : HUGE_VAL);
    programs.push_back(find ? find->finding.programs.begin()->first + 1 : HUGE_VAL);
  }

  void add(const Repro& repro, std::string_view pass) {
    statements.push_back(ir::countStatements(repro.kernel));
    nodes.push_back(ir::countNodes(repro.kernel));
    queries.push_back(repro.queries);
    reduceSeconds.push_back(repro.seconds);
    reduceCpuSeconds.push_back(repro.cpuSeconds);
    rightlyBlamed += repro.blame == pass ? 1 : 0;
  }

  [[nodiscard]] size_t found() const { return statements.size(); }
};

void printRow(const Settings& settings, const compiler::FaultInfo& fault, Figures& all) {
  Figures row;
  std::string misblamed;
  for (int offset = 0; offset < settings.seeds; ++offset) {
    const uint64_t seed = settings.firstSeed + offset;
    const std::optional<Find> found = find(settings, fault.name, seed);
    for (Figures* figures : {&row, &all}) figures->add(found);
    if (!found) continue;
    const Repro repro = reproOf(settings, found->finding, std::string(fault.name), seed);
    for (Figures* figures : {&row, &all}) figures->add(repro, fault.pass);
    if (repro.blame != fault.pass) misblamed += " " + repro.blame;
  }
  fmt::print("{:34} seconds {:5.1f} | CPU {:5.1f} | programs {:5}", fault.name,
             fmt::join(row.seconds, " "), fmt::join(row.cpuSeconds, " "),
             fmt::join(row.programs, " "));
  if (settings.reduce)
    fmt::print(" | statements {:2} | nodes {:3} | queries {:4}", fmt::join(row.statements, " "),
               fmt::join(row.nodes, " "), fmt::join(row.queries, " "));
  fmt::print("{}{}\n", misblamed.empty() ? "" : " | wrongly blamed:", misblamed);
  std::fflush(stdout);
}

int measure(const Settings& settings) {
  fmt::print(
      "{} seeds from {}, {} workers, on {}, {}; inf is a miss after {} s or {} CPU seconds\n",
      settings.seeds, settings.firstSeed, settings.jobs, settings.executor,
      settings.guided ? "guided" : "unguided", settings.seconds, settings.cpuSeconds);
  Figures all;
  for (const compiler::FaultInfo& fault : compiler::allFaults())
    if (settings.faults.empty() ? fault.kind == compiler::FaultKind::WrongCode
                                : std::ranges::count(settings.faults, fault.name) > 0)
      printRow(settings, fault, all);

  fmt::print("\nfound in {} of {} campaigns, and rightly blamed in {}\n", all.found(),
             all.seconds.size(), all.rightlyBlamed);
  fmt::print("median {:.1f} s, {:.1f} CPU seconds and {} programs; longest {:.1f} s\n",
             median(all.seconds), median(all.cpuSeconds), median(all.programs),
             std::ranges::max(all.seconds));
  if (settings.reduce && all.found() > 0) {
    for (const auto& [name, values] : {std::pair("statements", &all.statements),
                                       {"nodes", &all.nodes},
                                       {"queries", &all.queries},
                                       {"seconds", &all.reduceSeconds},
                                       {"CPU seconds", &all.reduceCpuSeconds}})
      fmt::print("reduction, {:12} median {:6.4g}, most {:6.4g}\n", name, median(*values),
                 std::ranges::max(*values));
  }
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
