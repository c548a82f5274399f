// The pipes of one core. The scalar unit puts each instruction into its pipe's queue and goes on,
// so a wait holds up only its own pipe. docs/pto.md gives the rules and their sources.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "executor/pipes/memory.h"
#include "executor/pipes/trace.h"

namespace tilefuzz::executor::pipes {

using Work = std::function<void(const Actor&)>;

class Queues {
 public:
  // `trace` may be null.
  Queues(History& history, std::vector<Step>* trace) : history_(history), trace_(trace) {}

  // A step of PIPE_S has run when this returns.
  void issue(const Step& step, Work work = nullptr);
  // At the end of the kernel.
  void finish() const;

 private:
  struct Entry {
    Step step;
    Work work;
    Clock issuedAfter;
    size_t tracePosition;
  };
  struct Queue {
    std::deque<Entry> waiting;
    Clock after{};        // What has finished before its next instruction starts.
    uint32_t latest = 0;  // Its last instruction to start.
  };
  struct Event {
    int unmatchedSets = 0;  // In the order of the program; below 0 where waits come first.
    int lastSetLine = 0;
    std::deque<Clock> signals;
  };

  Queue& queueOf(Pipe pipe) { return queues_[std::to_underlying(pipe)]; }
  void count(const Step& step);
  bool tryRun(const Entry& entry);
  void runAll();
  void demandIdle() const;

  History& history_;
  std::vector<Step>* trace_;
  std::array<Queue, kPipes> queues_;
  std::map<Flag, Event> events_;
  std::map<int64_t, uint32_t> longWriters_;  // The last instruction with each long result.
  // What the scalar unit has waited for. That comes before all it issues; its own stores do not.
  Clock awaited_{};
};

}  // namespace tilefuzz::executor::pipes
