#include "triage/describe.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace tilefuzz::triage {

std::string shellWord(const std::string& text) {
  const auto plain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("+,-./=@_").contains(c);
  };
  if (std::ranges::all_of(text, plain)) return text;
  return "'" + llvm::join(llvm::to_vector(llvm::split(text, '\'')), "'\\''") + "'";
}

std::string headline(const Judgement& judgement) {
  return fmt::format("{}{}{}", nameOf(judgement.verdict), judgement.summary.empty() ? "" : ": ",
                     judgement.summary);
}

Judgement explain(const Outcome& outcome) {
  Judgement judgement = outcome.judgement;
  const auto dissents = [&](const Opinion& one) {
    return one.judgement.verdict != outcome.verdict();
  };
  if (outcome.opinions.size() > 1 && std::ranges::any_of(outcome.opinions, dissents))
    for (const Opinion& opinion : outcome.opinions)
      judgement.evidence.emplace_back(opinion.executor, dissents(opinion)
                                                            ? headline(opinion.judgement)
                                                            : nameOf(outcome.verdict()));
  if (outcome.disagreement)
    judgement.evidence.emplace_back(
        "note", "the executors disagree, which is a bug of tilefuzz or one of ptxas");
  return judgement;
}

void addBlame(Judgement& judgement, const Blame& blame) {
  judgement.evidence.emplace_back("blame", blame.culprit);
  if (!blame.accomplices.empty())
    judgement.evidence.emplace_back("needs", llvm::join(blame.accomplices, ", "));
  const PtxasLevels& levels = blame.levels;
  if (levels.wrong.empty()) return;
  std::string line = fmt::format("fails at -O{}", fmt::join(levels.wrong, ", -O"));
  if (!levels.right.empty())
    line += fmt::format("; right at -O{}", fmt::join(levels.right, ", -O"));
  judgement.evidence.emplace_back("ptxas", line);
  if (levels.convict() && !levels.vouched)
    judgement.evidence.emplace_back(
        "note", "the simulator cannot check this PTX; a race in it could also show so");
}

std::string describeEvidence(const std::string& label, const std::string& line) {
  return fmt::format("  {:12} {}\n", label + ":", line);
}

std::string describe(const Judgement& judgement) {
  std::string text = headline(judgement) + "\n";
  for (const auto& [label, line] : judgement.evidence) text += describeEvidence(label, line);
  return text;
}

std::string commandFor(std::string_view verb, const std::string& path, const Setup& setup) {
  const Setup usual;
  std::string command = fmt::format("tilefuzz {} {}", verb, shellWord(path));
  if (setup.target != usual.target) command += " --target " + shellWord(setup.target);
  for (const std::string& fault : setup.faults) command += " --fault " + fault;
  for (const auto& [key, value] : setup.options)
    if (key != targets::kPtxasOption)
      command += " --option " + shellWord(fmt::format("{}={}", key, value));
  if (setup.executor == ExecutorChoice::Gpu) command += " --executor gpu";
  if (setup.gpu.ptxas != usual.gpu.ptxas) command += " --ptxas " + shellWord(setup.gpu.ptxas);
  return command;
}

}  // namespace tilefuzz::triage
