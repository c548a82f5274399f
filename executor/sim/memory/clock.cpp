#include "executor/sim/memory/clock.h"

#include <algorithm>

namespace tilefuzz::executor::sim {
namespace {

// A lock that a whole grid takes would otherwise cost time in the square of the threads.
constexpr size_t kMaxRuns = 512;

// Walks a clock's runs, and the gaps between them, in the order of the threads.
class Cursor {
 public:
  explicit Cursor(const std::vector<Span>& runs) : next_(runs.begin()), end_(runs.end()) {}

  // The run or gap from `thread` on.
  Span from(ThreadId thread) {
    while (next_ != end_ && next_->last < thread) ++next_;
    if (next_ == end_) return {thread, ~ThreadId{0}, kNever};
    if (next_->first > thread) return {thread, next_->first - 1, kNever};
    return {thread, next_->last, next_->time};
  }

 private:
  std::vector<Span>::const_iterator next_;
  std::vector<Span>::const_iterator end_;
};

}  // namespace

bool Clock::covers(Span accesses) const {
  ThreadId thread = accesses.first;
  for (auto run = std::ranges::lower_bound(runs_, thread, {}, &Span::last); run != runs_.end();
       ++run) {
    if (run->first > thread || run->time <= accesses.time) return false;
    if (run->last >= accesses.last) return true;
    thread = run->last + 1;
  }
  return false;
}

bool Clock::includes(const Clock& other) const {
  return std::ranges::all_of(
      other.runs_, [&](const Span& run) { return covers({run.first, run.last, run.time - 1}); });
}

void Clock::join(const Clock& other) {
  if (includes(other)) return;
  std::vector<Span> joined;
  joined.reserve(runs_.size() + 2 * other.runs_.size());
  Cursor mine(runs_);
  Cursor theirs(other.runs_);
  ThreadId thread = 0;
  do {
    const Span a = mine.from(thread);
    const Span b = theirs.from(thread);
    const Span run{thread, std::min(a.last, b.last), std::max(a.time, b.time)};
    if (!joined.empty() && joined.back().last + 1 == thread && joined.back().time == run.time)
      joined.back().last = run.last;
    else if (run.time != kNever)
      joined.push_back(run);
    thread = run.last + 1;
  } while (thread != 0);
  runs_ = std::move(joined);
  if (runs_.size() > kMaxRuns) coarsen();
}

void Clock::raise(Span span) {
  Clock other;
  other.runs_ = {span};
  join(other);
}

// The lower half becomes one run. Knowing too much can hide a race, but cannot invent one.
void Clock::coarsen() {
  const auto middle = runs_.begin() + static_cast<ptrdiff_t>(runs_.size() / 2);
  const Time latest = std::ranges::max_element(runs_.begin(), middle, {}, &Span::time)->time;
  runs_.front() = {runs_.front().first, std::prev(middle)->last, latest};
  runs_.erase(runs_.begin() + 1, middle);
}

void View::join(const View& other) {
  seen.join(other.seen);
  released.toBlock.join(other.released.toBlock);
  released.toGrid.join(other.released.toGrid);
}

}  // namespace tilefuzz::executor::sim
