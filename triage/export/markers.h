// Tells wrong code from right code by its text, for tests that cannot run it.
//
// A marker is a piece of text that the wrong code holds more often than any right code does, or
// less often. It comes from the samples alone, so it is a sign of this failure and no proof: a
// compiler that is fixed in another way than the samples show may need another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::triage {

struct Marker {
  std::string text;
  int inWrong = 0;  // How often the wrong code holds it.
  int limit = 0;    // How often the nearest right code does.

  [[nodiscard]] bool isSurplus() const { return inWrong > limit; }
};

enum class Syntax : uint8_t { Cuda, Mlir };

// The plainest one: a call or an operation before a keyword, and that before a whole line.
// `right` must not be empty.
[[nodiscard]] std::optional<Marker> findMarker(Syntax syntax, const std::string& wrong,
                                               const std::vector<std::string>& right);

// Lines for FileCheck that hold the text to the marker's limit.
[[nodiscard]] std::string checkLines(const Marker& marker);

}  // namespace tilefuzz::triage
