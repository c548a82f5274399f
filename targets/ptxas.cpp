#include "targets/ptxas.h"

#include <filesystem>

#include "targets/external/environment.h"
#include "targets/version.h"

namespace tilefuzz::targets {
namespace {

namespace fs = std::filesystem;

Result<std::string> installTool(const char* name, const std::string& release,
                                const std::string& requirement) {
  const Result<std::string> folder =
      installEnvironment(name, release, {{"--no-deps", requirement}});
  if (!folder) return folder;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(*folder))
    if (entry.path().filename() == name) return entry.path().string();
  return failure("{} holds no {}", requirement, name);
}

}  // namespace

std::optional<int> parsePtxasLevel(std::string_view value) {
  for (int level = 0; level <= kHighestPtxasLevel; ++level)
    if (value == std::to_string(level)) return level;
  return std::nullopt;
}

Result<std::string> installPtxas(const std::string& release) {
  const auto [major, minor, patch] = Version::parse(release).value_or(Version{}).numbers;
  if (major < 12) return failure("ptxas {} is too old: PyPI has it from 12.0 on", release);
  const std::string requirement = fmt::format("{}=={}{}", ptxasPackages()[major == 12 ? 0 : 1],
                                              release, patch == 0 ? ".*" : "");
  return installTool("ptxas", release, requirement);
}

Result<std::string> installNvdisasm() {
  const std::string release = "13.5.76";
  return installTool("nvdisasm", release, "nvidia-cuda-nvdisasm==" + release);
}

std::vector<std::string> ptxasPackages() { return {"nvidia-cuda-nvcc-cu12", "nvidia-cuda-nvcc"}; }

}  // namespace tilefuzz::targets
