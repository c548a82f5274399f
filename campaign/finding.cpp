#include "campaign/finding.h"

#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <tuple>
#include <utility>

namespace tilefuzz::campaign {

bool Failure::isBetterReproThan(const Failure& other) const {
  const auto cost = [](const Failure& failure) {
    return std::tuple(!failure.reduced, failure.statements, failure.program.size());
  };
  return cost(*this) < cost(other);
}

std::string_view nameOf(State state) {
  constexpr std::array<std::string_view, 4> kNames = {"new", "known", "fixed", "returned"};
  return kNames[std::to_underlying(state)];
}

std::string findingId(std::string_view target, std::string_view signature) {
  return fmt::format("{:08x}", llvm::xxh3_64bits(fmt::format("{} {}", target, signature)) >> 32);
}

}  // namespace tilefuzz::campaign
