#include "targets/target.h"

#include "targets/builtin/builtin.h"

namespace tilefuzz::targets {

Result<std::unique_ptr<Target>> makeTarget(const std::string& spec,
                                           const std::vector<std::string>& faults) {
  if (spec == kBuiltinName) return makeBuiltin(faults);
  return failure("unknown target '{}'; this release tests only its own compiler, '{}'", spec,
                 kBuiltinName);
}

}  // namespace tilefuzz::targets
