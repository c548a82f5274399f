#include "harness/launch_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"
#include "ir/verifier.h"
#include "launch/npy.h"
#include "oracle/number.h"

namespace tilefuzz::harness {
namespace {

using llvm::StringRef;

constexpr int64_t kCellsShownAtEachEnd = 8;

// Nothing unless each is a number above 0.
std::optional<std::vector<int64_t>> parseExtents(StringRef text) {
  std::vector<int64_t> extents;
  for (const StringRef part : llvm::split(text, ','))
    if (part.trim().getAsInteger(10, extents.emplace_back()) || extents.back() < 1)
      return std::nullopt;
  return extents;
}

ElementType elementNamed(StringRef name) {
  if (const std::optional<ElementType> element = parseElementType(name.trim())) return *element;
  std::vector<std::string_view> names;
  names.reserve(kElementTypes.size());
  for (const ElementType element : kElementTypes) names.push_back(nameOf(element));
  refuse(unknownName("element type", name, names));
}

std::optional<uint64_t> encodeFloat(StringRef text, ElementType element) {
  const oracle::FloatType& type = oracle::FloatType::of(element);
  double value = 0;
  if (!llvm::to_float(text, value) || text.empty() || std::isnan(value)) return std::nullopt;
  const bool fits = std::isinf(value) ? floatFormat(element).hasInfinity
                                      : std::abs(type.round(value)) <= type.largest();
  return fits ? std::optional(type.encode(type.round(value))) : std::nullopt;
}

std::optional<uint64_t> encodeInteger(StringRef text, ElementType element) {
  if (element == ElementType::Bool && (text == "true" || text == "false")) return text == "true";
  const bool negative = text.consume_front("-");
  const int radix = text.consume_front("0x") ? 16 : 10;
  uint64_t magnitude = 0;
  if (text.getAsInteger(radix, magnitude)) return std::nullopt;
  const Integer value = negative ? -Integer{magnitude} : magnitude;
  if (value < lowest(element) || value > highest(element)) return std::nullopt;
  return static_cast<uint64_t>(value) & llvm::maskTrailingOnes<uint64_t>(bitWidth(element));
}

launch::Scalar parseScalar(const std::string& name, StringRef text) {
  const auto [type, value] = text.split('=');
  const ElementType element = elementNamed(type);
  const std::optional<uint64_t> bits =
      isFloat(element) ? encodeFloat(value.trim(), element) : encodeInteger(value.trim(), element);
  if (!bits) refuse("--arg {}: '{}' is no value of {}", text.str(), value.str(), nameOf(element));
  return {name, element, *bits};
}

launch::Buffer parseUnwritten(const std::string& name, StringRef text) {
  const auto [type, extents] = text.drop_back().split('[');
  const ElementType element = elementNamed(type);
  const std::optional<std::vector<int64_t>> shape = parseExtents(extents);
  if (!shape) refuse("--arg {}: each extent must be a whole number above 0", text.str());
  uint64_t cells = 1;
  for (const int64_t extent : *shape) cells = llvm::SaturatingMultiply<uint64_t>(cells, extent);
  if (cells > ir::kMaxBufferCells)
    refuse("--arg {}: a buffer may have at most {} cells", text.str(), ir::kMaxBufferCells);
  return launch::Buffer::poisoned(name, element, *shape, launch::Access::Out);
}

}  // namespace

launch::Dim3 parseDim3(const std::string& flag, const std::string& text) {
  std::optional<std::vector<int64_t>> extents = parseExtents(text);
  if (!extents || extents->size() > 3)
    refuse("--{} takes X, X,Y or X,Y,Z, each above 0, not '{}'", flag, text);
  extents->resize(3, 1);
  return {(*extents)[0], (*extents)[1], (*extents)[2]};
}

launch::Argument parseArgument(const std::string& name, const std::string& text) {
  if (text.ends_with(".npy")) {
    launch::Buffer buffer = require(launch::readNpy(text));
    buffer.name = name;
    return buffer;
  }
  if (text.ends_with(']')) return parseUnwritten(name, text);
  if (text.contains('=')) return parseScalar(name, text);
  refuse("--arg takes x.npy, 'i32[128]' or i32=7, not '{}'", text);
}

std::string showBuffer(const launch::Buffer& buffer, bool whole) {
  const uint64_t poison = launch::Buffer::poisoned("", buffer.element, {}, buffer.access).bitsAt(0);
  std::vector<std::string> cells;
  for (int64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    if (!whole && cell == kCellsShownAtEachEnd && buffer.cellCount() > 2 * kCellsShownAtEachEnd) {
      cells.emplace_back("...");
      cell = buffer.cellCount() - kCellsShownAtEachEnd;
    }
    const uint64_t bits = buffer.bitsAt(cell);
    cells.push_back(buffer.access == launch::Access::Out && bits == poison
                        ? "_"
                        : oracle::show(oracle::decode(bits, buffer.element), buffer.element));
  }
  return fmt::format("{}: {} = [{}]\n", buffer.name,
                     ir::toString(ir::Type::value(buffer.element, buffer.shape)),
                     llvm::join(cells, ", "));
}

}  // namespace tilefuzz::harness
