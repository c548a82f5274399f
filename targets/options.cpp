#include "targets/options.h"

#include <algorithm>

#include "diagnostic/unknown_name.h"

namespace tilefuzz::targets {

ir::Kernel withOptions(ir::Kernel kernel, const Options& options) {
  for (const auto& option : options) {
    std::erase_if(kernel.options, [&](const auto& own) { return own.first == option.first; });
    kernel.options.push_back(option);
  }
  return kernel;
}

Result<void> checkKeys(const Options& options, std::string_view target,
                       std::vector<std::string_view> known) {
  known.insert(known.end(), {kArchOption, kPtxasOption});
  for (const auto& [key, value] : options) {
    const bool foreign = key.contains('.') && key.substr(0, key.find('.')) != target;
    if (!foreign && std::ranges::count(known, key) == 0) return unknownName("option", key, known);
  }
  return {};
}

}  // namespace tilefuzz::targets
