#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include "campaign/report/forms.h"
#include "campaign/report/text.h"
#include "triage/export/quoting.h"

namespace tilefuzz::campaign::report {
namespace {

// They keep the summary well under the mebibyte that GitHub shows.
constexpr size_t kMostRows = 100;
constexpr size_t kMostInFull = 20;
constexpr size_t kMostBytesInBlock = 6000;

std::string block(std::string_view language, const std::string& text) {
  return triage::fenced(language, printable(text, kMostBytesInBlock));
}

std::string table(std::string_view head, std::vector<std::string> rows) {
  if (rows.empty()) return "";
  const size_t left = rows.size() - std::min(rows.size(), kMostRows);
  rows.resize(rows.size() - left);
  return fmt::format("{}\n{}\n\n{}", head, fmt::join(rows, "\n"),
                     left > 0 ? fmt::format("The page has {} more.\n\n", left) : "");
}

std::string rowOf(const FindingRecord& finding) {
  std::string bug = finding.knownBug.empty() ? "" : " " + codeSpan(finding.knownBug);
  if (isWebAddress(finding.knownLink)) bug += fmt::format(" <{}>", finding.knownLink);
  return fmt::format("| {0}{1}{0} | {2}{3} | {4} | {5} | {6} | {7} |",
                     isNews(finding.state) ? "**" : "", nameOf(finding.state), codeSpan(finding.id),
                     bug, codeSpan(finding.verdict), codeSpan(finding.blame), finding.statements,
                     grouped(finding.programs));
}

std::string inFull(const FindingRecord& finding) {
  return fmt::format("### {} in {}, {}\n\n", codeSpan(finding.id), codeSpan(finding.blame),
                     nameOf(finding.state)) +
         block("", finding.report) + block("", finding.program) +
         (finding.replay.empty() ? "" : block("sh", finding.replay));
}

}  // namespace

std::string toMarkdown(const History& history) {
  const NightRecord& night = history.tonight();
  std::string text = fmt::format(
      "## tilefuzz: {}\n\nNight {}{} on {}: {} in {}, {} a second, from seed {}. Not judged: "
      "{}.\n\n",
      history.conclusion(), night.number, night.finished ? "" : ", **not finished**,",
      codeSpan(night.target + " " + night.release()), counted(night.programs(), "program"),
      duration(night.seconds), rounded(night.rate()), night.seed,
      percent(night.shareOf(night.notJudged())));
  std::vector<std::string> rows;
  llvm::transform(history.findings, std::back_inserter(rows), rowOf);
  text += table(
      "| State | Finding | Verdict | Blame | Statements | Programs |\n|---|---|---|---|--:|--:|",
      std::exchange(rows, {}));
  for (const auto& [reason, count] : largestFirst(night.unjudged))
    rows.push_back(fmt::format("| {} | {} | {} |", codeSpan(reason), grouped(count),
                               percent(night.shareOf(count))));
  text += table("| Not judged | Programs | Share |\n|---|--:|--:|", rows);
  for (const FindingRecord& finding : llvm::ArrayRef(history.findings).take_front(kMostInFull))
    if (isNews(finding.state)) text += inFull(finding);
  text.pop_back();
  return text;
}

}  // namespace tilefuzz::campaign::report
