// Makes a model of the built-in compiler's program as it stands before `lower-tiles`. By then its
// buffers have their addresses and its barriers are final, so both are part of the proof.
#pragma once

#include <map>

#include "ir/kernel.h"
#include "prover/model.h"

namespace tilefuzz::prover::tile {

// Where `lines` has an entry for the line of a node, the model gives that one instead.
[[nodiscard]] Judged<Model> read(const ir::Kernel& kernel, const std::map<int, int>& lines = {});

}  // namespace tilefuzz::prover::tile
