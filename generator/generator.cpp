#include "generator/generator.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "generator/cost.h"
#include "generator/crossover.h"
#include "generator/drafts.h"
#include "generator/mutations.h"
#include "generator/parameters.h"
#include "generator/plan.h"
#include "generator/repair.h"
#include "generator/seeds.h"
#include "ir/printer.h"

namespace tilefuzz::generator {
namespace {

// For a target with groups of warps. Most real kernels for such a compiler are one large product.
constexpr double kLargeProductShare = 0.08;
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
// What any program costs beside its instructions.
constexpr double kFixedInstructions = 300;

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

std::optional<Test> firstAccepted(ir::Kernel (&write)(Random&, const ir::Capabilities&), int tries,
                                  Random& random, const ir::Capabilities& capabilities) {
  for (; tries > 0; --tries)
    if (Judged<Test> test = accept(write(random, capabilities), capabilities))
      return std::move(*test);
  return std::nullopt;
}

}  // namespace

Test generateTest(uint64_t seed, const ir::Capabilities& capabilities) {
  Random random(seed);
  if (capabilities.hasWarpGroups && random.chance(kLargeProductShare))
    if (std::optional<Test> test = firstAccepted(largeProduct, kMostSketches, random, capabilities))
      return std::move(*test);
  if (random.chance(kIdiomShare))
    if (std::optional<Test> test = mutateIdiom(random, capabilities)) return std::move(*test);
  if (capabilities.has(Feature::Rank1) && random.chance(kSketchShare))
    if (std::optional<Test> test = firstAccepted(sketch, kMostSketches, random, capabilities))
      return std::move(*test);
  if (std::optional<Test> test = firstAccepted(draft, kMostDrafts, random, capabilities))
    return std::move(*test);
  // The capabilities allow no program that does anything.
  return {{.threads = drawThreads(random, capabilities)}, {}};
}

ir::Kernel generate(uint64_t seed, const ir::Capabilities& capabilities) {
  return generateTest(seed, capabilities).kernel;
}

std::vector<Test> generateDensest(uint64_t seed, int written, int wanted,
                                  const ir::Capabilities& capabilities) {
  Random random(seed);
  std::multimap<double, ir::Kernel, std::greater<>> byDensity;
  for (; written > 0; --written) {
    ir::Kernel kernel = draft(random, capabilities);
    const double density = ir::countNodes(kernel) / (kFixedInstructions + instructionsOf(kernel));
    byDensity.emplace(density, std::move(kernel));
  }
  std::vector<Test> tests;
  for (const auto& [density, kernel] : byDensity) {
    if (std::ssize(tests) == wanted) break;
    if (Judged<Test> test = accept(kernel, capabilities)) tests.push_back(std::move(*test));
  }
  return tests;
}

std::optional<Test> mutate(const ir::Kernel& kernel, uint64_t seed,
                           const ir::Capabilities& capabilities) {
  Random random(seed);
  return applyMutations(kernel, random.draw(kMutationsOfGiven), random, capabilities);
}

std::optional<Test> crossOver(const ir::Kernel& first, const ir::Kernel& second, uint64_t seed,
                              const ir::Capabilities& capabilities) {
  Random random(seed);
  const int64_t mostInstructions = std::max(kMostInstructions, instructionsOf(first));
  for (int tries = kTriesPerMutation; tries > 0; --tries) {
    const ir::Kernel host = random.coin() ? first : excerpt(first, random);
    const std::optional<ir::Kernel> joined = interleave(host, excerpt(second, random), random);
    if (!joined || ir::verify(*joined) || instructionsOf(*joined) > mostInstructions) continue;
    if (Judged<Test> test = accept(enlargeBuffers(*joined), capabilities)) return std::move(*test);
  }
  return std::nullopt;
}

}  // namespace tilefuzz::generator
