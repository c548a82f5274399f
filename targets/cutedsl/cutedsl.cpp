#include "targets/cutedsl/cutedsl.h"

#include "targets/cutedsl/printer.h"
#include "targets/cutedsl/style.h"

namespace tilefuzz::targets {
namespace {

InstallSteps installSteps(const std::string& release, const Version& /*version*/) {
  return {{"nvidia-cutlass-dsl==" + release}};
}

ir::Capabilities capabilities(const Version& version) {
  using enum ElementType;
  using enum ir::Op;
  ir::Capabilities result;
  // Tiles get shared buffers too, so this leaves them room.
  result.maxSharedBytes = cutedsl::kStaticSharedBytes;
  result.omit({F8E4M3, F8E5M2}, "it has no arithmetic on them, and converts none before sm_89");
  result.omitFor({AtomicExch}, {F32, F64}, "it exchanges only integers");
  result.omitFor({AtomicAdd}, {BF16}, "it adds no bf16 atomically before sm_90");
  if (version >= cutedsl::kWithFloatAtomics) {
    result.omitFor({AtomicMin, AtomicMax}, {F64}, "its atomic_fmin and atomic_fmax take only f32");
  } else {
    result.omitFor({AtomicAdd}, {F16}, "it adds a single f16 atomically only from 4.6 on");
    result.omitFor({AtomicMin, AtomicMax}, {F32, F64},
                   "it has atomic_fmin and atomic_fmax only from 4.6 on");
  }
  return result;
}

}  // namespace

const Frontend kCuteDsl = {.name = "cutedsl",
                           .package = "nvidia-cutlass-dsl",
                           .oldest = {{4, 3, 0}},
                           .worker = "cutedsl_worker.py",
                           .installSteps = installSteps,
                           .capabilities = capabilities,
                           .options = cutedsl::optionTable,
                           .print = cutedsl::print};

}  // namespace tilefuzz::targets
