#include "targets/tilelang/tilelang.h"

#include "targets/tilelang/printer.h"
#include "targets/tilelang/settings.h"

namespace tilefuzz::targets {
namespace {

using namespace ir;

InstallSteps installSteps(const std::string& release, const Version& version) {
  // One torch serves all releases, and brings NVRTC and the runtime's headers of CUDA 13.0.
  std::vector<std::string> step = {"tilelang==" + release, "torch==2.11.0",
                                   "nvidia-cuda-cccl==13.0.*", "nvidia-cuda-crt==13.0.*"};
  // These releases accept versions of the FFI that they do not run on.
  if (version <= Version{{0, 1, 9}})
    step.emplace_back("apache-tvm-ffi==0.1.8.post2");
  else if (version <= Version{{0, 1, 11}})
    step.emplace_back("apache-tvm-ffi==0.1.11");
  return {step};
}

Capabilities capabilities(const Version& /*version*/) {
  using enum ElementType;
  Capabilities result{.hasWarpGroups = true};
  result.omit({Op::Subblock, Feature::Subblocks}, "a CUDA block has no sub-blocks");
  result.omit({HintKind::Flatten}, "TileLang has no such hint");
  result.omitFor({Op::AtomicAnd, Op::AtomicOr, Op::AtomicXor, Op::AtomicExch, Op::AtomicCas},
                 {I64, U64, F64},
                 "TileLang reaches these atomics only as CUDA's functions, which take none of its "
                 "64-bit types");
  return result;
}

}  // namespace

const Frontend kTileLang{.name = tilelang::kName,
                         .package = "tilelang",
                         .oldest = {{0, 1, 8}},
                         .worker = "tilelang_worker.py",
                         .installSteps = installSteps,
                         .capabilities = capabilities,
                         .options = tilelang::optionTable,
                         .print = tilelang::print};

}  // namespace tilefuzz::targets
