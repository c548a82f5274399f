#include "generator/drafts.h"

#include <algorithm>
#include <array>

#include "generator/loops.h"
#include "generator/products.h"
#include "generator/repair.h"
#include "generator/statements.h"
#include "oracle/interpreter.h"

namespace tilefuzz::generator {
namespace {

constexpr int kMostMotifs = 40;
constexpr auto kThreadsOfProduct =
    std::to_array<Weighted<int>>({{128, 6}, {256, 7}, {384, 1}, {512, 2}});
// Any GPU has this much, with room for what a compiler adds.
constexpr int64_t kMostSharedBytes = 24 << 10;
constexpr int64_t kStepLimit = 4'000'000;
// The shares of all statements, and of those that run, that must affect an output. They leave room
// for a loop with no trips.
constexpr double kLeastUsefulOfAll = 0.4;
constexpr double kLeastUsefulOfRun = 0.6;

std::unexpected<Judgement> refusal(std::string kind, std::string summary) {
  return std::unexpected(Judgement{Verdict::Rejected, std::move(kind), std::move(summary)});
}

}  // namespace

ir::Kernel draft(Random& random, const ir::Capabilities& capabilities) {
  const ir::Kernel launch = drawLaunch(random, capabilities);
  Builder b(random, drawPlan(random, capabilities, launch.threads), launch, Facts(launch));
  for (int left = kMostMotifs; left > 0 && !b.isFull(); --left) writeMotif(b);
  drain(b);
  return dropUnused(enlargeBuffers(b.finish()));
}

ir::Kernel sketch(Random& random, const ir::Capabilities& capabilities) {
  const ir::Kernel launch = drawLaunch(random, capabilities);
  Builder b(random, drawSketchPlan(random, capabilities, launch.threads), launch, Facts(launch));
  for (int left = random.pick({1, 1, 2}); left > 0 && !b.isFull(); --left) writeTileMotif(b);
  drain(b);
  return dropUnused(enlargeBuffers(b.finish()));
}

ir::Kernel largeProduct(Random& random, const ir::Capabilities& capabilities) {
  ir::Kernel launch{.grid = {random.pick({1, 1, 1, 2})}, .threads = random.draw(kThreadsOfProduct)};
  if (!capabilities.hasThreadCount(launch.threads))
    launch.threads = drawThreads(random, capabilities);
  Plan plan = drawSketchPlan(random, capabilities, launch.threads);
  plan.largeProducts = true;
  Builder b(random, std::move(plan), launch, Facts(launch));
  if (random.coin() || !b.attempt([&] { pipelinedProduct(b); }))
    b.attempt([&] { matrixProduct(b); });
  drain(b);
  return dropUnused(enlargeBuffers(b.finish()));
}

Judged<Test> accept(const ir::Kernel& kernel, const ir::Capabilities& capabilities) {
  if (const auto problem = ir::verify(kernel)) return refusal("malformed", problem->message);
  ir::Capabilities limits = capabilities;
  limits.maxSharedBytes = std::min(limits.maxSharedBytes, kMostSharedBytes);
  if (const auto problem = ir::findUnsupported(kernel, limits))
    return refusal("outside-capabilities", problem->message);
  oracle::Influence influence;
  Judged<oracle::Expectation> expectation =
      oracle::interpret(kernel, {.stepLimit = kStepLimit, .influence = &influence});
  if (!expectation) return std::unexpected(expectation.error());
  const auto useful = static_cast<double>(influence.executed - std::ssize(influence.idle));
  if (useful <= kLeastUsefulOfAll * ir::countStatements(kernel) ||
      useful < kLeastUsefulOfRun * influence.executed)
    return refusal("idle", "too few statements affect an output");
  return Test{kernel, std::move(*expectation)};
}

}  // namespace tilefuzz::generator
