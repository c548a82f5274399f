// Tells wrong code from right code by its text, for tests that cannot run it.
//
// A marker is a piece of text that the wrong code holds more often than any right code does, or
// less often. It comes from the samples alone, so it is a sign of this failure and no proof: a
// compiler that is fixed in another way than the samples show may need another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilefuzz::triage {

// Code that is known to be right.
struct Sample {
  std::string origin;  // As in "from triton 3.9.0".
  std::string code;
};

struct Marker {
  std::string text;
  int inWrong = 0;  // How often the wrong code holds it.
  // The most that right code may hold of a surplus, which is what the samples do; or the least of
  // a lack, which is one more, as a fix may need fewer barriers than a cautious sample has.
  int limit = 0;
  std::string account;  // The counts, as lines for a comment.

  [[nodiscard]] bool isSurplus() const { return inWrong > limit; }
};

enum class Syntax : uint8_t { Cuda, Mlir };

// The plainest one: a call or an operation before a keyword, and that before a whole line.
// If the samples agree on none, the later ones are left out.
[[nodiscard]] std::optional<Marker> findMarker(Syntax syntax, const std::string& wrong,
                                               std::vector<Sample> right);

// Lines for FileCheck that hold the text to the marker's limit.
[[nodiscard]] std::string checkLines(const Marker& marker);

}  // namespace tilefuzz::triage
