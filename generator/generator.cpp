#include "generator/generator.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "generator/cost.h"
#include "generator/drafts.h"
#include "generator/mutations.h"
#include "generator/parameters.h"
#include "generator/plan.h"
#include "generator/repair.h"
#include "generator/seeds.h"
#include "ir/printer.h"

namespace tilefuzz::generator {
namespace {

constexpr double kIdiomShare = 0.2;
// Of the other programs. A sketch is cheap, and in one a common bug seldom hides a rare one.
constexpr double kSketchShare = 0.4;
constexpr auto kMutationsOfIdiom = std::to_array<Weighted<int>>({{3, 2}, {4, 3}, {5, 3}, {7, 2}});
constexpr auto kMutationsOfGiven = std::to_array<Weighted<int>>({{1, 4}, {2, 3}, {4, 1}});
constexpr int kTriesPerMutation = 8;
constexpr int kMostDrafts = 64;
constexpr int kMostSketches = 8;
// A mutation may not make a program costlier than this, unless it was already.
constexpr int64_t kMostInstructions = 400;

int64_t instructionsOf(const ir::Kernel& kernel) {
  return estimateCost(kernel.body, kernel.threads).instructions;
}

// Keeps each mutation that leaves the program acceptable, until there are enough of them.
std::optional<Test> applyMutations(const ir::Kernel& kernel, int wanted, Random& random,
                                   const ir::Capabilities& capabilities) {
  const int64_t mostInstructions = std::max(kMostInstructions, instructionsOf(kernel));
  std::optional<Test> result;
  std::set<std::string> seen = {ir::print(kernel)};
  for (int tries = wanted * kTriesPerMutation; tries > 0 && wanted > 0; --tries) {
    const ir::Kernel& current = result ? result->kernel : kernel;
    const std::optional<ir::Kernel> changed = mutateOnce({current, capabilities, random});
    if (!changed || ir::verify(*changed) || instructionsOf(*changed) > mostInstructions) continue;
    const ir::Kernel repaired = dropUnused(enlargeBuffers(*changed));
    // What is left of a program that has lost most of itself is trivial, and often a duplicate.
    if (2 * ir::countNodes(repaired) < ir::countNodes(kernel)) continue;
    if (!seen.insert(ir::print(repaired)).second) continue;
    if (Judged<Test> test = accept(repaired, capabilities)) {
      result = std::move(*test);
      --wanted;
    }
  }
  return result;
}

std::optional<Test> mutateIdiom(Random& random, const ir::Capabilities& capabilities) {
  std::vector<ir::Kernel> idioms(seedIdioms().begin(), seedIdioms().end());
  random.shuffle(idioms);
  const auto idiom = std::ranges::find_if(
      idioms, [&](const ir::Kernel& each) { return !ir::findUnsupported(each, capabilities); });
  if (idiom == idioms.end()) return std::nullopt;
  for (ir::Parameter& parameter : idiom->parameters) reseed(random, parameter.initializer);
  return applyMutations(*idiom, random.draw(kMutationsOfIdiom), random, capabilities);
}

}  // namespace

Test generateTest(uint64_t seed, const ir::Capabilities& capabilities) {
  Random random(seed);
  if (random.chance(kIdiomShare))
    if (std::optional<Test> test = mutateIdiom(random, capabilities)) return std::move(*test);
  if (capabilities.has(Feature::Rank1) && random.chance(kSketchShare))
    for (int i = 0; i < kMostSketches; ++i)
      if (Judged<Test> test = accept(sketch(random, capabilities), capabilities))
        return std::move(*test);
  for (int i = 0; i < kMostDrafts; ++i)
    if (Judged<Test> test = accept(draft(random, capabilities), capabilities))
      return std::move(*test);
  // The capabilities allow no program that does anything.
  return {{.threads = drawThreads(random, capabilities)}, {}};
}

ir::Kernel generate(uint64_t seed, const ir::Capabilities& capabilities) {
  return generateTest(seed, capabilities).kernel;
}

std::optional<Test> mutate(const ir::Kernel& kernel, uint64_t seed,
                           const ir::Capabilities& capabilities) {
  Random random(seed);
  return applyMutations(kernel, random.draw(kMutationsOfGiven), random, capabilities);
}

}  // namespace tilefuzz::generator
