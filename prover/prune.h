// Drops from a model all that cannot bear on a race: accesses to buffers that no pipeline uses, and
// the variables, branches, loops and inputs that only served those. It also notes which variables
// are live at the head of each loop.
#pragma once

#include "prover/model.h"

namespace tilefuzz::prover {

void prune(Model& model);

}  // namespace tilefuzz::prover
