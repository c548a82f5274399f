// Which thread holds which element of a tile.
//
// Each extent is padded to a power of two, so a coordinate is a string of bits. A layout gives some
// of those bits to the bits of the thread id; the others, in row order, number a thread's
// registers. With a thread count that is no power of two, the threads past the last whole power
// hold copies.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/type.h"

namespace tilefuzz::compiler {

inline constexpr int kWarpSize = 32;
inline constexpr int kLaneBits = 5;
inline constexpr int kVectorBytes = 16;

// The bits of a coordinate on an axis of this extent.
[[nodiscard]] int coordinateBits(int64_t extent);
[[nodiscard]] bool isPadded(int64_t extent);
// Shuffles and tensor cores need every lane.
[[nodiscard]] constexpr bool hasWholeWarps(int threads) { return threads % kWarpSize == 0; }

// Each thread holds runs of up to `vector` neighbours, and neighbouring threads hold the next runs.
[[nodiscard]] ir::Layout blockedLayout(const ir::Shape& shape, int threads, int64_t vector,
                                       bool columnMajor = false);

// What `mma.sync` wants of the three matrices of a product.
struct MmaLayouts {
  ir::Layout accumulator;
  ir::Layout a;
  ir::Layout b;
};
[[nodiscard]] MmaLayouts mmaLayouts(const ir::Shape& product, ElementType operands, int threads);

// The layout in which an operand lines up with a result that it is broadcast to. The operand's
// first axis lies on the result's axis `firstAxis`.
[[nodiscard]] ir::Layout projected(const ir::Layout& result, const ir::Shape& operand,
                                   int firstAxis);
[[nodiscard]] ir::Layout withoutAxis(const ir::Layout& layout, int axis);
// Axis i becomes axis `to[i]`.
[[nodiscard]] ir::Layout permuted(const ir::Layout& layout, const std::vector<int64_t>& to);
// Whether a reshape leaves each element, padding included, in its register.
[[nodiscard]] bool reshapesInPlace(const ir::Shape& from, const ir::Shape& to);
[[nodiscard]] ir::Layout reshaped(const ir::Layout& layout, const ir::Shape& from,
                                  const ir::Shape& to);

// The bit of the thread id that gives a coordinate bit; nothing if it numbers registers.
[[nodiscard]] std::optional<int> threadBitOf(const ir::Layout& layout, ir::CoordinateBit bit);
// The bits of the thread id that are set only in threads which hold copies.
[[nodiscard]] int copyMask(const ir::Layout& layout, int threads);
// How many neighbours on the last axis lie in consecutive registers.
[[nodiscard]] int64_t contiguousRun(const ir::Layout& layout, const ir::Shape& shape);

// The registers that one thread has for a tile.
class Registers {
 public:
  Registers(const ir::Shape& shape, const ir::Layout& layout);

  [[nodiscard]] int64_t count() const { return int64_t{1} << bits_.size(); }
  // Lowest first.
  [[nodiscard]] const std::vector<ir::CoordinateBit>& bits() const { return bits_; }
  // The coordinate of a register in thread 0. Other threads add their own bits to it.
  [[nodiscard]] ir::Shape coordinate(int64_t position) const;
  // The inverse. The tile's first axis is axis `firstAxis` of the coordinate.
  [[nodiscard]] int64_t position(const ir::Shape& coordinate, int firstAxis = 0) const;

 private:
  int rank_;
  std::vector<ir::CoordinateBit> bits_;
};

}  // namespace tilefuzz::compiler
