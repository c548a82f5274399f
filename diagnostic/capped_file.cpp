#include "diagnostic/capped_file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace tilefuzz {

Result<std::string> readAtMost(const std::string& path, int64_t mebibytes, std::string_view kind) {
  const size_t limit = mebibytes << 20;
  const auto tooLarge = [&] {
    return failure("cannot read {}: it has over {} MiB, the limit for {}", path, mebibytes, kind);
  };
  const auto unreadable = [&] { return failure("cannot read {}: {}", path, std::strerror(errno)); };
  std::string bytes;
  std::error_code sizeless;
  if (const uintmax_t size = std::filesystem::file_size(path, sizeless); !sizeless) {
    if (size > limit) return tooLarge();
    bytes.reserve(size);
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return unreadable();
  std::array<char, 1 << 16> chunk{};
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) return unreadable();
    if (bytes.size() + count > limit) return tooLarge();
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

}  // namespace tilefuzz
