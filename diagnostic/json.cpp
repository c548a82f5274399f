#include "diagnostic/json.h"

namespace tilefuzz {
namespace {

constexpr int kMostDepth = 100;

bool isTooDeep(std::string_view text) {
  int depth = 0;
  bool inString = false;
  for (size_t at = 0; at < text.size() && depth <= kMostDepth; ++at) {
    const char c = text[at];
    if (c == '"') inString = !inString;
    if (inString && c == '\\') ++at;
    if (!inString && (c == '[' || c == '{')) ++depth;
    if (!inString && (c == ']' || c == '}')) --depth;
  }
  return depth > kMostDepth;
}

}  // namespace

Result<llvm::json::Value> parseJson(std::string_view text) {
  if (isTooDeep(text)) return failure("it is nested more than {} deep", kMostDepth);
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value) return failure("{}", llvm::toString(value.takeError()));
  return Result<llvm::json::Value>(std::in_place, std::move(*value));
}

}  // namespace tilefuzz
