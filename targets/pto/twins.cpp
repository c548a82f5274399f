#include "targets/pto/twins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <map>

#include "targets/pto/writer.h"

namespace tilefuzz::targets::pto {
namespace {

using llvm::StringRef;

constexpr StringRef kAllocation = "pto.alloc_tile";

struct Capacity {
  StringRef space;
  int64_t bytes;
  int64_t alignment;
};

constexpr Capacity kCapacities[] = {{"vec", kVectorMemoryBytes, kAlignmentBytes},
                                    {"mat", 512 << 10, 512},
                                    {"left", 64 << 10, 512},
                                    {"right", 64 << 10, 512},
                                    {"acc", 128 << 10, 1024}};

// The text from the type after the next colon on, or from what that alias stands for.
StringRef typeAfter(StringRef rest, StringRef source) {
  const StringRef type = rest.split(':').second.ltrim();
  if (type.starts_with("!pto.")) return type;
  return source.split((type.take_until(llvm::isSpace) + " =").str()).second.ltrim();
}

}  // namespace

bool placesTiles(std::string_view source) {
  return llvm::Regex("\n[^/\n]*pto\\.alloc_tile[[:space:]]+addr").match(source);
}

std::optional<std::string> withTilesApart(std::string_view source) {
  const llvm::Regex fields(
      "^!pto\\.tile_buf<loc=([a-z]+), *dtype=[a-z]+([0-9]+), *rows=([0-9]+), *cols=([0-9]+)");
  std::map<StringRef, int64_t> used;
  std::string result;
  for (StringRef rest = source; !rest.empty(); rest = rest.split('\n').second) {
    const StringRef line = rest.split('\n').first;
    if (!line.split("//").first.contains(kAllocation)) {
      result += line.str() + "\n";
      continue;
    }
    llvm::SmallVector<StringRef> found;
    uint16_t bits = 0;
    uint16_t rows = 0;
    uint16_t columns = 0;
    if (!fields.match(typeAfter(rest, source).take_until([](char c) { return c == '>'; }),
                      &found) ||
        !llvm::to_integer(found[2], bits) || !llvm::to_integer(found[3], rows) ||
        !llvm::to_integer(found[4], columns))
      return std::nullopt;
    const Capacity* capacity = std::ranges::find(kCapacities, found[1], &Capacity::space);
    if (capacity == std::end(kCapacities)) return std::nullopt;
    int64_t& next = used[found[1]];
    const std::string name = fmt::format("%address_{}_{}", found[1].str(), next);
    const auto [before, after] = line.split(kAllocation);
    result += fmt::format("{}{} = arith.constant {} : i64\n{}{} addr = {}{}\n",
                          line.take_while(llvm::isSpace).str(), name, next, before.str(),
                          kAllocation.str(), name, after.str());
    next += roundUp(int64_t{rows} * columns * bits / 8, capacity->alignment);
    if (next > capacity->bytes) return std::nullopt;
  }
  return result;
}

std::string withAllBarriers(std::string_view code) {
  // A tile instruction, or the scalar unit's store to a tile or through a pointer.
  const llvm::Regex instruction("^ *(T[A-Z_0-9]+[(<]|[a-z0-9]+(\\.SetValue\\(|\\[))");
  std::string result;
  for (const StringRef line : llvm::split(StringRef(code).rtrim(), '\n')) {
    result += line.str() + "\n";
    if (instruction.match(line) && !line.contains("TASSIGN"))
      result += line.take_while(llvm::isSpace).str() + "pipe_barrier(PIPE_ALL);\n";
  }
  return result;
}

}  // namespace tilefuzz::targets::pto
