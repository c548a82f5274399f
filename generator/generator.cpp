#include "generator/generator.h"

#include <algorithm>

#include "generator/drafts.h"
#include "generator/repair.h"
#include "generator/statements.h"
#include "oracle/interpreter.h"

namespace tilefuzz::generator {
namespace {

constexpr int kMostDrafts = 200;
constexpr int kMostMotifs = 40;
// Any GPU has this much, with room for what a compiler adds.
constexpr int64_t kMostSharedBytes = 24 << 10;
constexpr int64_t kStepLimit = 4'000'000;

ir::Capabilities withinBudget(ir::Capabilities capabilities) {
  capabilities.maxSharedBytes = std::min(capabilities.maxSharedBytes, kMostSharedBytes);
  return capabilities;
}

ir::Kernel writeFromNothing(Random& random, const ir::Capabilities& capabilities) {
  const ir::Kernel launch = drawLaunch(random, capabilities);
  Builder b(random, drawPlan(random, capabilities, launch.threads), launch, Facts(launch));
  for (int left = kMostMotifs; left > 0 && !b.isFull(); --left) writeMotif(b);
  drain(b);
  return b.finish();
}

std::unexpected<Judgement> refusal(std::string kind, std::string summary) {
  return std::unexpected(Judgement{Verdict::Rejected, std::move(kind), std::move(summary)});
}

}  // namespace

ir::Kernel draft(Random& random, const ir::Capabilities& capabilities) {
  return dropUnused(enlargeBuffers(writeFromNothing(random, capabilities)));
}

Judged<Test> accept(const ir::Kernel& kernel, const ir::Capabilities& capabilities) {
  if (const auto problem = ir::verify(kernel)) return refusal("malformed", problem->message);
  if (const auto problem = ir::findUnsupported(kernel, withinBudget(capabilities)))
    return refusal("outside-capabilities", problem->message);
  Judged<oracle::Expectation> expectation = oracle::interpret(kernel, {.stepLimit = kStepLimit});
  if (!expectation) return std::unexpected(expectation.error());
  if (std::ranges::all_of(expectation->buffers,
                          [](const auto& each) { return each.written.empty(); }))
    return refusal("no-output", "the program writes nothing");
  return Test{kernel, std::move(*expectation)};
}

Test generateTest(uint64_t seed, const ir::Capabilities& capabilities) {
  Random random(seed);
  for (int i = 0; i < kMostDrafts; ++i)
    if (Judged<Test> test = accept(draft(random, capabilities), capabilities))
      return std::move(*test);
  // The capabilities allow no program that does anything.
  return {{.threads = drawThreads(random, capabilities)}, {}};
}

ir::Kernel generate(uint64_t seed, const ir::Capabilities& capabilities) {
  return generateTest(seed, capabilities).kernel;
}

}  // namespace tilefuzz::generator
