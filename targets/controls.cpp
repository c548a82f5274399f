#include "targets/controls.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "diagnostic/unknown_name.h"

namespace tilefuzz::targets {
namespace {

constexpr double kLongestTimeout = 1e6;
constexpr double kHaste = 10;
constexpr double kLeastHastySeconds = 5;

std::string disableKey(std::string_view target) { return fmt::format("{}.disable", target); }
std::string timeoutKey(std::string_view target) { return fmt::format("{}.timeout", target); }

}  // namespace

void addControls(OptionTable& table, std::string_view target) {
  table.push_back({disableKey(target), "Passes to switch off, with commas between them"});
  table.push_back({timeoutKey(target), "The seconds after which a compilation counts as hung"});
}

Result<Controls> controlsOf(const Options& options, std::string_view target,
                            const PassNames& passes) {
  Controls controls;
  for (const auto& [key, value] : options) {
    if (key == disableKey(target)) {
      for (const llvm::StringRef pass : llvm::split(value, ',')) {
        if (!llvm::is_contained(passes, pass))
          return unknownName("pass", pass,
                             std::vector<std::string_view>(passes.begin(), passes.end()));
        controls.disabled.emplace_back(pass);
      }
    } else if (key == timeoutKey(target)) {
      double seconds = 0;
      if (!(llvm::to_float(value, seconds) && seconds > 0 && seconds <= kLongestTimeout))
        return failure("{} takes a number of seconds above 0, not '{}'", key, value);
      controls.timeout =
          std::chrono::round<process::Clock::duration>(std::chrono::duration<double>(seconds));
    }
  }
  return controls;
}

ir::Kernel withDisabled(ir::Kernel kernel, std::string_view target, const PassNames& disabled) {
  if (disabled.empty()) return kernel;
  return withOptions(std::move(kernel), {{disableKey(target), llvm::join(disabled, ",")}});
}

ir::Kernel withLessTime(ir::Kernel kernel, const Target& target) {
  const Result<Controls> controls = controlsOf(kernel.options, target.name(), target.passes());
  if (!controls) return kernel;
  const double seconds = std::chrono::duration<double>(controls->timeout).count();
  const double fewer = std::max(seconds / kHaste, kLeastHastySeconds);
  if (fewer >= seconds) return kernel;
  return withOptions(std::move(kernel), {{timeoutKey(target.name()), fmt::format("{}", fewer)}});
}

ir::Kernel withoutControls(ir::Kernel kernel, std::string_view target) {
  std::erase_if(kernel.options, [&](const auto& option) {
    return option.first == disableKey(target) || option.first == timeoutKey(target);
  });
  return kernel;
}

}  // namespace tilefuzz::targets
