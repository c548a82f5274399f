#include "executor/gpu/toolkit.h"

#include <array>
#include <cstdlib>

#include "process/command.h"

namespace tilefuzz::executor::gpu {

using namespace std::chrono_literals;

Result<std::string> findTool(const std::string& name) {
  if (auto path = process::findProgram(name)) return *path;
  if (name.contains('/')) return failure("{} is not a program", name);
  for (const char* home : std::array<const char*, 2>{std::getenv("CUDA_HOME"), "/usr/local/cuda"})
    if (home != nullptr)
      if (auto path = process::findProgram(fmt::format("{}/bin/{}", home, name))) return *path;
  return failure("no {} on PATH, in $CUDA_HOME/bin or in /usr/local/cuda/bin", name);
}

Result<ToolInfo> describeTool(const std::string& name) {
  const Result<std::string> path = findTool(name);
  if (!path) return std::unexpected(path.error());
  const Result<process::Completed> done = process::run({{*path, "--version"}}, 30s);
  if (!done) return std::unexpected(done.error());
  // "release 13.0, V13.0.88" or "Version 2025.3.1.0 (build 36400806)".
  for (std::string_view label : {", V", "Version "})
    if (const size_t at = done->output.find(label); at != std::string::npos) {
      const std::string rest = done->output.substr(at + label.size());
      return ToolInfo{*path, rest.substr(0, rest.find_first_of(" \n"))};
    }
  return failure("{} --version {} and gave no version", *path, done->ending.describe());
}

}  // namespace tilefuzz::executor::gpu
