#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <functional>
#include <set>

#include "campaign/report/forms.h"
#include "campaign/report/picture.h"
#include "campaign/report/plot.h"
#include "campaign/report/text.h"

namespace tilefuzz::campaign::report {
namespace {

constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "report_files.inc"
};

constexpr size_t kMostCoveragePlots = 4;

std::string badge(std::optional<State> state) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", state ? nameOf(*state) : "unseen",
                     state ? nameOf(*state) : "not seen");
}

std::string block(const std::string& text) {
  return fmt::format("<pre>{}</pre>", escaped(llvm::StringRef(text).trim('\n')));
}

std::string versionTable(const History& history, const FindingRecord& finding) {
  std::string rows;
  for (const Spell& spell : llvm::reverse(finding.spells)) {
    const NightRecord& first = history.nights[spell.first];
    const NightRecord& last = history.nights[spell.last];
    rows += fmt::format(
        R"(<tr><td class="tight">{}{}<td>{}{}<td>{}<td class="number">{})", first.number,
        spell.first == spell.last ? "" : fmt::format("–{}", last.number), escaped(first.release()),
        first.release() == last.release() ? "" : "<br>to " + escaped(last.release()),
        badge(spell.state), spell.programs > 0 ? grouped(spell.programs) : "");
  }
  return fmt::format(
      R"(<div><h4>Versions of {}</h4><table><tr><th>Night<th>Version<th>State<th class="number">Programs{}</table></div>)",
      escaped(finding.target), rows);
}

std::string knownBugOf(const FindingRecord& finding) {
  if (finding.knownBug.empty()) return "";
  const std::string name = escaped(finding.knownBug);
  return "<p>Known bug: " +
         (isWebAddress(finding.knownLink)
              ? fmt::format(R"(<a href="{}" rel="noreferrer">{}</a>)", finding.knownLink, name)
              : name + " " + escaped(finding.knownLink)) +
         "</p>";
}

std::string card(const History& history, const FindingRecord& finding) {
  return fmt::format(
      R"(<details class="card finding" id="finding-{0}"{1}><summary>{2}<span class="what"><b>{3}</b> in <b>{4}</b></span><span class="facts">{5}{6}{7} · <code>{0}</code></span></summary>
<div class="body"><div>{8}<h4>What {9} wrong</h4>{10}<h4>Repro</h4>{11}{12}</div><div>{13}{14}</div></div></details>
)",
      escaped(finding.id), isNews(finding.state) ? " open" : "", badge(finding.state),
      escaped(finding.verdict), escaped(finding.blame),
      finding.programs > 0 ? counted(finding.programs, "program") + " · " : "",
      counted(finding.statements, "statement"), finding.reduced ? "" : ", unreduced",
      knownBugOf(finding), finding.state == State::Fixed ? "went" : "goes", block(finding.report),
      block(finding.program),
      finding.replay.empty() ? "" : "<h4>Replay</h4>" + block(finding.replay),
      drawWrongCells(finding.cells), versionTable(history, finding));
}

std::string findingsOf(const History& history) {
  std::string html;
  for (const State state : kStates) {
    if (history.count(state) == 0) continue;
    html += fmt::format(R"(<h2 id="{0}">{0} findings</h2>)", nameOf(state));
    for (const FindingRecord& finding : history.findings)
      if (finding.state == state) html += card(history, finding);
  }
  return html;
}

