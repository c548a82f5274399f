// One run of a model that goes wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "prover/model.h"

namespace tilefuzz::prover {

struct Witness {
  struct Setting {
    std::string name;
    std::optional<size_t> position;  // Among the kernel's parameters.
    Integer value = 0;
  };
  struct Moment {
    Site site;
    std::string role;                 // "write", "read", "use" or "reuse".
    std::vector<int64_t> iterations;  // Of the loops round it, outermost first and from 0.
    int64_t loopsBefore = 0;          // How many loops the run had entered.
  };
  struct Trips {
    Site loop;
    int64_t count = 0;
    int64_t loopsBefore = 0;
  };
  struct Race {
    Moment first;  // It has not finished when the second comes.
    Moment second;
    std::string buffer;
    int64_t slot = 0;
    int64_t byte = 0;  // From the buffer's start, before any swizzle.
  };

  // A `race`, or else `unsupported`, where the run leaves the model or may not be a real one.
  Judgement judgement;
  std::vector<Setting> settings;
  std::optional<Trips> trips;
  std::optional<Race> race;
  // It races only if the two accesses are by different threads, which the model does not know.
  bool needsReplay = false;
  // It needs a copy that is masked off, or a loop with no trips, so its values may be unused.
  bool isFaint = false;

  [[nodiscard]] bool isCertain() const {
    return judgement.verdict == Verdict::Race && !needsReplay;
  }
};

// Spells the other fields out as the judgement's evidence.
void addEvidence(Witness& witness);

}  // namespace tilefuzz::prover
