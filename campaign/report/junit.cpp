#include <fmt/format.h>

#include <algorithm>

#include "campaign/report/forms.h"
#include "campaign/report/text.h"

namespace tilefuzz::campaign::report {
namespace {

struct Suite {
  std::string cases;
  int tests = 0;
  std::map<std::string_view, int> endings;

  // `ending` is "failure", "error" or "skipped", or empty for a case that passes.
  void add(const std::string& target, const std::string& name, std::string_view ending,
           const std::string& message, const std::string& text, double seconds = 0) {
    ++tests;
    ++endings[ending];
    const bool fails = !ending.empty() && ending != "skipped";
    cases += fmt::format(R"(    <testcase classname="tilefuzz.{}" name="{}" time="{:.3f}">)",
                         escaped(target), escaped(name), seconds);
    if (!ending.empty())
      cases += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", ending, escaped(message),
                           fails ? escaped(text) : "");
    if (!fails) cases += fmt::format("<system-out>{}</system-out>", escaped(text));
    cases += "</testcase>\n";
  }
};

void addNight(Suite& suite, const History& history) {
  const NightRecord& night = history.tonight();
  std::string text;
  for (const Counts* counts : {&night.verdicts, &night.unjudged})
    for (const auto& [name, count] : largestFirst(*counts))
      text += fmt::format("{}: {} ({})\n", name, count, percent(night.shareOf(count)));
  const std::string_view ending = history.waiting > 0       ? "failure"
                                  : !night.finished         ? "skipped"
                                  : history.judgedNothing() ? "error"
                                                            : "";
  suite.add(night.target, "the last night", ending,
            ending == "skipped" ? "it has not finished" : history.conclusion(), text,
            night.seconds);
}

}  // namespace

std::string toJunit(const History& history) {
  Suite suite;
  addNight(suite, history);
  for (const FindingRecord& finding : history.findings)
    // CI follows a case from night to night by its name, which must not change with the repro.
    suite.add(finding.target, fmt::format("{} in {}", finding.id, finding.blame),
              isNews(finding.state)           ? "failure"
              : finding.state == State::Known ? "skipped"
                                              : "",
              fmt::format("{}: {}", nameOf(finding.state), printable(finding.headline(), 300)),
              fmt::format("{}\n{}\n{}\n", finding.report, finding.program, finding.replay));

  const NightRecord& night = history.tonight();
  std::string started = night.started;
  std::ranges::replace(started, ' ', 'T');
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tilefuzz" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}" timestamp="{}">
    <properties>
      <property name="compiler" value="{} {}"/>
      <property name="night" value="{}"/>
      <property name="seed" value="{}"/>
    </properties>
{}  </testsuite>
</testsuites>
)",
                     suite.tests, suite.endings["failure"], suite.endings["error"],
                     suite.endings["skipped"], night.seconds, escaped(started),
                     escaped(night.target), escaped(night.release()), night.number, night.seed,
                     suite.cases);
}

}  // namespace tilefuzz::campaign::report
