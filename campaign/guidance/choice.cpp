#include "campaign/guidance/choice.h"

#include <algorithm>
#include <cmath>

#include "campaign/guidance/features.h"
#include "campaign/guidance/meaning.h"
#include "generator/generator.h"
#include "generator/random.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "targets/builtin/covered.h"

namespace tilefuzz::campaign {
namespace {

// Beside the unguided program, so many drafts are written, and the densest are screened.
constexpr int kDraftsWritten = 3;
constexpr int kDraftsScreened = 2;
// What any program costs to compile and run, in lowered nodes.
constexpr double kFixedCost = 200;

struct Candidate {
  ir::Kernel kernel;
  Origin origin = Origin::Fresh;
  std::optional<oracle::Expectation> expected;  // Where the generator has given it.
  compiler::Coverage coverage;
  bool suspect = false;  // Screening crashed a pass, or seemed to change the program's meaning.
};

class Chooser {
 public:
  Chooser(const Search& search, triage::Judge& judge)
      : search_(search),
        advice_(*search.advice),
        judge_(judge),
        covered_(dynamic_cast<targets::Covered*>(&judge.target())),
        capabilities_(judge.target().capabilities()),
        random_(~programSeed(search.seed, search.position)) {}

  Candidate choose() {
    if (advice_.replay)
      if (std::optional<ir::Kernel> kernel = revive(*advice_.replay))
        return measured({std::move(*kernel), Origin::Replayed});
    const bool screens = covered_ != nullptr && advice_.taken;
    // Most children are much like their parents, so one that can be screened must do a new thing.
    if (std::optional<Candidate> child = offspring())
      if (!screens || child->suspect || isNovel(child->coverage)) return std::move(*child);

    generator::Test unguided = testAt(search_.seed, search_.position, target(), search_.newestChip);
    std::vector<Candidate> candidates = {
        measured({std::move(unguided.kernel), Origin::Fresh, std::move(unguided.expectation)})};
    if (!screens || candidates.front().suspect) return std::move(candidates.front());
    for (auto& [kernel, expected] :
         generator::generateDensest(random_.next(), kDraftsWritten, kDraftsScreened, capabilities_))
      candidates.push_back(
          measured({withDrawnOptions(std::move(kernel)), Origin::Fresh, std::move(expected)}));
    return *std::ranges::max_element(candidates, {},
                                     [&](const Candidate& one) { return worthOf(one); });
  }

 private:
  [[nodiscard]] const targets::Target& target() const { return judge_.target(); }

  ir::Kernel withDrawnOptions(ir::Kernel kernel) {
    kernel.options =
        targets::drawOptions(target().optionTable(), random_.next(), search_.newestChip);
    return kernel;
  }

  // A program of the corpus may be from a night with another release or another GPU.
  [[nodiscard]] std::optional<ir::Kernel> revive(const std::string& program) const {
    Result<ir::Kernel> kernel = ir::parse({"corpus", program});
    if (!kernel || !target().check(kernel->options) ||
        ir::findUnsupported(*kernel, capabilities_) ||
        (kernel->option(targets::kArchOption) && targets::chipOf(*kernel) > search_.newestChip))
      return std::nullopt;
    return std::move(*kernel);
  }

  std::optional<Candidate> offspring() {
    std::vector<ir::Kernel> parents;
    for (const std::string& program : advice_.parents)
      if (std::optional<ir::Kernel> kernel = revive(program)) parents.push_back(std::move(*kernel));
    if (parents.empty()) return std::nullopt;
    const bool crosses = parents.size() > 1;
    std::optional<generator::Test> child =
        crosses ? generator::crossOver(parents[0], parents[1], random_.next(), capabilities_)
                : generator::mutate(parents[0], random_.next(), capabilities_);
    if (!child) return std::nullopt;
    return measured({random_.sometimes() ? withDrawnOptions(child->kernel) : child->kernel,
                     crosses ? Origin::Crossed : Origin::Mutant, std::move(child->expectation)});
  }

  [[nodiscard]] Candidate measured(Candidate candidate) const {
    if (covered_ == nullptr) return candidate;
    Judged<compiler::Coverage> coverage = covered_->cover(judge_.withOptions(candidate.kernel));
    if (!coverage) {
      candidate.suspect = isFinding(coverage.error().verdict);
      return candidate;
    }
    candidate.coverage = std::move(*coverage);
    candidate.suspect = advice_.seeksFailures && candidate.expected &&
                        seemsAltered(candidate.coverage.optimised, *candidate.expected);
    return candidate;
  }

  [[nodiscard]] uint32_t timesTaken(uint32_t branch) const {
    return branch < advice_.taken->size() ? (*advice_.taken)[branch] : 0;
  }

  [[nodiscard]] bool isNovel(const compiler::Coverage& coverage) const {
    return std::ranges::any_of(coverage.branches,
                               [&](uint32_t branch) { return timesTaken(branch) == 0; });
  }

  // A longer program takes its branches more often, which the marks do not show.
  [[nodiscard]] double worthOf(const Candidate& candidate) const {
    if (candidate.suspect) return HUGE_VAL;
    double rarity = 0;
    for (const uint32_t branch : candidate.coverage.branches)
      rarity += rarityOf(timesTaken(branch));
    return rarity * std::sqrt(ir::countNodes(candidate.kernel)) /
           (kFixedCost + candidate.coverage.loweredNodes);
  }

  const Search& search_;
  const Advice& advice_;
  triage::Judge& judge_;
  targets::Covered* covered_;  // Null for a compiler that shows no branches.
  ir::Capabilities capabilities_;
  generator::Random random_;
};

}  // namespace

Specimen choose(const Search& search, triage::Judge& judge) {
  if (!search.advice)
    return {ir::print(programAt(search.seed, search.position, judge.target(), search.newestChip))};
  Candidate chosen = Chooser(search, judge).choose();
  return {.program = ir::print(chosen.kernel),
          .features = std::move(chosen.coverage.branches),
          .cost = ir::countNodes(chosen.kernel) + chosen.coverage.loweredNodes,
          .origin = chosen.origin};
}

void addFeatures(Specimen& chosen, const targets::Compiled& compiled) {
  if (chosen.features.empty()) chosen.features = featuresOf(compiled.changedBy, compiled.ptx);
}

}  // namespace tilefuzz::campaign
