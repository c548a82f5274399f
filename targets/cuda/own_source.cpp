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

bool consumeWord(StringRef& text, StringRef word) {
  text = text.ltrim();
  return text.consume_front(word);
}

bool consumeNumber(StringRef& text, int64_t& number) {
  text = text.ltrim();
  uint32_t value = 0;
  if (text.consumeInteger(10, value)) return false;
  number = value;
  return true;
}

bool consumeSize(StringRef& text, launch::Dim3& size) {
  if (!consumeWord(text, "dim3(")) return consumeNumber(text, size.x);
  for (int64_t* extent : {&size.x, &size.y, &size.z}) {
    if (!consumeNumber(text, *extent)) return false;
    if (!consumeWord(text, ",")) break;
  }
  return consumeWord(text, ")");
}

// From the first `<<<`, in code or in a comment.
std::optional<launch::Launch> statedLaunch(StringRef source) {
  StringRef text = source.split("<<<").second;
  launch::Launch launch;
  const bool isNumbers =
      consumeSize(text, launch.grid) && consumeWord(text, ",") && consumeSize(text, launch.block) &&
      (!consumeWord(text, ",") || consumeNumber(text, launch.dynamicSharedBytes)) &&
      (consumeWord(text, ">>>") || consumeWord(text, ","));
  return isNumbers ? std::optional(launch) : std::nullopt;
}

}  // namespace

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
  const StringRef signature =
      StringRef(ptx).split(fmt::format(".entry {}(", entries.front())).second.split(')').first;
  // An array of bytes may be a struct, which takes several parameters.
  if (const size_t count = signature.count(".param ");
      count != kernel.parameters.size() && !signature.contains('['))
    return failure("the kernel in {} must take the program's {} parameters, in order, but takes {}",
                   source.name, kernel.parameters.size(), count);
  launch::Launch launch = statedLaunch(source.text).value_or(launchOf(kernel, "", 0));
  launch.entry = entries.front();
  if (launch.dynamicSharedBytes == 0 && ptx.contains(".extern .shared"))
    return failure(
        "{} uses extern __shared__ memory; give its size in a line such as "
        "'// <<<GRID, BLOCK, BYTES>>>', with numbers",
        source.name);
  return launch;
}

launch::Launch launchOf(const ir::Kernel& kernel, std::string entry, int64_t dynamicSharedBytes) {
  return {.entry = std::move(entry),
          .grid = {kernel.grid.x, kernel.grid.y, kernel.grid.z * kernel.subblocks},
          .block = {kernel.threads},
          .dynamicSharedBytes = dynamicSharedBytes};
}

}  // namespace tilefuzz::targets::cuda
