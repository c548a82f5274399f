#include "executor/pipes/queues.h"

#include <algorithm>

#include "executor/pipes/stop.h"

namespace tilefuzz::executor::pipes {
namespace {

constexpr auto kScalar = std::to_underlying(Pipe::S);

void join(Clock& clock, const Clock& other) {
  for (size_t pipe = 0; pipe < kPipes; ++pipe) clock[pipe] = std::max(clock[pipe], other[pipe]);
}

std::string describe(const Flag& flag) {
  return fmt::format("event {} from {} to {}", flag.event, nameOf(flag.from), nameOf(flag.to));
}

}  // namespace

void Queues::issue(const Step& step, Work work) {
  if (trace_ != nullptr) trace_->push_back(step);
  if (step.kind == Step::Kind::BarrierAll) {
    demandIdle();
    for (Queue& queue : queues_)
      for (size_t pipe = 0; pipe < kPipes; ++pipe) queue.after[pipe] = queues_[pipe].latest;
    return;
  }
  count(step);
  queueOf(step.pipe).waiting.push_back(
      {step, std::move(work), awaited_, trace_ == nullptr ? 0 : trace_->size() - 1});
  runAll();
  if (!queueOf(Pipe::S).waiting.empty()) demandIdle();
}

void Queues::count(const Step& step) {
  if (step.kind == Step::Kind::Wait) --events_[step.flag].unmatchedSets;
  if (step.kind != Step::Kind::Set) return;
  Event& event = events_[step.flag];
  if (++event.unmatchedSets > 1)
    throw Stop{Verdict::Race,
               "event-reused",
               fmt::format("{} is set again before any wait for it", describe(step.flag)),
               {{"set", event.lastSetLine}, {"again", step.line}}};
  event.lastSetLine = step.line;
}

bool Queues::tryRun(const Entry& entry) {
  const Step& step = entry.step;
  const auto pipe = std::to_underlying(step.pipe);
  Queue& queue = queues_[pipe];
  join(queue.after, entry.issuedAfter);
  if (step.kind == Step::Kind::Wait) {
    std::deque<Clock>& signals = events_[step.flag].signals;
    if (signals.empty()) return false;
    join(queue.after, signals.front());
    if (pipe == kScalar) join(awaited_, signals.front());
    signals.pop_front();
  } else if (step.kind == Step::Kind::Set) {
    events_[step.flag].signals.emplace_back(queue.after)[pipe] = queue.latest;
  } else if (step.kind == Step::Kind::Work) {
    queue.latest = history_.add(step.pipe, step.line);
    std::vector<uint32_t> trails;
    for (const int64_t source : step.streams.sources)
      if (const auto writer = longWriters_.find(source); writer != longWriters_.end())
        trails.push_back(writer->second);
    if (step.streams.longResult) longWriters_[*step.streams.longResult] = queue.latest;
    const Actor actor{history_, queue.latest, queue.after, trails,
                      trace_ == nullptr ? nullptr : &(*trace_)[entry.tracePosition].touches};
    atLine(step.line, [&] { entry.work(actor); });
  }
  if (step.kind == Step::Kind::Barrier || pipe == kScalar) queue.after[pipe] = queue.latest;
  return true;
}

void Queues::runAll() {
  for (bool moved = true; moved;) {
    moved = false;
    for (Queue& queue : queues_)
      for (; !queue.waiting.empty() && tryRun(queue.waiting.front()); moved = true)
        queue.waiting.pop_front();
  }
}

void Queues::demandIdle() const {
  const Step* stuck = nullptr;
  // A wait whose set was never issued is the cause of the others.
  for (const Queue& queue : queues_)
    if (!queue.waiting.empty() && (stuck == nullptr || events_.at(stuck->flag).unmatchedSets >= 0))
      stuck = &queue.waiting.front().step;
  if (stuck == nullptr) return;
  throw Stop{Verdict::Hang,
             "wait-without-set",
             fmt::format("the wait for {} never ends, as nothing sets it", describe(stuck->flag)),
             {{"wait", stuck->line}}};
}

void Queues::finish() const {
  demandIdle();
  for (const auto& [flag, event] : events_)
    if (event.unmatchedSets > 0)
      throw Stop{Verdict::Unsupported,
                 "set-without-wait",
                 fmt::format("the kernel ends with {} set, and the model does not cover what "
                             "becomes of the next one",
                             describe(flag)),
                 {{"set", event.lastSetLine}}};
}

}  // namespace tilefuzz::executor::pipes
