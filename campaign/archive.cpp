#include "campaign/archive.h"

#include <unistd.h>
#include <zstd.h>

#include <cstdio>
#include <filesystem>

#include "campaign/abort.h"

namespace tilefuzz::campaign {
namespace {

constexpr std::string_view kMagic = "\x28\xB5\x2F\xFD";
// Compressing still takes a small part of the time that compiling does.
constexpr int kLevel = 12;
constexpr size_t kLongestLine = 256 << 20;

[[noreturn]] void cannot(const char* verb, const std::string& path) {
  throw Abort(systemFailure(fmt::format("cannot {} {}", verb, path)).error().message);
}

}  // namespace

bool isArchive(const std::string& path) {
  // Reading a pipe would use up its start.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMagic;
}

ArchiveWriter::ArchiveWriter(std::string path)
    : path_(std::move(path)),
      draft_(fmt::format("{}.{}.part", path_, getpid())),
      file_(draft_, std::ios::binary),
      context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!file_) cannot("write", path_);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

ArchiveWriter::~ArchiveWriter() { std::ignore = std::remove(draft_.c_str()); }

void ArchiveWriter::add(std::string_view line) {
  compress(line, /*last=*/false);
  compress("\n", /*last=*/false);
}

void ArchiveWriter::close() {
  compress("", /*last=*/true);
  file_.close();
  if (!file_ || std::rename(draft_.c_str(), path_.c_str()) != 0) cannot("write", path_);
}

void ArchiveWriter::compress(std::string_view bytes, bool last) {
  std::string chunk(ZSTD_CStreamOutSize(), '\0');
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  for (bool more = true; more;) {
    ZSTD_outBuffer output{chunk.data(), chunk.size(), 0};
    const size_t left =
        ZSTD_compressStream2(context_.get(), &output, &input, last ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0)
      throw Abort(fmt::format("cannot write {}: {}", path_, ZSTD_getErrorName(left)));
    if (!file_.write(chunk.data(), static_cast<std::streamsize>(output.pos)))
      cannot("write", path_);
    more = last ? left != 0 : input.pos < input.size;
  }
}

ArchiveReader::ArchiveReader(std::string path)
    : path_(std::move(path)),
      file_(path_, std::ios::binary),
      context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!file_) cannot("read", path_);
}

std::optional<std::string> ArchiveReader::next() {
  size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    const size_t searched = pending_.size();
    if (searched > kLongestLine)
      throw Abort(
          fmt::format("{}:{}: the line has over {} MiB", path_, line_ + 1, kLongestLine >> 20));
    if (!decompressMore()) break;
    end = pending_.find('\n', searched);
  }
  if (pending_.empty()) return std::nullopt;
  std::string line = pending_.substr(0, end);
  pending_.erase(0, line.size() + 1);
  ++line_;
  return line;
}

std::string ArchiveReader::place() const { return fmt::format("{}:{}", path_, line_); }

bool ArchiveReader::decompressMore() {
  if (input_.empty()) {
    input_.resize(ZSTD_DStreamInSize());
    input_.resize(file_.read(input_.data(), std::ssize(input_)).gcount());
    if (input_.empty() && !inFrame_) return false;
  }
  const size_t held = pending_.size();
  pending_.resize(held + ZSTD_DStreamOutSize());
  ZSTD_inBuffer input{input_.data(), input_.size(), 0};
  ZSTD_outBuffer output{pending_.data(), pending_.size(), held};
  const size_t left = ZSTD_decompressStream(context_.get(), &output, &input);
  if (ZSTD_isError(left) != 0)
    throw Abort(fmt::format("{} is damaged: {}", path_, ZSTD_getErrorName(left)));
  inFrame_ = left != 0;
  if (inFrame_ && input_.empty() && output.pos == held)
    throw Abort(fmt::format("{} is cut short; copy it again", path_));
  pending_.resize(output.pos);
  input_.erase(0, input.pos);
  return true;
}

}  // namespace tilefuzz::campaign
