#include "targets/triton/triton.h"

#include "targets/triton/printer.h"

namespace tilefuzz::targets {
namespace {

using ir::Feature;
using ir::HintKind;
using ir::Op;

constexpr Version kFirstWithBf16Atomics{{3, 4, 0}};
constexpr Version kFirstWithDescriptors{{3, 4, 0}};
constexpr Version kFirstWithDisableLicm{{3, 5, 0}};
constexpr Version kFirstWithoutBlockPointers{{3, 9, 0}};

InstallSteps installSteps(const std::string& release, const Version& /*version*/) {
  return {std::vector{"triton==" + release}};
}

ir::Capabilities capabilities(const Version& version) {
  ir::Capabilities result{.minThreads = 32, .hasWarpGroups = true};
  result.omit({Op::Thread, Feature::ThreadBranch, Feature::MemoryBranch, Feature::VaryingLoop,
               Feature::Ticket, Feature::ScalarGlobalAtomic, Feature::ScalarSharedAtomic},
              "Triton has no threads, and runs a scalar statement once for the block");
  result.omit({Feature::RaggedThreads, Feature::PartialWarp}, "num_warps is a power of two");
  result.omit({HintKind::Swizzle, HintKind::Pad, HintKind::Vector, HintKind::ColumnMajor},
              "Triton chooses all layouts itself");
  if (version < kFirstWithBf16Atomics)
    result.omitFor({Op::AtomicAdd}, {ElementType::BF16}, "Triton has it from 3.4 on");
  return result;
}

OptionTable options(const Version& version) {
  std::vector<std::string> accesses = {"advancing"};
  if (version < kFirstWithoutBlockPointers) accesses.emplace_back("block_ptr");
  if (version >= kFirstWithDescriptors) accesses.emplace_back("descriptor");
  std::vector<std::string> loops = {"static_range", "disallow_acc_multi_buffer"};
  if (version >= kFirstWithDisableLicm) loops.emplace_back("disable_licm");

  // clang-format off
  return {
      {"arch", "The chip", {"sm_86", "sm_89", "sm_90"}, 0.5},
      {"triton.num_stages", "Stages of a loop that has a dot and no hint",
       {"1", "2", "3", "4", "5"}, 0.35, true},
      {"triton.enable_fp_fusion", "Whether a multiply and an add may fuse",
       {"true", "false"}, 0.2, true},
      {"triton.specialize", "Whether the launch may use a scalar's value and a buffer's alignment",
       {"false"}, 0.1, true},
      {"triton.access", "How slices of buffers are addressed, where they can be",
       accesses, 0.45, true},
      {"triton.offsets", "Offsets are summed before they meet the pointer, or have 64 bits",
       {"summed", "int64"}, 0.4, true},
      {"triton.cache", "The cache hint of each load",
       {"ca", "cg", "evict_first", "evict_last"}, 0.1, true},
      {"triton.shared", "Every shared buffer lies in global memory",
       {"workspace"}, 0.05, true},
      {"triton.loop", "Short constant loops are static, or each loop has this flag",
       loops, 0.25, true},
      {"triton.accumulator", "What is added to a dot becomes its third operand",
       {"operand"}, 0.5, true},
      {"triton.input_precision", "Of a dot of f32",
       {"ieee", "tf32x3"}, 0.4, true},
      {"triton.reduce", "Reductions and scans name their own combining function",
       {"combine"}, 0.25, true},
      {"triton.part", "One position of a tile is taken by a masked sum or by tl.split",
       {"masked"}, 0.4, true},
      {"triton.ternary", "A ternary whose arms are harmless is a tl.where",
       {"where"}, 0.4, true},
      {"triton.math", "Division and square root of f32 round to nearest",
       {"precise"}, 0.2, true},
      {"triton.sem", "The memory order of each atomic",
       {"relaxed", "acquire", "release"}, 0.6, true},
      {"triton.calls", "Functions of scalars are not inlined",
       {"noinline"}, 0.3, true},
      {"triton.constexpr.", "With --source, the value of the tl.constexpr parameter of that name"},
  };
  // clang-format on
}

}  // namespace

const Frontend kTriton{
    .name = "triton",
    .package = "triton",
    .oldest = {{3, 3, 0}},
    .worker = "triton_worker.py",
    .installSteps = installSteps,
    .capabilities = capabilities,
    .options = options,
    .print = triton::print,
};

}  // namespace tilefuzz::targets
