// How any part of the interpreter stops a run that has become undefined.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ir/node.h"
#include "launch/verdict.h"
#include "oracle/undefined.h"

namespace tilefuzz::oracle {

// The earlier of two accesses that clash.
struct EarlierAccess {
  const ir::Stmt* statement = nullptr;
  std::string description;
};

// Thrown where the cause is known. `interpret` catches it, and adds the place and the thread.
struct Violation {
  std::string_view kind;
  std::string summary;
  std::optional<EarlierAccess> earlier;
  std::optional<size_t> lane;
  const ir::Stmt* statement = nullptr;  // The one to blame, if it is no longer running.
  Verdict verdict = Verdict::Undefined;
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view kind,
                                                 fmt::format_string<Args...> format,
                                                 Args&&... args) {
  throw Violation{kind, fmt::format(format, std::forward<Args>(args)...)};
}

// A plain loop, which also tells a violation the lane that it arose in.
template <class Body>
void forEachLane(size_t count, Body body) {
  size_t lane = 0;
  try {
    for (; lane < count; ++lane) body(lane);
  } catch (Violation& violation) {
    violation.lane = lane;
    throw;
  }
}

// Counts work in units of about one operation on one lane, so that the limit bounds the time.
class Steps {
 public:
  static constexpr int64_t kPerNode = 40;
  static constexpr int64_t kPerAccess = 300;
  static constexpr int64_t kPerCell = 4;
  static constexpr int64_t kPerNote = 16;
  static constexpr int64_t kPerPool = 400;  // This one bounds memory, not time.

  explicit Steps(int64_t limit) : limit_(limit) {}

  void take(int64_t count) {
    taken_ += count;
    if (taken_ > limit_) fail(kind::kStepLimit, "the program has not ended after {} steps", limit_);
  }
  [[nodiscard]] int64_t taken() const { return taken_; }

 private:
  int64_t limit_;
  int64_t taken_ = 0;
};

}  // namespace tilefuzz::oracle
