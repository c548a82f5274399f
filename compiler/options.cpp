// The chips, passes and faults that options can name.
#include <algorithm>

#include "compiler/chips.h"
#include "compiler/compiler.h"
#include "compiler/pipeline.h"
#include "diagnostic/unknown_name.h"

namespace tilefuzz::compiler {
namespace {

template <class Range, class Name>
Result<void> checkNames(std::string_view what, std::span<const std::string> given,
                        const Range& known, Name nameOf) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const auto& each : known) names.push_back(std::invoke(nameOf, each));
  for (const std::string& name : given)
    if (std::ranges::find(names, name) == names.end()) return unknownName(what, name, names);
  return {};
}

}  // namespace

std::vector<std::string_view> passNames() {
  std::vector<std::string_view> names;
  for (const Pass* pass : allPasses()) names.push_back(pass->name);
  names.insert(names.end(), {kLlvm, kNvptx});
  return names;
}

std::vector<FaultInfo> allFaults() {
  std::vector<FaultInfo> result;
  for (const Pass* pass : allPasses())
    for (const Fault& fault : pass->faults)
      result.push_back({fault.name, pass->name, fault.kind, fault.description, fault.needs});
  return result;
}

Result<void> checkOptions(const Options& options) {
  if (Result<void> chip = checkNames("chip", {&options.arch, 1}, kChips, &Chip::name); !chip)
    return chip;
  if (Result<void> faults = checkNames("fault", options.faults, allFaults(), &FaultInfo::name);
      !faults)
    return faults;
  return checkNames("pass", options.disabled, passNames(), std::identity());
}

}  // namespace tilefuzz::compiler
