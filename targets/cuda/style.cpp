#include "targets/cuda/style.h"

#include "ir/rewrite.h"

namespace tilefuzz::targets::cuda {

OptionTable styleOptions() {
  OptionTable table = {
      {"split", "Gives each thread a run of a tile's elements", {"blocked"}, 0.4},
      {"lets", "Keeps every `let` tile in shared memory", {"stored"}, 0.15},
      {"reduce", "How threads reduce a tile to a scalar together", {"tree", "shuffle"}, 0.7},
      {"copy", "Copies inputs to shared memory with __pipeline_memcpy_async", {"async"}, 0.3},
      {"vectors", "Copies aligned runs of 16 bytes at once", {"cast", "memcpy"}, 0.3},
      {"dot", "Multiplies whole 16-bit fragments on the tensor cores", {"wmma"}, 0.7},
      {"shared", "Carves the shared buffers out of one extern array", {"dynamic"}, 0.3},
      {"restrict", "Marks pointers __restrict__", {"on"}, 0.5},
      {"const", "Leaves `const` off the inputs", {"off"}, 0.15},
      {"ldg", "Reads inputs with __ldg", {"on"}, 0.15},
      {"aligned", "Tells the compiler that buffers are aligned to 16 bytes", {"on"}, 0.35},
      {"launch_bounds", "States the size of the block", {"on"}, 0.5},
      {"intrinsics", "Writes intrinsics such as __fadd_rn for operators and casts", {"on"}, 0.2},
      {"halves", "Computes 16-bit floats in float", {"float"}, 0.3},
      {"index", "The bits of address arithmetic", {"64"}, 0.2},
      {"arguments", "Passes the kernel's parameters in one struct", {"struct"}, 0.15},
      {"records", "Passes records to functions by reference", {"reference"}, 0.3},
      {"inline", "Whether __device__ functions are inlined", {"always", "never"}, 0.6},
      {"unroll", "The #pragma unroll of loops with no hint", {"1", "2", "3"}, 0.3},
  };
  for (OptionInfo& info : table) {
    info.key = "cuda." + info.key;
    info.closed = true;
  }
  return table;
}

Style styleOf(const ir::Kernel& kernel) {
  const auto value = [&](const std::string& name) {
    const std::string given = kernel.option("cuda." + name).value_or("");
    return given == kDefaultValue ? "" : given;
  };
  const auto has = [&](const std::string& name) { return !value(name).empty(); };
  using Split = ThreadOptions::Split;
  return {.threads = {.split = has("split") ? Split::Blocked : Split::Strided,
                      .fuseLets = !has("lets"),
                      .treeReductions = has("reduce"),
                      .keepViews = false,
                      .warpShuffles = value("reduce") == "shuffle",
                      .vectorCopies = has("vectors"),
                      .asyncCopies = has("copy"),
                      .tensorCores = has("dot")},
          .restrictInputs = has("restrict"),
          .restrictOutputs = has("restrict") && !sharesGlobalWrites(kernel),
          .constInputs = !has("const"),
          .launchBounds = has("launch_bounds"),
          .dynamicShared = has("shared"),
          .readOnlyLoads = has("ldg"),
          .aligned = has("aligned") || has("vectors"),
          .copiesByMemcpy = value("vectors") == "memcpy",
          .intrinsics = has("intrinsics"),
          .halvesAsFloats = has("halves"),
          .wideIndices = has("index"),
          .structArguments = has("arguments"),
          .referenceArguments = has("records"),
          .shiftsNegatives = value("std") == "20",
          .functionQualifier = !has("inline")                ? ""
                               : value("inline") == "always" ? "__forceinline__ "
                                                             : "__noinline__ ",
          .unrollPragma = value("unroll")};
}

bool sharesGlobalWrites(const ir::Kernel& kernel) {
  return ir::contains(kernel.body, [](const ir::Node& node) { return node.is(ir::Op::Barrier); });
}

}  // namespace tilefuzz::targets::cuda
