#include "reducer/reducer.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>

#include "ir/printer.h"
#include "ir/rewrite.h"
#include "ir/verifier.h"
#include "reducer/names.h"
#include "reducer/size.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

// Where most edits are harmless, the search starts with all of them at once.
enum class Start : uint8_t { One, All };

struct Stage {
  Step step;
  Start start = Start::One;
};

// A query costs a compilation, so what removes most comes first. The polish waits until the
// structure has stopped changing, since it would only be spent on code that is about to go.
constexpr auto kCuts = std::to_array<Stage>({
    {removeUnused, Start::All},
    {deleteStatements, Start::All},
    {dropHintsAndOptions, Start::All},
    {unwrapControl},
    {shrinkLaunch},
    {useObservedValues},
    {bypassOperators},
    {inlineNames, Start::All},
    {inlineCalls, Start::All},
    {dropUnusedArguments},
    {splitRecords},
    {foldAssignments},
    {simplifyStatements},
    {simplifyParameters, Start::All},
    {simplifyTypes, Start::All},
});
constexpr auto kPolish = std::to_array<Stage>({
    {exposeValues},
    {exposeVariables},
    {keepOneTrip},
    {bypassRepeats},
    {useSimpleSources},
    {usePlainerOperators},
    {mergeVariables},
    {shrinkSizes},
    {usePlainerIds},
    {trimBuffers},
    {dropUnitAxes},
    {shrinkLiterals},
    {simplifyInputs},
});

// The edits that the next candidate takes. The cuts repeat until none helps. Then the polish runs,
// and if that helps, all starts again.
struct Cursor {
  std::span<const Stage>
      stages;  // Those that are left of this sweep. With none, the search is over.
  bool polishing = false;
  bool helped = false;  // In this sweep.
  size_t position = 0;
  size_t chunk = stages.empty() || stages.front().start == Start::One ? 1 : SIZE_MAX;

  [[nodiscard]] Cursor nextStage() const {
    if (stages.size() > 1) return {stages.subspan(1), polishing, helped};
    if (helped) return {kCuts};
    return polishing ? Cursor{} : Cursor{kPolish, /*polishing=*/true};
  }
};

class Search {
 public:
  Search(const ir::Kernel& kernel, const RoundPredicate& firstFailing, const Options& options)
      : firstFailing_(firstFailing), options_(options) {
    adopt(kernel);
    tried_.insert(ir::print(kernel));
  }

  Reduction run() {
    for (Cursor cursor{kCuts}; !cursor.stages.empty() && !shouldStop();) cursor = runRound(cursor);
    if (const std::optional<Candidate> tidy = admit(withTidyNames(best_.kernel));
        tidy && !shouldStop())
      tryRound({&*tidy, 1});
    return {best_.kernel, queries_, stopped_};
  }

 private:
  // Each stage walks once through its edits. A chunk that is refused is halved, and one that is
  // accepted is doubled, so k needed edits among n cost about 2k log(n / k) queries. Accepted edits
  // are no longer offered, which brings the next ones to the same position.
  //
  // A round holds the candidates that would come next if each were refused, from however many
  // stages.
  Cursor runRound(Cursor cursor) {
    std::vector<Candidate> round;
    std::vector<Cursor> ifAccepted;
    while (std::ssize(round) < options_.width && !cursor.stages.empty() && !shouldStop()) {
      Edits edits(cursor.position, cursor.chunk);
      const ir::Kernel edited = cursor.stages.front().step(best_, edits);
      if (edits.taken() == 0) {
        cursor = cursor.nextStage();
        continue;
      }
      if (std::optional<Candidate> candidate = admitEdited(edited)) {
        round.push_back(std::move(*candidate));
        ifAccepted.push_back(
            {cursor.stages, cursor.polishing, /*helped=*/true, cursor.position, 2 * edits.taken()});
      }
      cursor.position += edits.taken() == 1;
      cursor.chunk = std::max<size_t>(edits.taken() / 2, 1);
    }
    const std::optional<size_t> accepted = round.empty() ? std::nullopt : tryRound(round);
    return accepted ? ifAccepted[*accepted] : cursor;
  }

  std::optional<Candidate> admitEdited(const ir::Kernel& edited) {
    ir::Kernel kernel = ir::retype(edited);
    if (ir::verifyStructure(kernel)) return std::nullopt;
    // What an edit leaves unused goes with it, unless the failure has been seen to need such code.
    if (!keepsUnused_) kernel = withoutUnused(std::move(kernel));
    return sizeOf(kernel) < size_ ? admit(kernel) : std::nullopt;
  }

  std::optional<Candidate> admit(const ir::Kernel& kernel) {
    if (ir::verify(kernel) || !tried_.insert(ir::print(kernel)).second) return std::nullopt;
    Judged<oracle::Expectation> answer = oracle::interpret(kernel, {.stepLimit = stepLimit_});
    if (!answer) return std::nullopt;
    return Candidate{kernel, std::move(*answer)};
  }

  std::optional<size_t> tryRound(std::span<const Candidate> round) {
    queries_ += std::ssize(round);
    const std::optional<size_t> accepted = firstFailing_(round);
    if (!accepted) return std::nullopt;
    // The later ones were not refused, and may come again.
    for (const Candidate& later : round.subspan(*accepted + 1))
      tried_.erase(ir::print(later.kernel));
    adopt(round[*accepted].kernel);
    if (options_.onBest) options_.onBest(best_.kernel);
    return accepted;
  }

  void adopt(const ir::Kernel& kernel) {
    best_ = {kernel};
    size_ = sizeOf(kernel);
    keepsUnused_ = sizeOf(withoutUnused(kernel)) < size_;
    // An edit may make a loop endless, and that should not take seconds to find.
    constexpr int64_t kSpareSteps = 1'000'000;
    const Judged<oracle::Expectation> answer =
        oracle::interpret(best_.kernel, {.observations = &best_.observations});
    stepLimit_ = kSpareSteps + (answer ? 2 * answer->steps : 0);
  }

  bool shouldStop() {
    stopped_ = stopped_ || (options_.shouldStop && options_.shouldStop());
    return stopped_;
  }

  const RoundPredicate& firstFailing_;
  const Options& options_;
  Subject best_;
  Size size_;
  bool keepsUnused_ = false;
  int64_t stepLimit_ = 0;
  // Sizes only fall, so a text that comes again is the best itself or was refused.
  std::unordered_set<std::string> tried_;
  int queries_ = 0;
  bool stopped_ = false;
};

}  // namespace

Reduction reduce(const ir::Kernel& kernel, const Predicate& stillFails, const Options& options) {
  const auto firstFailing = [&](std::span<const Candidate> round) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(round, stillFails);
    return found == round.end() ? std::nullopt : std::optional<size_t>(found - round.begin());
  };
  return reduceInRounds(kernel, firstFailing, options);
}

Reduction reduceInRounds(const ir::Kernel& kernel, const RoundPredicate& firstFailing,
                         const Options& options) {
  return Search(kernel, firstFailing, options).run();
}

}  // namespace tilefuzz::reducer
