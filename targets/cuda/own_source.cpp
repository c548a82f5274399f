#include "targets/cuda/own_source.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace tilefuzz::targets::cuda {
namespace {

using llvm::StringRef;

std::vector<std::string> entriesOf(StringRef ptx) {
  std::vector<std::string> entries;
  for (const StringRef line : llvm::split(ptx, '\n'))
    if (line.starts_with(".") && line.contains(".entry "))
      entries.emplace_back(line.split(".entry ").second.split('(').first.trim());
  return entries;
}

// A mangled name spells each word after its length.
bool isNamed(const std::string& entry, const std::string& name) {
  return entry == name ||
         (entry.starts_with("_Z") && entry.contains(fmt::format("{}{}", name.size(), name)));
}

}  // namespace

Result<std::optional<int64_t>> sharedBytesOf(const Options& options) {
  for (const auto& [key, value] : options) {
    if (key != kSharedBytesOption) continue;
    uint32_t bytes = 0;
    if (!llvm::to_integer(value, bytes, 10))
      return failure("{} takes a number of bytes, not '{}'", key, value);
    return bytes;
  }
  return std::nullopt;
}

Result<launch::Launch> launchOwn(const Source& source, const std::string& ptx,
                                 const ir::Kernel& kernel) {
  const std::vector<std::string> all = entriesOf(ptx);
  if (all.empty())
    return failure("{} defines no __global__ function; a template needs an instantiation",
                   source.name);
  std::vector<std::string> entries = all;
  if (entries.size() > 1)
    std::erase_if(entries, [&](const std::string& entry) { return !isNamed(entry, kernel.name); });
  if (entries.size() != 1)
    return failure("{} defines the kernels {}; exactly one must be named '{}', as the program is",
                   source.name, fmt::join(all, ", "), kernel.name);
  const std::optional<int64_t> bytes = sharedBytesOf(kernel.options).value();
  if (!bytes && ptx.contains(".extern .shared"))
    return failure("{} uses extern __shared__ memory; give its size with --option {}=BYTES",
                   source.name, kSharedBytesOption);
  return launchOf(kernel, entries.front(), bytes.value_or(0));
}

launch::Launch launchOf(const ir::Kernel& kernel, std::string entry, int64_t dynamicSharedBytes) {
  return {.entry = std::move(entry),
          .grid = {kernel.grid.x, kernel.grid.y, kernel.grid.z * kernel.subblocks},
          .block = {kernel.threads},
          .dynamicSharedBytes = dynamicSharedBytes};
}

}  // namespace tilefuzz::targets::cuda
