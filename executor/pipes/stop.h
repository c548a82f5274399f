// What ends a run early. It is thrown, and the executor returns its judgement.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "launch/verdict.h"

namespace tilefuzz::executor::pipes {

// A line of the code, and its part in the failure, such as "write".
struct Citation {
  std::string label;
  int line = 0;
};

struct Stop {
  Verdict verdict;
  std::string kind;
  std::string summary;
  // The last is where it failed. With none, that is the statement at hand.
  std::vector<Citation> citations;
};

// The message continues "the model does not cover".
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> what, Args&&... args) {
  throw Stop{Verdict::Unsupported, "not-modelled",
             "the model does not cover " + fmt::format(what, std::forward<Args>(args)...)};
}

// Runs the action, and gives this line to a failure that names none.
template <class Action>
decltype(auto) atLine(int line, const Action& action) {
  try {
    return action();
  } catch (Stop& stop) {
    if (stop.citations.empty()) stop.citations.push_back({"at", line});
    throw;
  }
}

}  // namespace tilefuzz::executor::pipes
