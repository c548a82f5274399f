// A test for PTOAS's own suite: the `.pto` file, with checks on its C++ that fail today.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "ir/printer.h"
#include "triage/export/quoting.h"
#include "triage/export/subject.h"
#include "triage/export/upstream.h"

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;
using Lines = llvm::SmallVector<StringRef, 0>;

// Two accesses of one core that nothing orders, as the pipes executor names them.
struct Gap {
  std::string pattern;  // Of a line that would order them.
  size_t first = 0;     // Positions among the lines.
  size_t second = 0;
};

std::optional<Gap> gapOf(const Judgement& judgement) {
  llvm::SmallVector<StringRef> pipes;
  if (judgement.evidence.size() < 2 ||
      !llvm::Regex("^(PIPE_[A-Z0-9]+) .*, which (PIPE_[A-Z0-9]+)").match(judgement.summary, &pipes))
    return std::nullopt;
  const auto positionOf = [&](size_t at) {
    size_t line = 1;
    StringRef(judgement.evidence[at].second).rsplit(' ').second.drop_back().getAsInteger(10, line);
    return line - 1;
  };
  const std::string later = pipes[1].str();
  return Gap{pipes[1] == pipes[2] ? fmt::format("pipe_barrier\\(({}|PIPE_ALL)\\)", later)
                                  : fmt::format("wait_flag\\({}, {},|pipe_barrier\\(PIPE_ALL",
                                                pipes[2].str(), later),
             positionOf(0), positionOf(1)};
}

// What finds an instruction or the edge of a block again, whatever the variables are called. It is
// empty for any other line.
StringRef landmarkOf(StringRef line) {
  static const llvm::Regex landmark("^(T[A-Z_0-9]+[(<]|for \\(|if \\(|})|(\\.[GS]etValue\\()");
  llvm::SmallVector<StringRef> found;
  return landmark.match(line.trim(), &found) && found[0] != "TASSIGN(" ? found[0] : "";
}

// Lists all landmarks, so that no check can slide, and demands a wait before the second access. It
// may stand anywhere after the first, unless one that does not serve stands there already.
std::optional<std::string> checksFor(const Gap& gap, const Lines& lines, size_t head) {
  const llvm::Regex orders(gap.pattern);
  const auto isOrdered = [&](size_t from) {
    return std::any_of(lines.begin() + from, lines.begin() + gap.second,
                       [&](StringRef line) { return orders.match(line); });
  };
  if (gap.second <= head || gap.second >= lines.size()) return std::nullopt;
  size_t from = gap.first;
  if (from >= gap.second || isOrdered(from))
    for (from = gap.second - 1; from > head && landmarkOf(lines[from]).empty();) --from;
  if (isOrdered(from)) return std::nullopt;
  std::string checks;
  for (size_t at = head; at < lines.size(); ++at) {
    const StringRef landmark = at == head ? "__global__" : landmarkOf(lines[at]);
    if (at == gap.second) checks += fmt::format("// CHECK: {{{{{}}}}}\n", gap.pattern);
    if (!landmark.empty() && (at <= from || at >= gap.second))
      checks += fmt::format("// CHECK: {}\n", landmark.str());
  }
  return checks;
}

std::string pinned(const Lines& lines, size_t head) {
  std::string checks;
  for (size_t at = head; at < lines.size(); ++at)
    if (const StringRef line = lines[at].trim(); !line.empty())
      checks += fmt::format("// WRONG{}: {}\n", at == head ? "" : "-NEXT", line.str());
  return checks;
}

}  // namespace

Result<Export> exportPtoasLit(Subject& subject) {
  const Case& tested = subject.failure;
  if (tested.kernel.option("pto.disable"))
    return failure("PTOAS's suite cannot switch a pass off; take pto.disable out of the options");
  const Judged<std::string> source =
      subject.judge.target().emit(tested.kernel, targets::Stage::Source, std::nullopt);
  if (!source) return failure("{}", source.error().summary);
  const std::string command = fmt::format("{} %s", kPtoasCommand);

  Export result;
  std::string run = fmt::format("// RUN: {} > /dev/null\n", command);
  std::string checks;
  if (const Judged<targets::Compiled> compiled = subject.judge.compile(tested.kernel)) {
    Lines lines;
    StringRef(compiled->ptx).split(lines, '\n');
    const size_t head =
        std::ranges::find_if(lines, [](StringRef line) { return line.contains("__global__"); }) -
        lines.begin();
    const std::optional<Gap> gap = gapOf(tested.outcome.judgement);
    checks = (gap ? checksFor(*gap, lines, head) : std::nullopt).value_or("");
    run = fmt::format("// RUN: {} | FileCheck %s\n", command);
    if (checks.empty()) {
      checks = pinned(lines, head);
      run = fmt::format(
          "// RUN: {} > %t\n// RUN: not FileCheck %s --check-prefix=WRONG --input-file=%t\n",
          command);
      result.notes.emplace_back(
          "the test fails while ptoas writes exactly this wrong kernel; once that is fixed, check "
          "for the right code instead");
    }
  }
  result.text = fmt::format("{}//\n{}\n{}{}{}", run,
                            commented("//", accountOf(subject) + "\n" + ir::print(tested.kernel)),
                            *source, checks.empty() ? "" : "\n", checks);
  return result;
}

}  // namespace tilefuzz::triage
