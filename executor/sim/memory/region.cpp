#include "executor/sim/memory/region.h"

#include <algorithm>
#include <bit>

namespace tilefuzz::executor::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "words are viewed as bytes");

size_t wordsFor(uint32_t bytes) { return (size_t{bytes} + 3) / 4; }

}  // namespace

void Region::holdWritten(int64_t bytes, std::span<const uint8_t> contents) {
  end = begin + bytes;
  words.assign(wordsFor(end), 0);
  std::ranges::copy(contents, reinterpret_cast<uint8_t*>(words.data()) + begin);
  doubts.clear();
  origins.clear();
}

void Region::holdUnwritten(int64_t bytes) {
  end = begin + bytes;
  // A widened load may reach into the padding.
  words.assign(wordsFor(alignUp(end, kMaxAccessBytes)), kPoisonWord);
  doubts.assign(words.size(), ~0U);
  origins.clear();
}

void Region::growStack(uint32_t from, uint32_t newEnd) {
  const size_t kept = wordsFor(from);
  end = newEnd;
  words.resize(std::max(words.size(), wordsFor(end)), kPoisonWord);
  doubts.resize(kept);
  doubts.resize(words.size(), ~0U);
  origins.resize(std::min(origins.size(), kept));
}

std::span<const uint8_t> Region::contents() const {
  return {reinterpret_cast<const uint8_t*>(words.data()) + begin, end - begin};
}

}  // namespace tilefuzz::executor::sim
