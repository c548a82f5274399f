// The data that a kernel is launched with, and that it leaves behind.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "launch/element_type.h"

namespace tilefuzz::launch {

// `Out` memory counts as unwritten at the launch, and `In` memory must not change.
enum class Access : uint8_t { In, Out, InOut };

// Every byte of an `Out` buffer starts as this.
inline constexpr uint8_t kPoisonByte = 0xCD;

struct Buffer {
  std::string name;
  ElementType element = ElementType::I32;
  std::vector<int64_t> shape;
  Access access = Access::InOut;
  std::vector<uint8_t> bytes;  // Little-endian, in row order.
  int alignment = 16;          // In bytes: what the kernel may assume of the address.

  // A buffer whose bytes are all poison.
  [[nodiscard]] static Buffer poisoned(std::string name, ElementType element,
                                       std::vector<int64_t> shape, Access access);

  [[nodiscard]] int64_t cellCount() const;
  // A cell's encoding, zero-extended.
  [[nodiscard]] uint64_t bitsAt(int64_t cell) const;
  void setBitsAt(int64_t cell, uint64_t bits);

  bool operator==(const Buffer&) const = default;
};

struct Scalar {
  std::string name;
  ElementType element = ElementType::I32;
  uint64_t bits = 0;  // The encoding, zero-extended.

  bool operator==(const Scalar&) const = default;
};

using Argument = std::variant<Buffer, Scalar>;

}  // namespace tilefuzz::launch
