#include "executor/gpu/assembler.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "executor/gpu/delays.h"
#include "ptx/printer.h"

namespace tilefuzz::executor::gpu {
namespace {

using namespace std::chrono_literals;
using process::Ending;

constexpr auto kPtxasTimeout = 120s;
constexpr int64_t kRegistersInBlock = 65536;
constexpr int64_t kMostRegistersInThread = 255;

// ptxas spends half of a short run in page faults and in malloc. A heap that grows in one step of
// huge pages, and is not tidied, spares it most of that.
constexpr const char* kFastHeap =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:"
    "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.tcache_count=60000";

bool containsAny(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return text.contains(phrase); });
}

// The first error in ptxas's log: "ptxas /dev/stdin, line 4; error   : Unknown symbol 'a'".
Judgement firstError(const std::string& log, const Source& code) {
  const size_t severity = std::min(log.find("error   : "), log.find("fatal   : "));
  if (severity == std::string::npos) return {.summary = log.substr(0, log.find('\n'))};
  const size_t start = log.rfind('\n', severity) + 1;
  const size_t message = log.find(": ", severity) + 2;
  Judgement error{.summary = log.substr(message, log.find('\n', message) - message)};
  constexpr std::string_view kLine = ", line ";
  if (const size_t at = log.find(kLine, start); at < severity) {
    error.line = std::strtol(&log[at + kLine.size()], nullptr, 10);
    error.evidence.emplace_back(
        "at", fmt::format("{}:{}: {}", code.name, error.line, code.line(error.line)));
  }
  return error;
}

Judgement judgeFailure(const Ending& ending, const Source& code) {
  Judgement judgement = firstError(ending.log, code);
  const auto as = [&](Verdict verdict, const char* kind, const std::string& what) {
    judgement.verdict = verdict;
    judgement.kind = kind;
    judgement.summary =
        "ptxas " + what + (judgement.summary.empty() ? "" : ": ") + judgement.summary;
    return judgement;
  };
  if (ending.cause == Ending::Cause::Timeout)
    return as(Verdict::CompilerCrash, "ptxas-timeout", ending.describe());
  // These come from outside: from a system that is short of memory, or from a scheduler.
  if ((ending.cause == Ending::Cause::Signal &&
       (ending.code == SIGKILL || ending.code == SIGTERM)) ||
      ending.log.contains("Memory allocation failure"))
    return as(Verdict::Unsupported, "ptxas-killed", ending.describe());
  if (ending.cause == Ending::Cause::Signal ||
      containsAny(ending.log, {"Internal compiler error", "Internal Error", "Internal error"}))
    return as(Verdict::CompilerCrash, "ptxas-crash", ending.describe());
  if (containsAny(ending.log, {"Unsupported .version", "Unsupported .target", "'gpu-name'",
                               "cannot be compiled for architecture", "higher than default SM"}))
    return as(Verdict::Unsupported, "wrong-chip", "cannot assemble this PTX for this GPU");
  return as(Verdict::Undefined, "bad-input", "refuses the PTX");
}

}  // namespace

Judged<process::Completed> assemble(const process::Command& ptxas, const Source& code) {
  Result<process::Completed> done = process::run(ptxas, kPtxasTimeout, code.text);
  if (!done)
    return std::unexpected(Judgement{Verdict::Unsupported, "no-ptxas", done.error().message});
  if (!done->ending.succeeded()) return std::unexpected(judgeFailure(done->ending, code));
  return std::move(*done);
}

process::Command Assembler::command(const ptx::Module& module, const launch::Launch& launch,
                                    bool withTwin) const {
  // Code for one chip's own instructions, such as sm_90a, assembles only under that name.
  std::string arch = fmt::format("sm_{}", chip);
  if (std::ranges::count(module.targets, arch + "a") > 0) arch += "a";
  process::Command result{{ptxas, "-arch=" + arch, "/dev/stdin", "-o", "/dev/stdout"}, {kFastHeap}};
  if (level) result.arguments.push_back(fmt::format("-O{}", *level));
  if (module.entries().size() > 1)
    result.arguments.push_back("--entry=" + launch.entry +
                               (withTwin ? "," + delayedName(launch.entry) : ""));
  // Otherwise ptxas may use more registers than a large block can be launched with. Warps get
  // them in fours, and threads in eights.
  const int64_t registers = kRegistersInBlock / ((launch.block.count() + 127) / 128 * 128) / 8 * 8;
  if (registers < kMostRegistersInThread)
    result.arguments.push_back(fmt::format("-maxrregcount={}", registers));
  return result;
}

Judged<Job> Assembler::prepare(const Source& code, const launch::Launch& launch,
                               int delayedRuns) const {
  const Judged<ptx::Binding> binding = ptx::bindLaunch(code, launch);
  if (!binding) return std::unexpected(binding.error());
  const ptx::Module& module = *binding->module;
  Job job = makeJob(*binding, launch);
  job.variants = variantsWith(0);

  std::optional<Judgement> twinFailure;
  if (auto twin = delayedRuns > 0 ? delayedTwin(module, *binding->entry) : std::nullopt) {
    ptx::Module both = module;
    both.items.emplace_back(std::move(*twin));
    Judged<process::Completed> cubin =
        assemble(command(module, job.launch, /*withTwin=*/true), {code.name, ptx::print(both)});
    if (cubin) {
      job.cubin = std::move(cubin->output);
      job.variants = variantsWith(delayedRuns);
      return job;
    }
    twinFailure = cubin.error();
  }

  // Only what ptxas says of the text as it was given counts against that text.
  Judged<process::Completed> cubin =
      assemble(command(module, job.launch, /*withTwin=*/false), code);
  if (!cubin) return std::unexpected(cubin.error());
  if (twinFailure)
    return std::unexpected(Judgement{Verdict::Unsupported, "cannot-delay",
                                     "with delays injected, " + twinFailure->summary});
  job.cubin = std::move(cubin->output);
  return job;
}

}  // namespace tilefuzz::executor::gpu
