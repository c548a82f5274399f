#include "targets/options.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>

#include "diagnostic/unknown_name.h"
#include "targets/ptxas.h"

namespace tilefuzz::targets {

ir::Kernel withOptions(ir::Kernel kernel, const Options& options) {
  for (const auto& option : options) {
    std::erase_if(kernel.options, [&](const auto& own) { return own.first == option.first; });
    kernel.options.push_back(option);
  }
  return kernel;
}

Result<void> checkOptions(const Options& options, std::string_view target,
                          const OptionTable& table) {
  for (const auto& [key, value] : options) {
    if (key == kArchOption && !chipNumber(value))
      return failure("'{}' names no chip; they are written as in {}", value, kDefaultArch);
    if (key == kPtxasLevelOption && !parsePtxasLevel(value))
      return failure("{} takes 0 to {}, not '{}'", key, kHighestPtxasLevel, value);
    const bool foreign = key.contains('.') && key.substr(0, key.find('.')) != target;
    if (foreign || key == kArchOption || key == kPtxasOption) continue;
    auto info = std::ranges::find(table, key, &OptionInfo::key);
    if (info == table.end())
      info = std::ranges::find_if(table, [&](const OptionInfo& each) {
        return each.key.ends_with('.') && key.starts_with(each.key);
      });
    if (info == table.end()) {
      std::vector<std::string_view> known = {kArchOption, kPtxasOption};
      for (const OptionInfo& each : table) known.push_back(each.key);
      return unknownName("option", key, known);
    }
    const bool isFamily = info->key.ends_with('.');
    if (isFamily && !value.empty() && std::ranges::all_of(value, llvm::isDigit)) continue;
    if (info->closed && std::ranges::count(info->values, value) == 0)
      return failure("{} takes {}one of {}, not '{}'", key, isFamily ? "a number or " : "",
                     fmt::join(info->values, ", "), value);
  }
  return {};
}

Options drawOptions(const OptionTable& table, uint64_t seed, int newestChip) {
  Options options;
  for (const OptionInfo& info : table) {
    // Each option has its own draw, so that a new one leaves the others as they were.
    const uint64_t draw = llvm::xxh3_64bits(fmt::format("{} {}", seed, info.key));
    std::vector<std::string> values = info.values;
    if (info.key == kArchOption)
      std::erase_if(values, [&](const std::string& arch) { return chipNumber(arch) > newestChip; });
    if (!values.empty() && std::ldexp(static_cast<double>(draw >> 32), -32) < info.chance)
      options.emplace_back(info.key, values[static_cast<uint32_t>(draw) % values.size()]);
  }
  return options;
}

std::optional<int> chipNumber(std::string_view arch) {
  llvm::StringRef rest = arch;
  unsigned number = 0;
  if (!rest.consume_front("sm_") || rest.consumeInteger(10, number)) return std::nullopt;
  const bool valid = number >= 10 && number < 1000 && (rest.empty() || rest == "a" || rest == "f");
  return valid ? std::optional<int>(number) : std::nullopt;
}

int chipOf(const ir::Kernel& kernel) {
  return chipNumber(kernel.option(kArchOption).value_or(std::string(kDefaultArch))).value();
}

}  // namespace tilefuzz::targets
