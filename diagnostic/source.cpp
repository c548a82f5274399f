#include "diagnostic/source.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include "diagnostic/file.h"

namespace tilefuzz {
namespace {

std::string withUnixLineEnds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r')
      result += text[i];
    else if (!text.substr(i).starts_with("\r\n"))
      result += '\n';
  }
  return result;
}

}  // namespace

Error Source::errorAt(Location location, std::string_view message) const {
  llvm::SourceMgr manager;
  const unsigned id = manager.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), {});
  const llvm::SMLoc place =
      location.line > 0 ? manager.FindLocForLineAndColumn(id, location.line, location.column)
                        : llvm::SMLoc();
  if (!place.isValid()) return {fmt::format("{}: error: {}", name, message)};
  std::string result;
  llvm::raw_string_ostream stream(result);
  manager.PrintMessage(stream, place, llvm::SourceMgr::DK_Error, message, {}, {},
                       /*ShowColors=*/false);
  if (result.ends_with('\n')) result.pop_back();
  return {result};
}

std::string_view Source::line(int number) const {
  llvm::StringRef rest = text;
  for (int skipped = 1; skipped < number; ++skipped) rest = rest.split('\n').second;
  return number > 0 ? rest.split('\n').first.trim() : llvm::StringRef();
}

Result<Source> readSource(const std::string& path) {
  Result<std::string> bytes = readFile(path);
  if (!bytes) return std::unexpected(bytes.error());
  std::string text;
  const llvm::ArrayRef<char> raw(bytes->data(), bytes->size());
  if (!llvm::hasUTF16ByteOrderMark(raw))
    text = std::move(*bytes);
  else if (raw.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, text))
    return failure("{}: error: the file starts as UTF-16, but is not valid UTF-16", path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return Source{path, withUnixLineEnds(text)};
}

}  // namespace tilefuzz
