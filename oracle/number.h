// How the interpreter holds a number of any element type, and how that is rounded and encoded.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include "ir/node.h"
#include "launch/buffer.h"

namespace tilefuzz::oracle {

// An integer or bool, extended as its sign says; or the bits of a double, for every float type.
using Word = int64_t;

inline double realOf(Word word) { return std::bit_cast<double>(word); }
inline Word wordOf(double real) { return std::bit_cast<Word>(real); }
inline Integer integerOf(Word word, ElementType type) {
  return type == ElementType::U64 ? Integer{static_cast<uint64_t>(word)} : Integer{word};
}
inline bool isLess(Word a, Word b, ElementType type) {
  return isFloat(type) ? realOf(a) < realOf(b) : integerOf(a, type) < integerOf(b, type);
}

// Keeps the low bits, as a cast between integers does.
inline Word wrap(Word word, ElementType type) {
  const int unused = 64 - bitWidth(type);
  const uint64_t high = static_cast<uint64_t>(word) << unused;
  return isSigned(type) ? static_cast<Word>(high) >> unused : static_cast<Word>(high >> unused);
}

class FloatType {
 public:
  [[nodiscard]] static const FloatType& of(ElementType element);

  [[nodiscard]] ElementType element() const { return element_; }
  [[nodiscard]] std::string_view name() const { return nameOf(element_); }
  [[nodiscard]] int precision() const { return format_.fractionBits + 1; }
  [[nodiscard]] double largest() const { return format_.largest; }
  [[nodiscard]] double leastNormal() const { return leastNormal_; }

  // Whether the type has this value as a normal number.
  [[nodiscard]] bool holdsNormal(double real) const {
    return (wordOf(real) & droppedMask_) == 0 && std::abs(real) >= leastNormal_ &&
           std::abs(real) <= largest();
  }
  // To nearest even. The result may be greater than `largest`.
  [[nodiscard]] double round(double real) const;

  // Takes a rounded value. One that is too great becomes an infinity, or else a NaN.
  [[nodiscard]] uint64_t encode(double real) const;
  [[nodiscard]] double decode(uint64_t bits) const;

 private:
  explicit FloatType(ElementType element);

  ElementType element_;
  FloatFormat format_;
  int dropped_;  // How many of a double's fraction bits the type lacks.
  Word droppedMask_;
  int bias_;
  double leastNormal_;
  double leastSubnormal_;
};

// A double that every narrower type rounds as it would round the integer itself.
[[nodiscard]] double roundToOdd(Integer value);

// As a cast does, except that a float may come out too great for its type.
[[nodiscard]] Word toWord(const ir::Number& number, ElementType type);
[[nodiscard]] ir::Number toNumber(Word word, ElementType type);

[[nodiscard]] uint64_t encode(Word word, ElementType type);
[[nodiscard]] Word decode(uint64_t bits, ElementType type);

// The same for all cells of a buffer at once, which is several times quicker.
void decode(const launch::Buffer& buffer, std::span<Word> words);
void setAllBits(launch::Buffer& buffer, std::span<const uint64_t> bits);

[[nodiscard]] std::string show(Word word, ElementType type);

}  // namespace tilefuzz::oracle
