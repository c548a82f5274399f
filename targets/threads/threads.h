// Rewrites a program at the scalar level, for languages that have no tiles and insert no barriers.
//
//   o[0 +: 100] = a[0 +: 100] * 2;   =>   for i in thread..100 step 128 { o[i] = a[i] * 2; }
//
// A tile is computed where it is used, or else lives in a shared buffer. Reductions, scans and
// `dot` become loops, and functions that hold a tile are inlined.
//
// The result has the same parameters and launch, and gives the same answer. In it:
//
// - No value is a tile. Arange, Transpose, Reshape, Sum, ReduceMin, ReduceMax, Cumsum, Cummax, Dot
//   and NewAxis are gone, and no lowered op appears. Every other source op may remain on scalars:
//   ternaries, Select, MaskedLoad, MaskedStore, atomics, lets, functions and records too.
// - Each access is an Index of a buffer or view with one scalar integer, of any integer type, for
//   each axis. Slice and All stand only in the place of a View statement.
// - No parameter is padded: its accesses have guards, and its views are gone. Run-time extents,
//   strides and sub-blocks stay.
// - Only `barrier` needs to order anything, in shared memory too.
// - Shared buffers may be declared in any block that all threads enter. Each needs storage of its
//   own, the same each time that its declaration runs: ir::declaredSharedBytes(result) in all,
//   before alignment and `pad` hints.
// - Loops and shared buffers keep their hints.
//
// All threads take the same way to each barrier, but a condition on that way may now be loaded from
// shared memory. So the result passes ir::verifyStructure, and not always ir::verify.
#pragma once

#include <cstdint>

#include "ir/kernel.h"

namespace tilefuzz::targets {

struct ThreadOptions {
  // Which elements of a tile statement each thread takes, counted in row order.
  enum class Split : uint8_t {
    Strided,  // Thread t takes t, t + threads, and so on.
    Blocked,  // It takes one run of neighbours.
  };

  Split split = Split::Strided;
  // Whether a `let` tile that reads nothing which can change is computed again at each use. If not,
  // it lives in a shared buffer like any other.
  bool fuseLets = true;
  // Whether threads reduce a tile to a scalar together, by halving a shared buffer. If not, one
  // thread loops over it.
  bool treeReductions = false;
  // If not, each access names its buffer, and only the offsets of a view remain, as lets.
  bool keepViews = true;

  // Each of the rest brings in the ops that it names, against the rules above.

  // A block of whole warps reduces a tile to a scalar with ShuffleXor, which all reach together.
  bool warpShuffles = false;
  // A copy of aligned runs of 16 bytes takes a run at a time, so all buffers must be aligned to 16.
  // Its Assign names the first cell, and has the number of cells as `ints`.
  bool vectorCopies = false;
  // A copy from an `in` buffer to a shared one, of 4 bytes or more at a time, is an AsyncCopy with
  // those `ints` and no mask, and then CommitCopies and WaitCopies.
  bool asyncCopies = false;
  // In a block of whole warps, a Dot of 16-bit floats whose extents are multiples of 16 stays, as
  // `c = dot(a, b)` over three whole shared buffers without hints.
  bool tensorCores = false;
};

// Takes a verified source program.
[[nodiscard]] ir::Kernel toThreads(const ir::Kernel& kernel, const ThreadOptions& options);

}  // namespace tilefuzz::targets
