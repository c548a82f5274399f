// Random programs, and mutations of given ones.
//
// Each result has passed the verifier, lies within the capabilities, and is defined. It depends on
// the arguments alone, on any machine.
#pragma once

#include <cstdint>
#include <optional>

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

// A program a few steps away from a verified one. Nothing if none of its tries gave one that is
// defined, within the capabilities, and not mostly idle.
[[nodiscard]] std::optional<Test> mutate(const ir::Kernel& kernel, uint64_t seed,
                                         const ir::Capabilities& capabilities = {});

}  // namespace tilefuzz::generator
