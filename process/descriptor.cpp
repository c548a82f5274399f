#include "process/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <tuple>

namespace tilefuzz::process {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Result<MemoryFile> MemoryFile::create(std::string_view contents) {
  Descriptor file(memfd_create("tilefuzz", MFD_CLOEXEC));
  if (file.number() < 0 ||
      pwrite(file.number(), contents.data(), contents.size(), 0) != std::ssize(contents))
    return systemFailure("cannot create a file in memory");
  // Writers must go on from the start after `clear`.
  fcntl(file.number(), F_SETFL, O_APPEND);
  return MemoryFile(std::move(file));
}

int64_t MemoryFile::size() const {
  struct stat status{};
  fstat(number(), &status);
  return status.st_size;
}

std::string MemoryFile::read(int64_t from) const {
  std::string text(std::max<int64_t>(size() - from, 0), '\0');
  text.resize(std::max<ssize_t>(pread(number(), text.data(), text.size(), from), 0));
  return text;
}

void MemoryFile::clear() { std::ignore = ftruncate(descriptor_.number(), 0); }

bool pollUntil(std::span<pollfd> requests, Deadline deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return poll(requests.data(), requests.size(), std::clamp<int64_t>(left.count(), 0, INT_MAX)) > 0;
}

}  // namespace tilefuzz::process
