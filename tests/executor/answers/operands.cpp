#include "tests/executor/answers/operands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <random>

namespace tilefuzz::answers {
namespace {

using enum ElementType;
// The standard fixes this engine's output, though not that of its distributions.
using Random = std::mt19937_64;

constexpr uint64_t kEdges = 32;

constexpr uint64_t lowBits(int count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Both signs of 16 magnitudes.
uint64_t integerEdge(int bits, uint64_t index) {
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t half = uint64_t{1} << (bits / 2);
  const std::array<uint64_t, kEdges / 2> values = {
      0,      1,        2,        0x7F, 0x80,     0xFF,         0x100,   0x7FFF,
      0x8000, 0x7FFFFF, 0x800000, half, half - 1, half / 2 - 1, top - 1, 0x5555555555555555};
  return index % 2 == 0 ? values[index / 2] : ~values[index / 2];
}

uint64_t randomInteger(int bits, Random& random) {
  const uint64_t value = random();
  switch (random() % 4) {
    case 0: return value >> (64 - 1 - random() % bits);
    case 1: return -(value >> (64 - 1 - random() % bits));
    // Few bits, far apart, round to a tie in a float.
    case 2: return ((value | 1) % 4096 << random() % bits) ^ (uint64_t{1} << value % bits);
    default: return value;
  }
}

uint64_t floatEdge(ElementType type, uint64_t index) {
  const FloatFormat format = floatFormat(type);
  const uint64_t leastNormal = uint64_t{1} << format.fractionBits;
  const uint64_t infinity = lowBits(format.exponentBits) << format.fractionBits;
  const auto of = [&](double value) { return std::min(encodeFloat(type, value), infinity - 2); };
  const std::array<uint64_t, kEdges / 2> values = {0,
                                                   1,
                                                   leastNormal - 1,
                                                   leastNormal,
                                                   of(0.5),
                                                   of(1) - 1,
                                                   of(1),
                                                   of(1) + 1,
                                                   of(1.5),
                                                   of(2.5),
                                                   of(0x1p15),
                                                   of(0x1p31),
                                                   infinity - 1,
                                                   infinity,
                                                   infinity + 1,
                                                   infinity + leastNormal / 2};
  return values[index / 2] | index % 2 << (bitWidth(type) - 1);
}

uint64_t randomFloat(ElementType type, Random& random) {
  // Where some type or some function runs out of range.
  constexpr std::array kLandmarks = {-1022, -150, -133, -126, -63, -24, -14, -9,
                                     7,     15,   23,   31,   52,  63,  127, 1023};
  const FloatFormat format = floatFormat(type);
  const int bias = (1 << (format.exponentBits - 1)) - 1;
  const uint64_t bits = random();
  const uint64_t choice = random() % 4;
  if (choice == 0) return bits;
  int exponent = choice == 1 ? kLandmarks[random() % kLandmarks.size()] : 0;
  const int spread = choice == 1 ? 1 : 6;
  exponent += static_cast<int>(random() % (2 * spread + 1)) - spread;
  // A short fraction rounds to a tie, and a long run of ones carries.
  const uint64_t tail = lowBits(random() % (format.fractionBits + 1));
  const std::array fractions = {bits, bits, bits & ~tail, (bits & ~tail) | (tail + 1), bits | tail};
  return (bits >> 63) << (bitWidth(type) - 1) |
         uint64_t(std::clamp(exponent + bias, 0, 2 * bias)) << format.fractionBits |
         (fractions[random() % fractions.size()] & lowBits(format.fractionBits));
}

std::optional<uint64_t> specialValue(const std::string& kind, int64_t set, Random& random) {
  const uint64_t bits = random();
  if (kind == "pred") return bits % 2;
  if (kind == "lane") return bits % 32;
  if (kind == "offset") return bits % 65 - 32;
  if (kind == "field") return bits % 8 == 0 ? bits >> 56 : (bits >> 8) % 67;
  if (kind == "count") return bits % 8 == 0 ? integerEdge(32, bits >> 59) : (bits >> 8) % 67;
  if (kind == "clamp")
    return (32 - (1 << (bits >> 8) % 6)) << 8 | std::array{0UL, 31UL, bits >> 59}[bits % 3];
  if (kind == "rare") return (set / 256 % 2 == 0) != (set / 128 % 2 == 0 && bits % 32 == 0);
  return std::nullopt;
}

// `edge` chooses an edge value if it is below their number.
uint64_t valueOf(const std::string& kind, uint64_t edge, Random& random) {
  const Storage storage = storageOf(kind);
  const int width = bitWidth(storage.element);
  uint64_t packed = 0;
  for (int i = 0; i < storage.count; ++i) {
    uint64_t element = 0;
    if (kind.ends_with('?'))
      element = encodeFloat(storage.element, static_cast<double>(random() % 9) - 4);
    else if (isFloat(storage.element))
      element =
          edge < kEdges ? floatEdge(storage.element, edge) : randomFloat(storage.element, random);
    else
      element = edge < kEdges ? integerEdge(width, edge) : randomInteger(width, random);
    packed |= (element & lowBits(width)) << (i * width);
    edge = random() % (2 * kEdges);
  }
  // Compilers pass f32 where tf32 is asked for, and count on the last 13 bits being ignored.
  if (kind == "tf32?" && packed != 0) packed |= random() & lowBits(13);
  if (kind == "angle" && std::isfinite(std::bit_cast<float>(uint32_t(packed))))
    return std::bit_cast<uint32_t>(std::fmod(std::bit_cast<float>(uint32_t(packed)), 6.25F));
  return kind.ends_with('!') && packed == 0 ? 3 : packed;
}

}  // namespace

uint64_t encodeFloat(ElementType type, double value) {
  if (value == 0) return 0;
  const FloatFormat format = floatFormat(type);
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t exponent = std::ilogb(value) + lowBits(format.exponentBits - 1);
  return (bits >> 63) << (bitWidth(type) - 1) | exponent << format.fractionBits |
         (bits & lowBits(52)) >> (52 - format.fractionBits);
}

Storage storageOf(const std::string& kind) {
  static const std::map<std::string, Storage> kStorages = {
      {"pred", {U8}},      {"rare", {U8}},        {"f16", {F16}},          {"bf16", {BF16}},
      {"f16x2", {F16, 2}}, {"bf16x2", {BF16, 2}}, {"e4m3x4", {F8E4M3, 4}}, {"e5m2x4", {F8E5M2, 4}},
      {"f32", {F32}},      {"tf32", {F32}},       {"angle", {F32}},        {"f64", {F64}}};
  const std::string name = kind.substr(0, kind.find_first_of("!?"));
  if (const auto found = kStorages.find(name); found != kStorages.end()) return found->second;
  // A byte lives in a register of 16 bits, whose upper half must not matter.
  if (name.ends_with("8") || name.ends_with("16")) return {U16};
  return {name.ends_with("64") ? U64 : U32};
}

std::vector<std::vector<uint64_t>> makeOperands(const std::vector<std::string>& kinds,
                                                uint64_t seed) {
  Random random(seed);
  const int64_t edgeSets = kinds.size() == 1 ? kEdges : kEdges * kEdges;
  std::vector<std::vector<uint64_t>> columns(kinds.size());
  for (int64_t set = 0; set < kOperandSets; ++set)
    for (size_t i = 0; i < kinds.size(); ++i) {
      uint64_t edge = random() % (set < edgeSets ? kEdges : 8 * kEdges);
      if (set < edgeSets && i < 2) edge = i == 0 ? set % kEdges : set / kEdges;
      const std::optional<uint64_t> special = specialValue(kinds[i], set, random);
      uint64_t value = special ? *special : valueOf(kinds[i], edge, random);
      // Operands that are equal or nearly so cancel, and decide comparisons closely.
      if (!special && set >= edgeSets && i > 0 && kinds[i] == kinds[i - 1] &&
          !kinds[i].ends_with('?') && random() % 8 == 0)
        value = columns[i - 1].back() ^ random() % 4;
      columns[i].push_back(value);
    }
  return columns;
}

}  // namespace tilefuzz::answers
