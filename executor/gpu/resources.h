// What a kernel takes of a GPU, as NVIDIA's tools count it. None of this needs a GPU.
#pragma once

#include <cstdint>
#include <string>

#include "executor/gpu/assembler.h"

namespace tilefuzz::executor::gpu {

struct Resources {
  int64_t registers = 0;    // Of a thread.
  int64_t spillBytes = 0;   // Stored and loaded, in the entry and in what it calls.
  int64_t sharedBytes = 0;  // Static and dynamic.
  std::string cubin;
};

// Code for a newer chip than the assembler's is assembled for its own.
[[nodiscard]] Judged<Resources> countResources(Assembler assembler, const Source& code,
                                               const launch::Launch& launch);

// The most registers that hold a value at one instruction. nvdisasm takes half a second to start.
[[nodiscard]] Result<int64_t> countLiveRegisters(const std::string& nvdisasm,
                                                 const std::string& cubin);

// The conditional and indirect ones in the PTX. ptxas may still turn some into predicates.
[[nodiscard]] Result<int64_t> countBranches(const Source& code);

}  // namespace tilefuzz::executor::gpu
