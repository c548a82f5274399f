// What guidance can see of a compiler at work.
#pragma once

#include <string>
#include <vector>

#include "campaign/guidance/advice.h"

namespace tilefuzz::campaign {

// A branch is its own number. The others are hashes of their names.
enum class FeatureKind : uint8_t { Branch, Pass, PtxForm };

[[nodiscard]] FeatureKind kindOf(Feature feature);
// For a number that was read from a file.
[[nodiscard]] bool isFeature(uint32_t number);

// What one more program with a feature is worth, after so many have had it.
[[nodiscard]] inline double rarityOf(uint32_t programs) { return 1 / (programs + 1.0); }

// For a compiler that shows no branches. A form is an opcode with its modifiers, such as
// `ld.shared.v4.b32`. Code that is not PTX has none.
[[nodiscard]] Features featuresOf(const std::vector<std::string>& passes, const std::string& code);

}  // namespace tilefuzz::campaign
