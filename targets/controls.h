// The two options that every target with a worker has: TARGET.disable and TARGET.timeout.
#pragma once

#include <string_view>

#include "process/descriptor.h"
#include "targets/target.h"

namespace tilefuzz::targets {

struct Controls {
  PassNames disabled;
  process::Clock::duration timeout = std::chrono::seconds(60);
};

void addControls(OptionTable& table, std::string_view target);

// Names a pass that is not among `passes`, or a time that is none.
[[nodiscard]] Result<Controls> controlsOf(const Options& options, std::string_view target,
                                          const PassNames& passes);

[[nodiscard]] ir::Kernel withDisabled(ir::Kernel kernel, std::string_view target,
                                      const PassNames& disabled);

// With a tenth of its time limit, but no less than a few seconds unless it had less.
[[nodiscard]] ir::Kernel withLessTime(ir::Kernel kernel, const Target& target);

[[nodiscard]] ir::Kernel withoutControls(ir::Kernel kernel, std::string_view target);

}  // namespace tilefuzz::targets
