// A few good files of each kind. Each failure throws `campaign::Abort`.
#pragma once

#include <string>
#include <vector>

namespace tilefuzz::harness::samples {

using Files = std::vector<std::string>;

[[nodiscard]] Files programs();
[[nodiscard]] Files ptx();
[[nodiscard]] Files ttgir();
[[nodiscard]] Files ptoCode();
[[nodiscard]] Files arrays();
// Of code and of verdicts, both as they are stored and as their plain lines.
[[nodiscard]] Files packs();
[[nodiscard]] Files stores();
[[nodiscard]] Files knownBugs();

}  // namespace tilefuzz::harness::samples
