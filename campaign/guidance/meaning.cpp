#include "campaign/guidance/meaning.h"

#include <algorithm>

#include "ir/parser.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "oracle/undefined.h"

namespace tilefuzz::campaign {
namespace {

// No right pass makes a program run so many times as long.
constexpr int64_t kMostSlowdown = 16;
constexpr int64_t kLeastStepLimit = 100'000;

// A right pass may compute an undefined value that nothing uses, or test the bounds of a ticket.
bool isHarmless(std::string_view kind) {
  return kind == oracle::kind::kTicketUse ||
         std::ranges::count(oracle::kind::kOfOneValue, kind) > 0;
}

}  // namespace

bool seemsAltered(const std::string& optimised, const oracle::Expectation& expected) {
  if (optimised.empty()) return false;
  const Result<ir::Kernel> kernel = ir::parse({"optimised", optimised});
  if (!kernel) return false;
  const Judged<oracle::Expectation> answer =
      oracle::interpret(*kernel, {.stepLimit = kLeastStepLimit + kMostSlowdown * expected.steps});
  if (!answer) return !isHarmless(answer.error().kind);
  std::vector<launch::Argument> actual = answer->inputs;
  for (const oracle::ExpectedBuffer& buffer : answer->buffers)
    actual[buffer.argument] = buffer.contents;
  return oracle::compare(expected, actual).verdict != Verdict::Match;
}

}  // namespace tilefuzz::campaign
