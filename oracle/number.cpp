#include "oracle/number.h"

#include <fmt/core.h>

#include <array>
#include <cassert>
#include <cstring>
#include <limits>
#include <utility>

namespace tilefuzz::oracle {
namespace {

constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;

// Calls back with a zero of the unsigned type that has the size of an element.
template <class Function>
void withEncoding(ElementType type, Function function) {
  switch (byteSize(type)) {
    case 1: return function(uint8_t{});
    case 2: return function(uint16_t{});
    case 4: return function(uint32_t{});
    default: return function(uint64_t{});
  }
}

}  // namespace

FloatType::FloatType(ElementType element)
    : element_(element),
      format_(floatFormat(element)),
      dropped_(kDoubleFractionBits - format_.fractionBits),
      droppedMask_((Word{1} << dropped_) - 1),
      bias_((1 << (format_.exponentBits - 1)) - 1),
      leastNormal_(std::ldexp(1.0, 1 - bias_)),
      leastSubnormal_(std::ldexp(leastNormal_, -format_.fractionBits)) {}

const FloatType& FloatType::of(ElementType element) {
  using enum ElementType;
  static const std::array kTypes = {FloatType(F16), FloatType(BF16),   FloatType(F32),
                                    FloatType(F64), FloatType(F8E4M3), FloatType(F8E5M2)};
  assert(isFloat(element));
  return kTypes[std::to_underlying(element) - std::to_underlying(F16)];
}

double FloatType::round(double real) const {
  if (dropped_ == 0 || real == 0 || !std::isfinite(real)) return real;
  if (std::abs(real) < leastNormal_)
    return std::nearbyint(real / leastSubnormal_) * leastSubnormal_;
  // A carry out of the fraction raises the exponent, which is just what rounding up needs.
  const Word bits = wordOf(real);
  const Word odd = (bits >> dropped_) & 1;
  return realOf((bits + (droppedMask_ >> 1) + odd) & ~droppedMask_);
}

uint64_t FloatType::encode(double real) const {
  const uint64_t signBit = uint64_t{1} << (bitWidth(element_) - 1);
  const uint64_t sign = std::signbit(real) ? signBit : 0;
  const double magnitude = std::abs(real);
  if (magnitude < leastNormal_) return sign | static_cast<uint64_t>(magnitude / leastSubnormal_);
  if (magnitude <= largest())
    return sign | ((wordOf(magnitude) >> dropped_) -
                   (static_cast<uint64_t>(kDoubleBias - bias_) << format_.fractionBits));
  const uint64_t allOnes = signBit - 1;
  if (std::isnan(real) || !format_.hasInfinity) return sign | allOnes;
  return sign | (allOnes >> format_.fractionBits << format_.fractionBits);
}

double FloatType::decode(uint64_t bits) const {
  const uint64_t signBit = uint64_t{1} << (bitWidth(element_) - 1);
  const uint64_t body = bits & (signBit - 1);
  const uint64_t fraction = body & ((uint64_t{1} << format_.fractionBits) - 1);
  double magnitude =
      body == fraction
          ? static_cast<double>(static_cast<Word>(fraction)) * leastSubnormal_
          : realOf((body << dropped_) + (Word{kDoubleBias - bias_} << kDoubleFractionBits));
  if (magnitude > largest())
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity()
                              : std::numeric_limits<double>::quiet_NaN();
  return realOf(wordOf(magnitude) |
                static_cast<Word>((bits & signBit) << (64 - bitWidth(element_))));
}

double roundToOdd(Integer value) {
  const auto magnitude = static_cast<uint64_t>(value < 0 ? -value : value);
  const int excess = std::max<int>(std::bit_width(magnitude) - (kDoubleFractionBits + 1), 0);
  const uint64_t kept = magnitude >> excess << excess;
  const auto real = static_cast<double>(kept == magnitude ? kept : kept | uint64_t{1} << excess);
  return value < 0 ? -real : real;
}

Word toWord(const ir::Number& number, ElementType type) {
  if (const double* real = std::get_if<double>(&number))
    return wordOf(FloatType::of(type).round(*real));
  const Integer integer = std::get<Integer>(number);
  if (type == ElementType::Bool) return integer != 0;
  if (type == ElementType::F64) return wordOf(static_cast<double>(integer));
  if (isFloat(type)) return wordOf(FloatType::of(type).round(roundToOdd(integer)));
  return wrap(static_cast<Word>(integer), type);
}

ir::Number toNumber(Word word, ElementType type) {
  return isFloat(type) ? ir::Number(realOf(word)) : ir::Number(integerOf(word, type));
}

uint64_t encode(Word word, ElementType type) {
  if (isFloat(type)) return FloatType::of(type).encode(realOf(word));
  return static_cast<uint64_t>(word) & (~uint64_t{0} >> (64 - bitWidth(type)));
}

Word decode(uint64_t bits, ElementType type) {
  if (isFloat(type)) return wordOf(FloatType::of(type).decode(bits));
  return type == ElementType::Bool ? bits != 0 : wrap(static_cast<Word>(bits), type);
}

void decode(const launch::Buffer& buffer, std::span<Word> words) {
  const ElementType type = buffer.element;
  withEncoding(type, [words, bytes = buffer.bytes.data()](auto bits) {
    for (size_t cell = 0; cell < words.size(); ++cell) {
      std::memcpy(&bits, bytes + cell * sizeof bits, sizeof bits);
      words[cell] = static_cast<Word>(bits);
    }
  });
  if (isFloat(type)) {
    const FloatType format = FloatType::of(type);
    for (Word& word : words) word = wordOf(format.decode(word));
  } else {
    for (Word& word : words) word = decode(word, type);
  }
}

void setAllBits(launch::Buffer& buffer, std::span<const uint64_t> bits) {
  withEncoding(buffer.element, [bits, bytes = buffer.bytes.data()](auto zero) {
    for (size_t cell = 0; cell < bits.size(); ++cell)
      std::memcpy(bytes + cell * sizeof zero, &bits[cell], sizeof zero);
  });
}

std::string show(Word word, ElementType type) {
  if (type == ElementType::Bool) return word != 0 ? "true" : "false";
  if (!isFloat(type)) return fmt::format("{}", integerOf(word, type));
  // A float has fewer digits to show, and holds every narrower type.
  return type == ElementType::F64 ? fmt::format("{}", realOf(word))
                                  : fmt::format("{}", static_cast<float>(realOf(word)));
}

}  // namespace tilefuzz::oracle
