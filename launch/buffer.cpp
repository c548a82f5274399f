#include "launch/buffer.h"

#include <bit>
#include <cassert>
#include <cstring>

namespace tilefuzz::launch {

static_assert(std::endian::native == std::endian::little, "cells are copied as a GPU stores them");

Buffer Buffer::poisoned(std::string name, ElementType element, std::vector<int64_t> shape,
                        Access access) {
  int64_t size = byteSize(element);
  for (const int64_t extent : shape) size *= extent;
  return {std::move(name), element, std::move(shape), access,
          std::vector<uint8_t>(size, kPoisonByte)};
}

int64_t Buffer::cellCount() const { return std::ssize(bytes) / byteSize(element); }

uint64_t Buffer::bitsAt(int64_t cell) const {
  assert(cell >= 0 && cell < cellCount());
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[cell * byteSize(element)], byteSize(element));
  return bits;
}

void Buffer::setBitsAt(int64_t cell, uint64_t bits) {
  assert(cell >= 0 && cell < cellCount());
  std::memcpy(&bytes[cell * byteSize(element)], &bits, byteSize(element));
}

}  // namespace tilefuzz::launch
