// What we conclude about a program, and the evidence for it.
#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilefuzz {

// clang-format off
enum class Verdict : uint8_t {
  Match, Proved,
  Mismatch, Race, IllegalAccess, Hang, CompilerCrash,
  Undefined, Rejected, Unsupported
};

inline constexpr std::array kVerdicts = {
    Verdict::Match, Verdict::Proved,
    Verdict::Mismatch, Verdict::Race, Verdict::IllegalAccess, Verdict::Hang, Verdict::CompilerCrash,
    Verdict::Undefined, Verdict::Rejected, Verdict::Unsupported};
// clang-format on

constexpr bool isFinding(Verdict verdict) {
  return verdict >= Verdict::Mismatch && verdict <= Verdict::CompilerCrash;
}

[[nodiscard]] std::string_view nameOf(Verdict verdict);
[[nodiscard]] std::optional<Verdict> parseVerdict(std::string_view name);

struct Judgement {
  Verdict verdict = Verdict::Match;
  // A short, stable name for the way it failed, such as "shared-race" or "signed-overflow". It
  // holds no numbers or names from the program, so it survives reduction.
  std::string kind;
  std::string summary;                                        // One line, without the verdict.
  std::vector<std::pair<std::string, std::string>> evidence;  // Labelled lines.
  int line = 0;  // The line that it is about, in the text that was run. 0 if there is none.
};

// The result of a stage, or the judgement that ends the test there.
template <class T>
using Judged = std::expected<T, Judgement>;

}  // namespace tilefuzz
