// A file of lines, compressed as one Zstandard frame. Neither side holds it whole, and each
// failure throws `Abort`.
#pragma once

#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace tilefuzz::campaign {

[[nodiscard]] bool isArchive(const std::string& path);

// The file takes its name only at `close`, so a failure leaves an older one whole.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::string path);
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;
  ~ArchiveWriter();

  void add(std::string_view line);
  void close();

 private:
  void compress(std::string_view bytes, bool last);

  std::string path_;
  std::string draft_;
  std::ofstream file_;
  std::shared_ptr<ZSTD_CCtx_s> context_;
};

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string path);

  // Nothing after the last line.
  [[nodiscard]] std::optional<std::string> next();
  // "PATH:LINE" of the line that `next` last gave.
  [[nodiscard]] std::string place() const;

 private:
  // False at the end of the file.
  bool decompressMore();

  std::string path_;
  std::ifstream file_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string input_;
  std::string pending_;
  bool inFrame_ = true;
  int64_t line_ = 0;
};

}  // namespace tilefuzz::campaign
