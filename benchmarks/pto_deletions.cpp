// Deletes one flag pair or barrier at a time from what ptoas writes for generated programs. Each
// deletion must be reported by the pipes executor, or be shown redundant.
//
//   pto_deletions PTOAS [DELETIONS]
//
// Redundancy is decided without the executor's clocks and shadow bytes. The steps of the intact run
// become a graph, with an edge for each rule of docs/pto.md. A deletion is redundant if a path
// still leads between any two instructions that conflict. It fails if the two ever disagree.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <set>

#include "campaign/task.h"
#include "executor/pipes/pipes.h"
#include "generator/random.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "triage/setup.h"

namespace tilefuzz {
namespace {

using executor::pipes::Flag;
using executor::pipes::kPipes;
using executor::pipes::Pipe;
using executor::pipes::Step;
using executor::pipes::Touch;
using executor::pipes::Trace;
using Steps = std::vector<Step>;
using Lines = std::set<int>;
using enum Step::Kind;

// The graph's cost is the square of this.
constexpr size_t kMostSteps = 6000;
constexpr size_t kDeletionsOfProgram = 5;

// Each barrier, and each group of sets and waits that met in the run. A loop's flag has four lines.
std::vector<Lines> deletable(const Trace& trace) {
  std::map<int, Lines> groups;
  for (const Steps& steps : trace) {
    std::map<Flag, std::deque<int>> sets;
    for (const Step& step : steps) {
      if (step.kind != Work) groups[step.line].insert(step.line);
      if (step.kind == Set) sets[step.flag].push_back(step.line);
      if (step.kind != Wait || sets[step.flag].empty()) continue;
      Lines both = groups[step.line];
      both.merge(Lines(groups[sets[step.flag].front()]));
      sets[step.flag].pop_front();
      for (const int line : both) groups[line] = both;
    }
  }
  // Some instructions have barriers of their own.
  for (const Steps& steps : trace)
    for (const Step& step : steps)
      if (step.kind == Work) groups.erase(step.line);
  std::vector<Lines> result;
  for (const auto& [line, group] : groups)
    if (line == *group.begin()) result.push_back(group);
  return result;
}

bool writes(const Step& step, const Touch& range) {
  return std::ranges::any_of(step.touches, [&](const Touch& each) {
    return each.writes && each.begin <= range.begin && range.end <= each.end;
  });
}

bool conflict(const Step& first, const Step& second) {
  // The scalar unit runs its own steps in order, and has what it reads before it goes on.
  if (first.pipe == Pipe::S && second.pipe == Pipe::S) return false;
  const std::optional<int64_t>& result = first.streams.longResult;
  const bool trails = result && llvm::is_contained(second.streams.sources, *result);
  for (const Touch& a : first.touches)
    for (const Touch& b : second.touches)
      if (a.memory == b.memory && a.begin < b.end && b.begin < a.end &&
          (a.writes ? !trails : b.writes && first.pipe != Pipe::S && !(trails && writes(first, a))))
        return true;
  return false;
}

// Each step has four nodes.
enum Node : uint8_t {
  Issued,
  Started,
  Ended,
  PipeDrained,  // It and all before it in its pipe have ended.
  Nodes
};

std::vector<std::vector<size_t>> graphOf(const Steps& steps, const Lines& deleted) {
  std::vector<std::vector<size_t>> edges(steps.size() * Nodes);
  const auto link = [&](size_t from, Node a, size_t to, Node b) {
    edges[from * Nodes + a].push_back(to * Nodes + b);
  };
  std::array<std::optional<size_t>, kPipes> last;
  std::map<Flag, std::deque<size_t>> sets;
  std::optional<size_t> previous;
  for (size_t at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    if (deleted.contains(step.line)) continue;
    link(at, Issued, at, Started);
    link(at, Started, at, Ended);
    link(at, Ended, at, PipeDrained);
    if (previous) link(*previous, Issued, at, Issued);
    previous = at;
    std::optional<size_t>& before = last[std::to_underlying(step.pipe)];
    if (before) {
      link(*before, Started, at, Started);
      link(*before, PipeDrained, at, PipeDrained);
      if (step.kind == Barrier) link(*before, PipeDrained, at, Started);
    }
    if (step.kind == BarrierAll)
      for (const std::optional<size_t>& other : last)
        if (other) link(*other, PipeDrained, at, Issued);
    before = at;
    if (step.kind == Set) sets[step.flag].push_back(at);
    if (step.kind != Wait || sets[step.flag].empty()) continue;
    link(sets[step.flag].front(), PipeDrained, at, step.pipe == Pipe::S ? Issued : Started);
    sets[step.flag].pop_front();
  }
  return edges;
}

bool ordersAllConflicts(const Steps& steps, const Lines& deleted) {
  const std::vector<std::vector<size_t>> edges = graphOf(steps, deleted);
  for (size_t first = 0; first < steps.size(); ++first) {
    if (steps[first].touches.empty()) continue;
    std::vector<bool> reached(edges.size());
    for (std::vector<size_t> open = {first * Nodes + Ended}; !open.empty();) {
      const size_t node = open.back();
      open.pop_back();
      if (reached[node]) continue;
      reached[node] = true;
      open.insert(open.end(), edges[node].begin(), edges[node].end());
    }
    for (size_t second = first + 1; second < steps.size(); ++second)
      if (!reached[second * Nodes + Started] && conflict(steps[first], steps[second])) return false;
  }
  return true;
}

Source without(const Source& code, const Lines& deleted) {
  Source result{code.name};
  int number = 0;
  for (const llvm::StringRef line : llvm::split(code.text, '\n'))
    result.text += deleted.contains(++number) ? "\n" : line.str() + "\n";
  return result;
}

class Measurement {
 public:
  explicit Measurement(triage::Judge judge) : judge_(std::move(judge)) {}

