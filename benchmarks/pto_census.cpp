// Judges a campaign's programs on a ptoas, and counts the verdicts and what the judged ones hold.
//
//   pto_census PTOAS [PROGRAMS [FOLDER]]
//
// They are those of `fuzz --seed 1`. Each that does not match is saved in FOLDER, under its
// verdict.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <map>
#include <set>

#include "campaign/campaign.h"
#include "campaign/task.h"
#include "diagnostic/file.h"
#include "ir/printer.h"
#include "triage/describe.h"

namespace tilefuzz {
namespace {

using llvm::StringRef;

// Read from the text that ptoas was given. Loops and branches count only if the program has them,
// since the printer adds its own.
std::set<std::string> constructsOf(const ir::Kernel& kernel, StringRef source) {
  std::set<std::string> found;
  std::set<StringRef> views;
  for (const StringRef line : llvm::split(source, '\n')) {
    if (!line.contains("pto.subset") && !line.contains("pto.subview")) continue;
    const auto [head, tail] = line.split('[');
    found.insert(fmt::format("{}subview, {} offsets",
                             views.contains(head.rsplit(' ').second) ? "nested " : "",
                             tail.split(']').first.count("%c") < 2 ? "run-time" : "constant"));
    views.insert(head.trim().split(' ').first);
  }
  const ir::Forms forms = ir::formsOf(kernel);
  const auto note = [&](const char* name, bool holds) {
    if (holds) found.insert(name);
  };
  note("loop", forms.contains(ir::Op::For));
  note("branch", forms.contains(ir::Op::If));
  note("vector arithmetic",
       source.contains("pto.tadd") || source.contains("pto.tsub") || source.contains("pto.tmul"));
  note("matrix product", source.contains("pto.tmatmul"));
  note("sub-block id", kernel.subblocks > 1 && forms.contains(ir::Op::Subblock));
  note("scalar unit on a tile", source.contains("pto.tgetval") || source.contains("pto.tsetval"));
  return found;
}

Result<void> measure(const std::string& ptoas, int64_t programs, const std::string& folder) {
  Result<triage::Judge> judge =
      triage::makeJudge({.target = "pto@" + ptoas, .simulator = {campaign::kStepLimit}});
  if (!judge) return std::unexpected(judge.error());
  std::map<std::string, int> verdicts;
  std::map<std::string, int> constructs;
  int judged = 0;
  for (int64_t position = 0; position < programs; ++position) {
    const ir::Kernel kernel = campaign::programAt(1, position, judge->target(), 0);
    const Judgement judgement = judge->examine(kernel).outcome.judgement;
    ++verdicts[fmt::format("{} {}", nameOf(judgement.verdict), judgement.kind)];
    if (judgement.verdict != Verdict::Match && !folder.empty()) {
      const std::string text = fmt::format("// {}: {}\n{}", judgement.kind,
                                           triage::headline(judgement), ir::print(kernel));
      if (auto saved = writeFile(fmt::format("{}/{}.tile", folder, position), text); !saved)
        return saved;
    }
    if (judgement.verdict != Verdict::Match && !isFinding(judgement.verdict)) continue;
    ++judged;
    const Judged<std::string> source = judge->target().emit(kernel, targets::Stage::Source, {});
    for (const std::string& construct : constructsOf(kernel, *source)) ++constructs[construct];
  }
  for (const auto& [verdict, count] : verdicts) fmt::print("{:6} {}\n", count, verdict);
  fmt::print("{:6} judged, {:.1f}%. Of those:\n", judged, 100.0 * judged / programs);
  for (const auto& [construct, count] : constructs)
    fmt::print("{:5.1f}% {}\n", 100.0 * count / judged, construct);
  return {};
}

}  // namespace
}  // namespace tilefuzz

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws.
int main(int argc, char** argv) {
  const int64_t programs = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 2000;
  const tilefuzz::Result<void> done =
      argc < 2 || programs < 1 ? tilefuzz::failure("usage: pto_census PTOAS [PROGRAMS [FOLDER]]")
                               : tilefuzz::measure(argv[1], programs, argc > 3 ? argv[3] : "");
  if (!done) fmt::print(stderr, "{}\n", done.error().message);
  return done ? 0 : 2;
}
