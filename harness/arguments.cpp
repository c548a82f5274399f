#include "harness/arguments.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>

#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"

namespace tilefuzz::harness {

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& flag) const {
  if (!has(flag)) return std::nullopt;
  return flags.at(flag).front();
}

std::optional<uint64_t> Arguments::number(const std::string& flag, uint64_t least,
                                          uint64_t most) const {
  const std::optional<std::string> given = text(flag);
  if (!given) return std::nullopt;
  uint64_t value = 0;
  if (!llvm::StringRef(*given).getAsInteger(10, value) && value >= least && value <= most)
    return value;
  refuse("--{} takes a whole number from {} {}, not '{}'", flag, least,
         most >= INT64_MAX ? "up" : fmt::format("to {}", most), *given);
}

std::optional<double> Arguments::seconds(const std::string& flag) const {
  const std::optional<std::string> given = text(flag);
  if (!given) return std::nullopt;
  for (const auto& [unit, length] : {std::pair("s", 1), {"m", 60}, {"h", 3600}}) {
    llvm::StringRef amount = *given;
    double value = 0;
    if (amount.consume_back(unit) && !amount.getAsDouble(value) && value > 0 &&
        std::isfinite(value))
      return value * length;
  }
  refuse("--{} takes a time with its unit, such as 30s, 10m or 8h, not '{}'", flag, *given);
}

std::optional<size_t> Arguments::choice(const std::string& flag,
                                        std::initializer_list<std::string_view> choices) const {
  const std::optional<std::string> given = text(flag);
  if (!given) return std::nullopt;
  const auto* found = std::ranges::find(choices, *given);
  if (found == choices.end()) refuse(unknownName("--" + flag, *given, choices));
  return found - choices.begin();
}

}  // namespace tilefuzz::harness
