// A worker's side of the pool. It may keep a search until a batch of them is full, and gives all
// answers in the order of their tasks.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "campaign/task.h"
#include "triage/conveyor.h"

namespace tilefuzz::campaign {

class Desk {
 public:
  struct Request {
    std::optional<Task> task;
    bool clear = false;  // Answer all tasks now.
  };

  Desk(triage::Judge& judge, const triage::Batching& batching)
      : judge_(judge), conveyor_(judge, batching) {}

  // The answers that are ready. Any task but a search must find the desk clear.
  [[nodiscard]] Result<std::vector<Answer>> handle(const Request& request);

 private:
  triage::Judge& judge_;
  triage::Conveyor conveyor_;
  std::deque<Draft> drafts_;
};

}  // namespace tilefuzz::campaign
