#include "diagnostic/source.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

#include "diagnostic/capped_file.h"

namespace tilefuzz {
namespace {

constexpr int64_t kMostMebibytes = 64;
// Of a longer line, an error shows only this much round its place.
constexpr size_t kLongestQuote = 400;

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

// A text that was pasted from a report. The fence's lines stay, empty, so that the others keep
// their numbers.
std::string withoutFence(std::string text) {
  const llvm::StringRef whole = llvm::StringRef(text).trim();
  const auto [opener, rest] = whole.split('\n');
  const llvm::StringRef closer = rest.substr(rest.rfind('\n') + 1).ltrim();
  if (!(closer.starts_with("```") || closer.starts_with("~~~")) ||
      closer.find_first_not_of(closer.front()) != llvm::StringRef::npos ||
      !opener.starts_with(closer))
    return text;
  const size_t start = opener.data() - text.data();
  const size_t length = opener.size();
  text.resize(closer.data() - text.data());
  return text.erase(start, length);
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
  const llvm::SMDiagnostic whole = manager.GetMessage(place, llvm::SourceMgr::DK_Error, message);
  if (const llvm::StringRef quote = whole.getLineContents(); quote.size() > kLongestQuote) {
    const size_t before = std::min<size_t>(whole.getColumnNo(), kLongestQuote / 2);
    return {fmt::format("{}:{}:{}: error: {}\n{}\n{:>{}}", name, location.line, location.column,
                        message, quote.substr(whole.getColumnNo() - before, kLongestQuote).str(),
                        '^', before + 1)};
  }
  whole.print(nullptr, stream, /*ShowColors=*/false);
  if (result.ends_with('\n')) result.pop_back();
  return {result};
}

std::string_view Source::line(int number) const {
  llvm::StringRef rest = text;
  for (int skipped = 1; skipped < number; ++skipped) rest = rest.split('\n').second;
  return number > 0 ? rest.split('\n').first.trim() : llvm::StringRef();
}

Result<Source> readSource(const std::string& path) {
  Result<std::string> bytes = readAtMost(path, kMostMebibytes, "a text");
  if (!bytes) return std::unexpected(bytes.error());
  std::string text;
  const llvm::ArrayRef<char> raw(bytes->data(), bytes->size());
  if (!llvm::hasUTF16ByteOrderMark(raw))
    text = std::move(*bytes);
  else if (raw.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, text))
    return failure("{}: error: the file starts as UTF-16, but is not valid UTF-16", path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (std::string_view(text).substr(0, 2).contains('\0'))
    return failure(
        "{}: error: it starts with a zero byte, so it is no text, or UTF-32, or UTF-16 without a "
        "byte-order mark; save it as UTF-8",
        path);
  return Source{path, withoutFence(withUnixLineEnds(text))};
}

}  // namespace tilefuzz