  // Whether the executor and the graph always agreed.
  bool run(int64_t wanted) {
    int64_t position = 0;
    for (; deletions_ < wanted && position < 100 * wanted; ++position) tryProgram(position, wanted);
    fmt::print("{} deletions from {} of the first {} programs; {} were too long\n", deletions_,
               programs_, position, tooLong_);
    for (const auto& [outcome, count] : outcomes_) fmt::print("{:6} {}\n", count, outcome);
    return deletions_ == wanted && agreed_;
  }

 private:
  void tryProgram(int64_t position, int64_t wanted) {
    const ir::Kernel kernel = campaign::programAt(1, position, judge_.target(), 0);
    const oracle::Expectation expectation = oracle::interpret(kernel).value();
    const Judged<triage::Executable> built = judge_.build(kernel, expectation);
    if (!built) return;
    const auto verdictOf = [&](const Source& code, Trace* trace) {
      constexpr int64_t kStepLimit = 5'000'000;
      const auto runs = executor::makePipes({kStepLimit, trace})->run(code, built->launch);
      return (runs ? oracle::compare(expectation, runs->front()) : runs.error()).verdict;
    };
    Trace trace;
    if (verdictOf(built->code, &trace) != Verdict::Match) return;
    size_t steps = 0;
    for (const Steps& core : trace) steps += core.size();
    tooLong_ += steps > kMostSteps ? 1 : 0;
    if (steps > kMostSteps) return;

    ++programs_;
    std::vector<Lines> choices = deletable(trace);
    generator::Random(position).shuffle(choices);
    choices.resize(std::min({choices.size(), kDeletionsOfProgram, size_t(wanted - deletions_)}));
    for (const Lines& deleted : choices) {
      const Verdict verdict = verdictOf(without(built->code, deleted), nullptr);
      const bool redundant = std::ranges::all_of(
          trace, [&](const Steps& core) { return ordersAllConflicts(core, deleted); });
      const bool isLast = deleted.contains(trace.front().back().line) && deleted.size() == 1;
      ++deletions_;
      ++outcomes_[fmt::format("{}: {}, and {} in the graph",
                              isLast               ? "final barrier"
                              : deleted.size() > 1 ? "flag pair"
                                                   : "barrier",
                              nameOf(verdict), redundant ? "redundant" : "needed")];
      if (redundant ? verdict == Verdict::Match : isFinding(verdict)) continue;
      agreed_ = false;
      fmt::print("they disagree on line {} of program {}\n", *deleted.begin(), position);
    }
  }

  triage::Judge judge_;
  std::map<std::string, int> outcomes_;
  int64_t deletions_ = 0;
  int programs_ = 0;
  int tooLong_ = 0;
  bool agreed_ = true;
};

Result<bool> measure(const std::string& ptoas, int64_t deletions) {
  Result<triage::Judge> judge = triage::makeJudge({.target = "pto@" + ptoas});
  if (!judge) return std::unexpected(judge.error());
  return Measurement(std::move(*judge)).run(deletions);
}

}  // namespace
}  // namespace tilefuzz

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws.
int main(int argc, char** argv) {
  const int64_t deletions = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 500;
  const tilefuzz::Result<bool> agreed =
      argc < 2 || deletions < 1 ? tilefuzz::failure("usage: pto_deletions PTOAS [DELETIONS]")
                                : tilefuzz::measure(argv[1], deletions);
  if (!agreed) fmt::print(stderr, "{}\n", agreed.error().message);
  return !agreed ? 2 : *agreed ? 0 : 1;
}
