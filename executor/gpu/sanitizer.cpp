#include "executor/gpu/sanitizer.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "diagnostic/file.h"
#include "executor/gpu/assembler.h"
#include "executor/gpu/device.h"
#include "executor/gpu/device_process.h"
#include "executor/gpu/toolkit.h"
#include "process/command.h"
#include "process/encoding.h"

namespace tilefuzz::executor::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kReplayFlag = "--replay-gpu-jobs";
// The replay tells its progress in lines of its own among the tool's.
constexpr std::string_view kStarted = "replay: started";
constexpr std::string_view kFinishedJob = "replay: finished a job";
constexpr std::string_view kToolPrefix = "========= ";
constexpr auto kStartTime = 120s;

struct Replay {
  std::string driver;
  int device = 0;
  unsigned secondsForEach = 0;
  std::vector<Job> jobs;
};

void announce(std::string_view line) {
  const std::string text = fmt::format("{}\n", line);
  std::ignore = write(STDOUT_FILENO, text.data(), text.size());
}

int replay(const Replay& work) {
  const auto device = openDevice({.driver = work.driver, .device = work.device});
  if (!device) {
    announce(device.error().message);
    return 1;
  }
  announce(kStarted);
  for (const Job& job : work.jobs) {
    alarm(work.secondsForEach);
    if (!(*device)->run(job, [] {})) return 1;
    announce(kFinishedJob);
  }
  return 0;
}

// A report is a line of the tool's with the indented ones that follow it. Those that have no place
// in the code, "NAME+0x40", are only its greeting and its summary.
Sanitized parse(std::string_view output) {
  Sanitized result;
  while (!output.empty()) {
    std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(output.size(), line.size() + 1));
    if (line == kFinishedJob) ++result.jobsFinished;
    if (!line.starts_with(kToolPrefix)) continue;
    line.remove_prefix(kToolPrefix.size());
    const size_t indent = line.find_first_not_of(' ');
    if (indent == 0)
      result.reports.emplace_back(line);
    else if (indent != std::string_view::npos && !result.reports.empty())
      result.reports.back() += line.substr(indent - 1);
  }
  std::erase_if(result.reports, [](const std::string& report) { return !report.contains("+0x"); });
  return result;
}

}  // namespace

Result<Sanitized> runSanitizer(const Options& options, const std::string& tool,
                               const std::vector<Job>& jobs) {
  const Result<std::string> sanitizer = findTool(options.sanitizer);
  if (!sanitizer) return std::unexpected(sanitizer.error());
  std::error_code error;
  const std::string self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return failure("cannot find this program: {}", error.message());

  const auto timeForEach = std::chrono::ceil<std::chrono::seconds>(options.timeout) * 2;
  const Result<process::MemoryFile> work = process::MemoryFile::create(
      process::encode(Replay{options.driver, options.device, unsigned(timeForEach.count()), jobs}));
  if (!work) return std::unexpected(work.error());
  const Result<process::Completed> done = process::run(
      {{*sanitizer, "--tool", tool, "--show-backtrace", "no", "--report-api-errors", "no",
        "--print-limit", jobs.size() == 1 ? "1" : "0", self, std::string(kReplayFlag),
        fmt::format("/proc/{}/fd/{}", getpid(), work->number())}},
      kStartTime + timeForEach * std::ssize(jobs));
  if (!done) return std::unexpected(done.error());
  if (!done->output.contains(kStarted) || done->output.contains("not supported"))
    return failure("compute-sanitizer cannot run here:\n{}{}", done->output, done->ending.log);
  return parse(done->output);
}

Result<std::optional<std::string>> sanitize(const Options& options, const Source& code,
                                            const launch::Launch& launch) {
  const Result<DriverInfo> driver = probeDriver(options);
  if (!driver) return std::unexpected(driver.error());
  const Result<std::string> ptxas = findTool(options.ptxas);
  if (!ptxas) return std::unexpected(ptxas.error());
  const Assembler assembler{*ptxas, driver->devices.front().chip};
  const Judged<Job> job = assembler.prepare(code, launch, /*delayedRuns=*/0);
  if (!job) return std::unexpected(Error{job.error().summary});

  for (const char* tool : {"memcheck", "racecheck", "synccheck"}) {
    const Result<Sanitized> result = runSanitizer(options, tool, {*job});
    if (!result) return std::unexpected(result.error());
    if (!result->reports.empty()) return fmt::format("{}: {}", tool, result->reports.front());
    if (result->jobsFinished == 0) return failure("the kernel did not finish under {}", tool);
  }
  return std::nullopt;
}

std::optional<int> replayIfAsked(int argc, const char* const* argv) {
  if (argc != 3 || argv[1] != kReplayFlag) return std::nullopt;
  const std::optional<Replay> work = process::decode<Replay>(readFile(argv[2]).value_or(""));
  return work ? replay(*work) : 2;
}

}  // namespace tilefuzz::executor::gpu
