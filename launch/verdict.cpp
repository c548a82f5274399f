#include "launch/verdict.h"

namespace tilefuzz {

std::string_view nameOf(Verdict verdict) {
  static constexpr std::array<std::string_view, kVerdicts.size()> kNames = {
      "match", "proved",         "mismatch",  "race",     "illegal-access",
      "hang",  "compiler-crash", "undefined", "rejected", "unsupported"};
  return kNames[std::to_underlying(verdict)];
}

std::optional<Verdict> parseVerdict(std::string_view name) {
  for (const Verdict verdict : kVerdicts)
    if (nameOf(verdict) == name) return verdict;
  return std::nullopt;
}

}  // namespace tilefuzz
