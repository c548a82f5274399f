#include "compiler/compiler.h"

#include <algorithm>

#include "compiler/chips.h"
#include "compiler/llvm/nvptx.h"
#include "compiler/lowering/places.h"
#include "compiler/pipeline.h"
#include "ir/encoding.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

int64_t sharedBytesOf(const ir::Kernel& kernel) {
  int64_t end = 0;
  ir::visit(kernel.body, [&](const ir::Node& node) {
    if (node.is(ir::Op::Shared))
      end = std::max(
          end, node.hint(ir::HintKind::Offset).value() + storageBytes(node.variable().type()));
  });
  return end;
}

// Each buffer must be aligned to its widest access, and to no more, so that an executor can put
// its last byte against an unmapped page.
std::vector<int> alignmentsOf(const ir::Kernel& kernel) {
  std::vector<int> alignments;
  alignments.reserve(kernel.parameters.size());
  for (const ir::Parameter& parameter : kernel.parameters)
    alignments.push_back(byteSize(parameter.variable.type().element));
  ir::visit(kernel.body, [&](const ir::Node& node) {
    if (!node.is(ir::Op::At) || !node.type().isGlobal()) return;
    int& alignment =
        alignments[kernel.findParameter(node[0].variable()) - kernel.parameters.data()];
    alignment = std::max(alignment,
                         static_cast<int>(ir::cellCount(node.shape())) * byteSize(node.element()));
  });
  return alignments;
}

std::string pipelineOf(const Lowered& lowered) {
  const auto copies = [](const ir::Node& node) { return node.is(ir::Op::AsyncCopy); };
  if (!ir::contains(lowered.tileLevel, copies)) return "";
  return ir::encode(lowered.kernel.withBody(lowered.tileLevel));
}

Judged<Compiled> compileTo(const ir::Kernel& kernel, const Options& options, bool stopsAtLlvm) {
  Judged<Lowered> lowered = runAllPasses(kernel, options);
  if (!lowered) return std::unexpected(lowered.error());
  const int64_t sharedBytes = sharedBytesOf(lowered->kernel);
  const int64_t limit =
      std::ranges::find(kChips, options.arch, &Chip::name)->sharedKibibytes * 1024;
  if (sharedBytes > limit)
    return std::unexpected(
        Judgement{Verdict::Rejected, "shared-memory-exceeded",
                  fmt::format("the kernel needs {} bytes of shared memory, and {} has {}",
                              sharedBytes, options.arch, limit)});

  const auto isOn = [&](std::string_view pass) {
    return std::ranges::count(options.disabled, pass) == 0;
  };
  Result<BackendOutput> output = runBackend(
      lowered->kernel, {options.arch, sharedBytes, isOn(kLlvm), isOn(kNvptx), stopsAtLlvm});
  if (!output)
    return std::unexpected(Judgement{Verdict::CompilerCrash, "broken-module",
                                     "LLVM refused the module: " + output.error().message});
  if (output->optimised) lowered->changedBy.emplace_back(kLlvm);
  if (isOn(kNvptx)) lowered->changedBy.emplace_back(kNvptx);
  return Compiled{
      .ptx = std::move(output->text),
      .launch = {.entry = kernel.name,
                 .grid = {kernel.grid.x, kernel.grid.y, kernel.grid.z * kernel.subblocks},
                 .block = {kernel.threads},
                 .dynamicSharedBytes = sharedBytes > kMaxStaticSharedBytes ? sharedBytes : 0},
      .alignments = alignmentsOf(lowered->kernel),
      .sharedBytes = sharedBytes,
      .changedBy = std::move(lowered->changedBy),
      .encodedPipeline = pipelineOf(*lowered)};
}

}  // namespace

Judged<Compiled> compile(const ir::Kernel& kernel, const Options& options) {
  return compileTo(kernel, options, /*stopsAtLlvm=*/false);
}

Judged<std::string> compileToLlvm(const ir::Kernel& kernel, const Options& options) {
  Judged<Compiled> compiled = compileTo(kernel, options, /*stopsAtLlvm=*/true);
  if (!compiled) return std::unexpected(compiled.error());
  return std::move(compiled->ptx);
}

}  // namespace tilefuzz::compiler
