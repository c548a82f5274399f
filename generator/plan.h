// What one program may be made of. Each draws its own subset of the language and its own odds
// (swarm testing), because features that are always there crowd each other out.
#pragma once

#include <cstdint>
#include <vector>

#include "generator/random.h"
#include "generator/terms.h"
#include "ir/capabilities.h"

namespace tilefuzz::generator {

enum class Odds : uint8_t {
#define ODDS(name, share, chance) name,
#include "generator/odds.def"
};

struct Plan {
  ir::Capabilities limits;  // The target's, less the forms that this program leaves out.
  std::vector<ElementType> elements;
  std::vector<Shape> shapes;  // Of its tiles, if it has any. The first is the main one.
  int64_t maxCells = 0;       // Of a tile, with each extent rounded up to a power of two.
  int statements = 0;         // It stops growing once it has this many.
  std::vector<double> odds;
  uint64_t salt = 0;
  bool targetHasThreads = true;  // Even if this program leaves them out.
  bool largeProducts = false;    // Whether a `dot` has the extents of one in a real kernel.

  // Whether this program is among the given share that has the thing with this key.
  [[nodiscard]] bool includes(uint64_t key, double share) const {
    return share >= 1 || Random(salt + key).chance(share);
  }
};

[[nodiscard]] Plan drawPlan(Random& random, const ir::Capabilities& capabilities, int threads);
// For a few tile statements, which can afford tiles as large as those of real kernels.
[[nodiscard]] Plan drawSketchPlan(Random& random, const ir::Capabilities& capabilities,
                                  int threads);

[[nodiscard]] int drawThreads(Random& random, const ir::Capabilities& capabilities);
// A kernel with a launch and nothing else.
[[nodiscard]] ir::Kernel drawLaunch(Random& random, const ir::Capabilities& capabilities);
[[nodiscard]] ElementType drawElement(Random& random, const ir::Capabilities& capabilities);
// An extent above half of this power of two, often one off a vector or a warp.
[[nodiscard]] int64_t drawRaggedExtent(Random& random, int64_t powerOfTwo);

// All that it takes to hold a tile.
[[nodiscard]] ir::Forms tileLevel();

}  // namespace tilefuzz::generator
