#include "diagnostic/file.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace tilefuzz {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeAll(llvm::raw_fd_ostream& stream, std::string_view contents) {
  stream << contents;
  stream.close();
  const std::error_code code = stream.error();
  stream.clear_error();
  return code;
}

std::error_code overwrite(const std::string& path, std::string_view contents) {
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  return code ? code : writeAll(stream, contents);
}

std::error_code replace(const std::string& path, std::string_view contents) {
  int descriptor = -1;
  llvm::SmallString<128> temporary;
  std::error_code code = fs::createUniqueFile(path + ".tmp%%%%%%", descriptor, temporary);
  if (code) return code;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  code = writeAll(stream, contents);
  if (!code) code = fs::rename(temporary, path);
  if (code) std::remove(temporary.c_str());
  return code;
}

}  // namespace

Result<std::string> readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
  if (!buffer) return failure("cannot read {}: {}", path, buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

Result<void> writeFile(const std::string& path, std::string_view contents) {
  // Renaming over a link or a device, such as /dev/stdout, would destroy it.
  fs::file_status status;
  const bool special = !fs::status(path, status, /*follow=*/false) && !fs::is_regular_file(status);
  if (const std::error_code code = special ? overwrite(path, contents) : replace(path, contents))
    return failure("cannot write {}: {}", path, code.message());
  return {};
}

Result<void> makeFolder(const std::string& path) {
  std::error_code code = fs::create_directories(path, /*IgnoreExisting=*/true, fs::all_all);
  if (!code && !fs::is_directory(path)) code = std::make_error_code(std::errc::not_a_directory);
  if (code) return failure("cannot create the folder {}: {}", path, code.message());
  return {};
}

}  // namespace tilefuzz
