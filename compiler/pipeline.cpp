#include "compiler/pipeline.h"

#include <algorithm>
#include <functional>

#include "compiler/lowering/lowering_passes.h"
#include "compiler/passes/source_passes.h"
#include "ir/verifier.h"

namespace tilefuzz::compiler {
namespace {

enum class Way : uint8_t { Skip, Naive, Full };

bool named(const std::vector<std::string>& names, const Pass& pass) {
  return std::ranges::find(names, pass.name) != names.end();
}

Judgement brokenBy(std::string_view pass, const ir::Problem& problem) {
  return {Verdict::CompilerCrash, "broken-program",
          fmt::format("the program is malformed after {}: {}", pass, problem.message)};
}

Judged<Lowered> run(const ir::Kernel& kernel, const Options& options,
                    const std::function<Way(size_t position)>& wayOf) {
  const Faults faults(options.faults);
  Lowered result{kernel};
  for (size_t position = 0; position < allPasses().size(); ++position) {
    const Pass& pass = *allPasses()[position];
    if (&pass == &kAggregateAtomics) result.sourceLevel = result.kernel;
    const Way way = wayOf(position);
    const bool full = way == Way::Full && pass.run != nullptr && !named(options.disabled, pass);
    if (way == Way::Skip || (!full && pass.twin == nullptr)) continue;
    const ir::Node before = result.kernel.body;
    if (&pass == &kLowerTiles) result.tileLevel = before;
    try {
      result.kernel = full ? pass.run(result.kernel, faults) : pass.twin(result.kernel);
    } catch (const Rejection& rejection) {
      return std::unexpected(Judgement{Verdict::Rejected, rejection.kind, rejection.summary});
    }
    if (result.kernel.body == before) continue;
    result.changedBy.emplace_back(pass.name);
    // Thread-level code is large, and LLVM checks it anyway.
    const std::optional<ir::Problem> problem = &pass == &kLowerTiles
                                                   ? ir::findTypeProblem(result.kernel.body)
                                                   : ir::verifyStructure(result.kernel);
    if (problem) return std::unexpected(brokenBy(pass.name, *problem));
  }
  return result;
}

}  // namespace

std::span<const Pass* const> allPasses() {
  static const std::vector<const Pass*> kAll = [] {
    std::vector<const Pass*> passes(sourcePasses().begin(), sourcePasses().end());
    passes.insert(passes.end(), {&kIsolateTiles, &kPipelineLoops, &kLowerDots, &kAssignLayouts,
                                 &kLowerReductions, &kLowerScans, &kConvertLayouts, &kSwizzleShared,
                                 &kVectorizeAccesses, &kFindUniform, &kAllocateShared,
                                 &kInsertBarriers, &kRemoveBarriers, &kLowerTiles});
    return passes;
  }();
  return kAll;
}

Judged<Lowered> runAllPasses(const ir::Kernel& kernel, const Options& options) {
  return run(kernel, options, [](size_t) { return Way::Full; });
}

Judged<ir::Kernel> runPasses(const ir::Kernel& kernel, const Options& options,
                             const std::optional<std::vector<std::string>>& names) {
  const auto wanted = [&](const Pass* pass) { return !names || named(*names, *pass); };
  const std::span<const Pass* const> passes = allPasses();
  Judged<Lowered> lowered = run(kernel, options, [&](size_t position) {
    if (wanted(passes[position])) return Way::Full;
    // Every pass needs calls and records gone, and one of the back half needs all before it.
    const bool needed = passes[position] == &kInlineCalls || passes[position] == &kSplitRecords;
    const size_t first = needed ? position : std::max(position, sourcePasses().size());
    return std::ranges::any_of(passes.subspan(first), wanted) ? Way::Naive : Way::Skip;
  });
  if (!lowered) return std::unexpected(lowered.error());
  return std::move(lowered->kernel);
}

}  // namespace tilefuzz::compiler
