// What a parameter of compiled code receives. Compilers drop, reorder and add parameters, so these
// need not be the arguments of the program.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "launch/buffer.h"

namespace tilefuzz::launch {

// The value of a scalar argument, or the address of a buffer.
struct ArgumentAt {
  size_t position = 0;
};

// The address of unwritten global memory that is the kernel's own. With no bytes it is null.
struct Scratch {
  int64_t bytes = 0;
};

// The 128 bytes that describe a buffer to Hopper's TMA. The fields are those of the driver's
// cuTensorMapEncodeTiled, and the innermost axis comes first.
struct TensorMap {
  size_t position = 0;  // Of the buffer among the arguments.
  int dataType = 0;
  std::vector<uint64_t> extents;
  std::vector<uint64_t> strides;  // In bytes, for each axis but the innermost.
  std::vector<uint32_t> box;
  std::vector<uint32_t> elementStrides;
  int interleave = 0;
  int swizzle = 0;
  int l2Promotion = 0;
  int fill = 0;
};

// A `Scalar` is a constant that the compiler's own launcher would pass.
using Binding = std::variant<ArgumentAt, Scalar, Scratch, TensorMap>;

}  // namespace tilefuzz::launch
