#include "diagnostic/unknown_name.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace tilefuzz {
namespace {

constexpr size_t kMostListed = 10;

// A part of a longer name is as near as a single slip.
size_t distance(llvm::StringRef name, llvm::StringRef known) {
  if (name.size() > 3 && known.contains_insensitive(name)) return 1;
  return name.edit_distance_insensitive(known);
}

}  // namespace

std::unexpected<Error> unknownName(std::string_view what, std::string_view name,
                                   std::span<const std::string_view> known) {
  const auto nearest = std::ranges::min_element(
      known, {}, [&](std::string_view candidate) { return distance(name, candidate); });
  if (nearest != known.end() && distance(name, *nearest) <= (name.size() + 2) / 3)
    return failure("unknown {} '{}'; did you mean '{}'?", what, name, *nearest);
  if (known.empty() || known.size() > kMostListed) return failure("unknown {} '{}'", what, name);
  return failure("unknown {} '{}'; the choices are {}", what, name, llvm::join(known, ", "));
}

}  // namespace tilefuzz
