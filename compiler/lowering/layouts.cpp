#include "compiler/lowering/layouts.h"

#include <algorithm>
#include <bit>

namespace tilefuzz::compiler {
namespace {

using ir::CoordinateBit;
using ir::Layout;
using ir::Shape;

size_t threadBitCount(int threads) { return std::bit_width(static_cast<unsigned>(threads)) - 1; }

// All bits of a coordinate, from the fastest to the slowest.
std::vector<CoordinateBit> allBits(const Shape& shape, bool columnMajor = false) {
  std::vector<CoordinateBit> bits;
  const int rank = static_cast<int>(shape.size());
  for (int i = 0; i < rank; ++i) {
    const int axis = columnMajor ? i : rank - 1 - i;
    for (int bit = 0; bit < coordinateBits(shape[axis]); ++bit) bits.push_back({axis, bit});
  }
  return bits;
}

template <class Map>
Layout mapped(Layout layout, Map map) {
  for (CoordinateBit& bit : layout.threadBits)
    if (bit.axis >= 0) bit = map(bit);
  return layout;
}

}  // namespace

int coordinateBits(int64_t extent) { return std::bit_width(static_cast<uint64_t>(extent - 1)); }

bool isPadded(int64_t extent) { return !std::has_single_bit(static_cast<uint64_t>(extent)); }

Layout blockedLayout(const Shape& shape, int threads, int64_t vector, bool columnMajor) {
  std::vector<CoordinateBit> bits = allBits(shape, columnMajor);
  const size_t wanted = threadBitCount(threads);
  const int spare = std::max(0, static_cast<int>(bits.size()) - static_cast<int>(wanted));
  const int fastest = coordinateBits(columnMajor ? shape.front() : shape.back());
  bits.erase(bits.begin(), bits.begin() + std::min({coordinateBits(vector), spare, fastest}));
  bits.resize(wanted);
  return {bits};
}

MmaLayouts mmaLayouts(const Shape& product, ElementType operands, int threads) {
  const int packed = coordinateBits(4 / byteSize(operands));
  MmaLayouts result{{{{1, 1}, {1, 2}, {0, 0}, {0, 1}, {0, 2}}},
                    {{{1, packed}, {1, packed + 1}, {0, 0}, {0, 1}, {0, 2}}},
                    {{{0, packed}, {0, packed + 1}, {1, 0}, {1, 1}, {1, 2}}}};
  // Warps halve the longer side in turn, down to the 16 by 8 of one instruction.
  int rows = coordinateBits(product[0]);
  int columns = coordinateBits(product[1]);
  for (size_t i = kLaneBits; i < threadBitCount(threads); ++i) {
    CoordinateBit bit;
    if (rows > 4 && rows >= columns)
      bit = {0, --rows};
    else if (columns > 3)
      bit = {1, --columns};
    result.accumulator.threadBits.push_back(bit);
    result.a.threadBits.push_back(bit.axis == 0 ? bit : CoordinateBit());
    result.b.threadBits.push_back(bit.axis == 1 ? bit : CoordinateBit());
  }
  return result;
}

Layout projected(const Layout& result, const Shape& operand, int firstAxis) {
  return mapped(result, [&](CoordinateBit bit) {
    const int axis = bit.axis - firstAxis;
    const bool varies = axis >= 0 && axis < std::ssize(operand) && operand[axis] > 1;
    return varies ? CoordinateBit{axis, bit.bit} : CoordinateBit();
  });
}

Layout withoutAxis(const Layout& layout, int axis) {
  return mapped(layout, [&](CoordinateBit bit) {
    if (bit.axis == axis) return CoordinateBit();
    return CoordinateBit{bit.axis > axis ? bit.axis - 1 : bit.axis, bit.bit};
  });
}

Layout permuted(const Layout& layout, const std::vector<int64_t>& to) {
  return mapped(layout, [&](CoordinateBit bit) {
    return CoordinateBit{static_cast<int>(to[bit.axis]), bit.bit};
  });
}

bool reshapesInPlace(const Shape& from, const Shape& to) {
  if (std::ranges::none_of(from, isPadded)) return true;
  Shape a = from;
  Shape b = to;
  std::erase(a, 1);
  std::erase(b, 1);
  return a == b;
}

Layout reshaped(const Layout& layout, const Shape& from, const Shape& to) {
  const std::vector<CoordinateBit> before = allBits(from);
  const std::vector<CoordinateBit> after = allBits(to);
  return mapped(layout, [&](CoordinateBit bit) {
    return after.at(std::ranges::find(before, bit) - before.begin());
  });
}

std::optional<int> threadBitOf(const Layout& layout, CoordinateBit bit) {
  const auto found = std::ranges::find(layout.threadBits, bit);
  if (found == layout.threadBits.end()) return std::nullopt;
  return static_cast<int>(found - layout.threadBits.begin());
}

int copyMask(const Layout& layout, int threads) {
  int mask = (1 << coordinateBits(threads)) - 1;
  for (size_t i = 0; i < layout.threadBits.size(); ++i)
    if (layout.threadBits[i].axis >= 0) mask &= ~(1 << i);
  return mask;
}

int64_t contiguousRun(const Layout& layout, const Shape& shape) {
  const int last = static_cast<int>(shape.size()) - 1;
  int bit = 0;
  while (bit < coordinateBits(shape[last]) && !threadBitOf(layout, {last, bit})) ++bit;
  return int64_t{1} << bit;
}

Registers::Registers(const Shape& shape, const Layout& layout)
    : rank_(static_cast<int>(shape.size())), bits_(allBits(shape)) {
  std::erase_if(bits_, [&](CoordinateBit bit) { return threadBitOf(layout, bit).has_value(); });
}

Shape Registers::coordinate(int64_t position) const {
  Shape result(rank_);
  for (size_t i = 0; i < bits_.size(); ++i)
    result[bits_[i].axis] |= (position >> i & 1) << bits_[i].bit;
  return result;
}

int64_t Registers::position(const Shape& coordinate, int firstAxis) const {
  int64_t result = 0;
  for (size_t i = 0; i < bits_.size(); ++i)
    result |= (coordinate[firstAxis + bits_[i].axis] >> bits_[i].bit & 1) << i;
  return result;
}

}  // namespace tilefuzz::compiler
