#include "targets/registry.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostic/unknown_name.h"
#include "targets/builtin/builtin.h"
#include "targets/cuda/cuda.h"
#include "targets/cutedsl/cutedsl.h"
#include "targets/external/external.h"
#include "targets/pto/pto.h"
#include "targets/tilelang/tilelang.h"
#include "targets/triton/triton.h"

namespace tilefuzz::targets {
namespace {

KnownTarget inPython(const Frontend& frontend, std::string telltale) {
  return {std::string(frontend.name),
          fmt::format("a release of {} from {} on, or a Python that has it", frontend.package,
                      fmt::join(frontend.oldest.numbers, ".")),
          std::move(telltale),
          {std::string(frontend.package)},
          [&frontend](const std::string& which) { return makeExternal(frontend, which); }};
}

}  // namespace

std::vector<KnownTarget> knownTargets() {
  std::vector<KnownTarget> targets;
  targets.push_back(inPython(kCuteDsl, "cute.kernel"));
  targets.push_back(inPython(kTileLang, "tilelang"));
  targets.push_back(inPython(kTriton, "triton.jit"));
  targets.push_back({"cuda",
                     "a release of NVRTC from 12.0 on, nvrtc, nvcc, clang[-N], or a path",
                     "__global__",
                     {"nvidia-cuda-nvrtc-cu12", "nvidia-cuda-nvrtc"},
                     makeCuda});
  targets.push_back({std::string(kPtoName), "the path of a ptoas", "!pto.", {}, makePto});
  return targets;
}

std::optional<std::string> targetFor(const Source& source) {
  std::vector<KnownTarget> fitting = knownTargets();
  std::erase_if(fitting, [&](const auto& known) { return !source.text.contains(known.telltale); });
  return fitting.size() == 1 ? std::optional(fitting.front().name) : std::nullopt;
}

Result<std::unique_ptr<Target>> makeTarget(const std::string& spec,
                                           const std::vector<std::string>& faults) {
  const size_t at = spec.find('@');
  const std::string name = spec.substr(0, at);
  const std::string which = at == std::string::npos ? "" : spec.substr(at + 1);
  if (spec == kBuiltinName) return makeBuiltin(faults);
  if (at != std::string::npos && (name.empty() || which.empty()))
    return failure("'{}' is no target; write NAME, NAME@VERSION or NAME@PATH", spec);
  if (name == kBuiltinName) {
    if (!which.contains('/'))
      return failure("after '{}@' stands the path of another tilefuzz, not '{}'", name, which);
    process::Command command{{which, "worker"}};
    for (const std::string& fault : faults) command.arguments.push_back("--fault=" + fault);
    return makeCustom(name, command);
  }

  const std::vector<KnownTarget> targets = knownTargets();
  const auto known = std::ranges::find(targets, name, &KnownTarget::name);
  if (known == targets.end() && !which.contains('/')) {
    std::vector<std::string_view> names = {kBuiltinName};
    for (const KnownTarget& each : targets) names.push_back(each.name);
    return unknownName("target", name, names);
  }
  if (!faults.empty())
    return failure("--fault plants a bug in the built-in compiler, and cannot in {}", name);
  if (known != targets.end()) return known->make(which);
  if (name.contains('.')) return failure("a target's name holds no dot, and '{}' does", name);
  return makeCustom(name, {{which}});
}

}  // namespace tilefuzz::targets
