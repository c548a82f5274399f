// TileLang's options, and what one kernel has chosen among them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "targets/options.h"
#include "targets/version.h"

namespace tilefuzz::targets::tilelang {

inline constexpr std::string_view kName = "tilelang";

[[nodiscard]] OptionTable optionTable(const Version& version);

// The names in the worker's `passes` that the printer answers, with a plainer spelling.
namespace feature {
inline constexpr std::string_view kNarrowArithmetic = "narrow-arithmetic";
inline constexpr std::string_view kParallel = "T.Parallel";
inline constexpr std::string_view kFragments = "T.alloc_fragment";
inline constexpr std::string_view kFill = "T.fill";
inline constexpr std::string_view kCopy = "T.copy";
inline constexpr std::string_view kReduce = "T.reduce";
inline constexpr std::string_view kScan = "T.cumsum";
inline constexpr std::string_view kGemm = "T.gemm";
inline constexpr std::string_view kPipelines = "InjectSoftwarePipeline";
inline constexpr std::string_view kBarriers = "ThreadSync";
inline constexpr std::string_view kOverwriteBarriers = "ThreadSync.overwrite";
}  // namespace feature

class Settings {
 public:
  Settings(const ir::Kernel& kernel, const Version& version);

  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] bool is(std::string_view name, std::string_view wanted) const {
    return value(name) == wanted;
  }
  [[nodiscard]] std::optional<int64_t> number(std::string_view name) const;
  // Whether blame has left the feature on.
  [[nodiscard]] bool uses(std::string_view feature) const;
  // TileLang's own settings, by its names.
  [[nodiscard]] Options passConfigs() const;

  [[nodiscard]] int chip() const { return chip_; }
  // Whether the release is 0.1.`patch` or later.
  [[nodiscard]] bool since(int patch) const { return version_ >= Version{{0, 1, patch}}; }

 private:
  Options options_;  // Without the target's name.
  Version version_;
  int chip_;
};

}  // namespace tilefuzz::targets::tilelang
