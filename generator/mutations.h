// Small changes to a whole program. Each may break it: the caller checks the result.
#pragma once

#include <functional>
#include <optional>

#include "generator/random.h"
#include "ir/capabilities.h"

namespace tilefuzz::generator {

struct Subject {
  const ir::Kernel& kernel;
  const ir::Capabilities& capabilities;
  Random& random;
};

// Nothing if the program has no place for it.
using Mutation = std::optional<ir::Kernel>(const Subject&);

// One mutation of any kind.
[[nodiscard]] std::optional<ir::Kernel> mutateOnce(const Subject& subject);

// Those in mutations_signature.cpp change the parameters, the types or the launch.
Mutation resizeExtent;
Mutation changeElementType;
Mutation changeLaunch;
Mutation changeContents;
Mutation changeStrides;

// Those in mutations_grafts.cpp write new code with what is in scope at one statement.
Mutation graftMotif;
Mutation regrowValue;
Mutation guardStatement;
Mutation changeTrips;

}  // namespace tilefuzz::generator
