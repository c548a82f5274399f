// What a bisection may run over. Each takes the good end first, which may be the older or the
// newer.
#pragma once

#include <string>
#include <vector>

#include "triage/bisect.h"

namespace tilefuzz::triage {

struct Ends {
  std::string good;
  std::string bad;
};

// What may stand after the `@` of the setup's target. `among`, oldest first, takes the place of the
// releases on PyPI.
[[nodiscard]] Result<History> releasesOfTarget(const Setup& setup, const Ends& ends,
                                               std::vector<std::string> among);
// Likewise, what `--ptxas` takes.
[[nodiscard]] Result<History> releasesOfPtxas(const Setup& setup, const Ends& ends,
                                              std::vector<std::string> among);

// The first-parent commits of a git checkout. The setup's target is NAME@PATH, where the path is
// what the shell command `build` makes, from the top of the checkout.
[[nodiscard]] Result<History> commitsOf(const Setup& setup, const Ends& ends,
                                        const std::string& checkout, const std::string& build);

}  // namespace tilefuzz::triage
