#include "process/command.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace tilefuzz::process {
namespace {

bool isExecutable(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

}  // namespace

Result<Completed> run(const Command& command, Clock::duration timeout, std::string_view input) {
  const Result<MemoryFile> inputFile = MemoryFile::create(input);
  if (!inputFile) return std::unexpected(inputFile.error());
  const Result<MemoryFile> outputFile = MemoryFile::create();
  if (!outputFile) return std::unexpected(outputFile.error());
  Result<Child> child = Child::spawn(command, &*inputFile, &*outputFile);
  if (!child) return std::unexpected(child.error());
  return Completed{.ending = child->finish(after(timeout)), .output = outputFile->read()};
}

std::optional<std::string> findProgram(const std::string& name) {
  if (name.contains('/')) return isExecutable(name) ? std::optional(name) : std::nullopt;
  const char* path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : ""; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    std::string candidate = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (isExecutable(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace tilefuzz::process
