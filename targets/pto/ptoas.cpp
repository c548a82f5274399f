#include "targets/pto/ptoas.h"

#include <llvm/ADT/StringExtras.h>
#include <sys/personality.h>

#include <filesystem>

#include "process/command.h"
#include "targets/pto/windows.h"
#include "targets/worker.h"

namespace tilefuzz::targets::pto {
namespace {

using llvm::StringRef;
using Cause = process::Ending::Cause;

constexpr std::chrono::seconds kProbeLimit{60};

// It prints its program after most passes, so most of a log says nothing of the failure.
std::string lineWith(StringRef log, std::initializer_list<StringRef> phrases) {
  for (const StringRef phrase : phrases)
    for (const StringRef line : llvm::split(log, '\n'))
      if (line.contains(phrase)) return line.trim().str();
  return "";
}

Judgement judgeFailure(const process::Ending& ending) {
  const std::string summary = "ptoas " + ending.describe();
  if (wasKilled(ending)) return {Verdict::Unsupported, "compiler-killed", summary};
  const std::string said = lineWith(ending.log, {"Assertion `", "LLVM ERROR: ", "UNREACHABLE"});
  if (ending.cause != Cause::Exit || !said.empty()) {
    const StringRef assertion = StringRef(said).split("Assertion `").second.split("' failed").first;
    Judgement crash{Verdict::CompilerCrash, assertion.empty() ? ending.describe() : assertion.str(),
                    summary};
    if (!said.empty()) crash.evidence.emplace_back("said", said);
    return crash;
  }
  const std::string error = lineWith(ending.log, {"error: ", "rror"});
  if (ending.log.contains("Failed to parse")) return {Verdict::Undefined, "bad-input", error};
  return {Verdict::Rejected, "declined", error.empty() ? summary : error};
}

// ptoas orders tiles by their addresses in its own memory, so one text would give other code on
// each run. A container may forbid fixing them, and then a finding may be flaky.
Result<process::Completed> runAtFixedAddresses(const process::Command& command,
                                               process::Clock::duration limit,
                                               std::string_view input) {
  constexpr unsigned kQuery = 0xFFFFFFFF;
  const int ours = personality(kQuery);
  if (ours >= 0) personality(ours | ADDR_NO_RANDOMIZE);
  Result<process::Completed> done = process::run(command, limit, input);
  if (ours >= 0) personality(ours);
  return done;
}

std::string probeFor(ViewOp viewOp) {
  Writer w({viewOp});
  const Tile parent = w.allocate(ElementType::F32, 2, 8);
  fill(w, narrow(w, parent, 0, constant(1), 1), {w.literal("1.0", "f32"), parent.element});
  return w.module("@probe()");
}

}  // namespace

Judged<std::string> Ptoas::compile(const std::string& source, const std::vector<std::string>& flags,
                                   process::Clock::duration limit) const {
  process::Command command{{path}, {"LLVM_DISABLE_SYMBOLIZATION=1"}};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  command.arguments.emplace_back("-");
  Result<process::Completed> done = runAtFixedAddresses(command, limit, source);
  // A busy machine may have been the cause.
  if (done && done->ending.cause == Cause::Timeout)
    done = runAtFixedAddresses(command, limit, source);
  if (!done)
    return std::unexpected(Judgement{Verdict::Unsupported, "no-process", done.error().message});
  if (!done->ending.succeeded()) return std::unexpected(judgeFailure(done->ending));
  return std::move(done->output);
}

Result<Ptoas> findPtoas(const std::string& which) {
  if (!which.empty() && !which.contains('/'))
    return failure("after 'pto@' stands the path of a ptoas, such as ./ptoas, and not '{}'", which);
  const std::optional<std::string> path = process::findProgram(which.empty() ? "ptoas" : which);
  if (!path && which.empty()) return failure("there is no ptoas on PATH; name one as pto@PATH");
  if (!path) return failure("'{}' is no program that can be run", which);
  const Result<process::Completed> asked = process::run({{*path, "--version"}}, kProbeLimit);
  if (!asked) return std::unexpected(asked.error());
  const StringRef version =
      StringRef(asked->output).split("ptoas ").second.take_until(llvm::isSpace);

  Ptoas ptoas{std::filesystem::absolute(*path), version.empty() ? "unknown" : version.str()};
  std::string complaints;
  for (const ViewOp viewOp : {ViewOp::Subview, ViewOp::Subset}) {
    ptoas.viewOp = viewOp;
    const Judged<std::string> code = ptoas.compile(probeFor(viewOp), {}, kProbeLimit);
    if (code && code->contains("TEXPANDS")) return ptoas;
    complaints += "\n  " + (code ? "it wrote no C++ for one" : code.error().summary);
  }
  return failure("'{}' is no ptoas that reads pto.subview or pto.subset:{}", *path, complaints);
}

}  // namespace tilefuzz::targets::pto