std::string tilesOf(const History& history) {
  const NightRecord& night = history.tonight();
  std::string html;
  const auto add = [&](std::string_view anchor, const std::string& value, std::string_view label) {
    html += fmt::format(R"(<a class="card tile {}"{}><b>{}</b>{}</a>)", anchor,
                        anchor.empty() ? "" : fmt::format(R"( href="#{}")", anchor), value, label);
  };
  for (const State state : kStates)
    add(history.count(state) > 0 ? nameOf(state) : "", grouped(history.count(state)),
        nameOf(state));
  add("verdicts", grouped(night.programs()), "programs");
  add("trends", rounded(night.rate()), "a second");
  add("verdicts", percent(night.shareOf(night.notJudged())), "not judged");
  return fmt::format(R"(<nav class="tiles">{}</nav>)", html);
}

std::string plotsOf(const History& history) {
  // A night with no programs has measured nothing.
  const auto measured = [&](const std::function<std::optional<double>(const NightRecord&)>& value) {
    std::vector<std::optional<double>> values;
    values.reserve(history.nights.size());
    for (const NightRecord& night : history.nights)
      values.push_back(night.programs() > 0 ? value(night) : std::nullopt);
    return values;
  };
  std::vector<int64_t> numbers;
  std::set<std::string> measures;
  for (const NightRecord& night : history.nights) {
    numbers.push_back(night.number);
    for (const auto& [name, amount] : night.coverage) measures.insert(name);
  }
  Plot findings{"Findings", "", Plot::Kind::StackedBars};
  for (const State state : kStates) {
    Series& series =
        findings.series.emplace_back(std::string(nameOf(state)), std::string(nameOf(state)));
    for (const NightRecord& night : history.nights)
      series.values.emplace_back(night.findings.contains(state) ? night.findings.at(state) : 0);
  }
  std::string html = draw(findings, numbers);
  const auto line = [&](const std::string& title, const std::string& unit, const auto& value) {
    html += draw({title, unit, Plot::Kind::Lines, {{title, "accent", measured(value)}}}, numbers);
  };
  line("Throughput, in programs a second", "", &NightRecord::rate);
  line("Programs not judged", "%",
       [](const NightRecord& night) { return 100 * night.shareOf(night.notJudged()); });
  for (const std::string& name :
       llvm::make_range(measures.begin(),
                        std::next(measures.begin(), std::min(measures.size(), kMostCoveragePlots))))
    line("Coverage: " + name, "", [&](const NightRecord& night) {
      return night.coverage.contains(name) ? std::optional<double>(night.coverage.at(name))
                                           : std::nullopt;
    });
  line("Coverage: forms of the language", "", &NightRecord::forms);
  line("Coverage: passes that changed a program", "", &NightRecord::passes);
  return fmt::format(R"(<h2 id="trends">Over the nights</h2><div class="plots">{}</div>)", html);
}

std::string sharesOf(const NightRecord& night, std::string_view heading, const Counts& counts) {
  std::string rows;
  for (const auto& [name, count] : largestFirst(counts))
    rows += fmt::format(
        R"(<tr><td>{}<td class="number">{}<td class="number">{}<td class="bar"><i style="width:{:.1f}%"></i>)",
        escaped(name), grouped(count), percent(night.shareOf(count)), 100 * night.shareOf(count));
  if (rows.empty()) rows = R"(<tr><td colspan="4" class="facts">None)";
  return fmt::format(
      R"(<div class="card"><table><tr><th>{}<th class="number">Programs<th class="number">Share<th>{}</table></div>)",
      heading, rows);
}

std::string nightsOf(const History& history) {
  std::string rows;
  for (const NightRecord& night : llvm::reverse(history.nights)) {
    std::string findings;
    for (const State state : kStates)
      if (night.findings.contains(state))
        findings += fmt::format(R"(<span class="badge {0}">{1} {0}</span> )", nameOf(state),
                                night.findings.at(state));
    rows += fmt::format(
        R"(<tr><td>{}<td class="tight">{}<td>{} {}<td class="number">{}{}<td class="number">{}<td class="number">{}<td class="number">{}<td>{}
)",
        night.number, escaped(night.started.substr(0, night.started.rfind(':'))),
        escaped(night.target), escaped(night.release()), duration(night.seconds),
        night.finished ? "" : ", unfinished", grouped(night.programs()), rounded(night.rate()),
        percent(night.shareOf(night.notJudged())), findings);
  }
  return fmt::format(
      R"(<h2>Nights</h2><div class="card nights"><table><tr><th>Night<th>Began (UTC)<th>Compiler<th class="number">Time<th class="number">Programs<th class="number">A second<th class="number">Not judged<th>Findings{}</table></div>)",
      rows);
}

}  // namespace

std::string toHtml(const History& history) {
  const NightRecord& night = history.tonight();
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · tilefuzz on {1}, night {2}</title>
<style>{3}</style></head>
<body><header><p class="facts">tilefuzz · {1} {4}</p><h1 class="{5}">{0}</h1>
<p class="facts">Night {2}{6} · began {7} UTC · {8} · seed {9}</p></header>
{10}
{11}
{12}
<h2 id="verdicts">The programs of night {2}</h2><div class="pair">{13}{14}</div>
{15}
</body></html>
)",
      history.conclusion(), escaped(night.target), night.number, kFiles[0].second,
      escaped(night.release()), history.needsAttention() ? "alarm" : "calm",
      night.finished ? "" : ", <b>not finished</b>", escaped(night.started),
      duration(night.seconds), night.seed, tilesOf(history), findingsOf(history), plotsOf(history),
      sharesOf(night, "Verdict", night.verdicts),
      sharesOf(night, "Not judged, by reason", night.unjudged), nightsOf(history));
}

}  // namespace tilefuzz::campaign::report
