#include "harness/night.h"

#include <unistd.h>

#include "harness/bad_input.h"
#include "harness/interrupt.h"
#include "harness/known_bugs.h"
#include "harness/setup_flags.h"
#include "harness/summary.h"

namespace tilefuzz::harness {
namespace {

constexpr double kSecondsBetweenLogLines = 10;

// One line that is redrawn on a terminal, and a line now and then in a log.
class Progress {
 public:
  explicit Progress(const campaign::Plan& plan) : plan_(plan) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { std::fputs(erase(), stderr); }

  void show(const campaign::Summary& summary) {
    std::string text = erase();
    if (!std::exchange(started_, true)) text += describeStart(plan_, summary);
    const bool filed = std::exchange(news_, summary.news()) != summary.news();
    if (terminal_) {
      text += describeProgress(summary);
    } else if (filed || summary.seconds >= loggedAt_ + kSecondsBetweenLogLines) {
      text += describeProgress(summary) + "\n";
      loggedAt_ = summary.seconds;
    }
    std::fputs(text.c_str(), stderr);
  }

 private:
  [[nodiscard]] const char* erase() const { return terminal_ ? "\r\033[K" : ""; }

  const campaign::Plan& plan_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool started_ = false;
  int64_t news_ = 0;
  double loggedAt_ = 0;
};

campaign::Summary runWithProgress(const campaign::Plan& plan) {
  Progress progress(plan);
  deferInterrupts();
  return require(campaign::run(
      plan, {.onProgress = [&](const campaign::Summary& summary) { progress.show(summary); },
             .interrupted = interrupted}));
}

}  // namespace

Flags nightFlags() {
  return {kJobsFlag,
          {"out", "DIR", "The campaign's folder (default: tilefuzz-out)"},
          {"no-reduce", "", "File findings as they were generated"},
          kKnownBugsFlag};
}

campaign::Plan planFrom(const Arguments& arguments) {
  campaign::Plan plan{.folder = arguments.text("out").value_or("tilefuzz-out"),
                      .setup = setupFrom(arguments),
                      .knownBugs = knownBugsFrom(arguments),
                      .jobs = jobsFrom(arguments),
                      .reduce = !arguments.has("no-reduce")};
  if (!arguments.has("step-limit")) plan.setup.simulator.stepLimit = campaign::kStepLimit;
  return plan;
}

int runNight(const Arguments& arguments, const campaign::Plan& plan) {
  const campaign::Summary summary = runWithProgress(plan);
  print(arguments, describeSummary(plan, summary), jsonOf(plan, summary));
  if (summary.interrupted) return kExitInterrupted;
  if (summary.news() > 0) return kExitFinding;
  if (summary.judged() > 0) return kExitClean;
  printError("this night judged no program, so it shows nothing about the compiler");
  return kExitNotJudged;
}

}  // namespace tilefuzz::harness
