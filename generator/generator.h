// Random programs, and mutations of given ones.
//
// Each result has passed the verifier, lies within the capabilities, and is defined. It depends on
// the arguments alone, on any machine.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/capabilities.h"
#include "ir/kernel.h"
#include "oracle/expectation.h"

namespace tilefuzz::generator {

// A program with its right answer, which the generator has to compute anyway.
struct Test {
  ir::Kernel kernel;
  oracle::Expectation expectation;
};

[[nodiscard]] Test generateTest(uint64_t seed, const ir::Capabilities& capabilities = {});
// The program of `generateTest`.
[[nodiscard]] ir::Kernel generate(uint64_t seed, const ir::Capabilities& capabilities = {});

// Writes so many programs from nothing, and gives up to `wanted` of them: those that have the most
// nodes for what they will cost to compile.
[[nodiscard]] std::vector<Test> generateDensest(uint64_t seed, int written, int wanted,
                                                const ir::Capabilities& capabilities = {});

// A program a few steps away from a verified one. Nothing if none of its tries gave one that is
// defined, within the capabilities, and not mostly idle.
[[nodiscard]] std::optional<Test> mutate(const ir::Kernel& kernel, uint64_t seed,
                                         const ir::Capabilities& capabilities = {});

// A part of each of two verified programs, which have no variable in common. Nothing as above.
[[nodiscard]] std::optional<Test> crossOver(const ir::Kernel& first, const ir::Kernel& second,
                                            uint64_t seed,
                                            const ir::Capabilities& capabilities = {});

}  // namespace tilefuzz::generator
