// Buffers as NumPy's `.npy` files.
//
// NumPy has no bf16 or 8-bit floats. A buffer of those is a structured array with one unsigned
// field, which has the type's name and holds the encodings: `np.load(path)["bf16"]`.
#pragma once

#include <string>

#include "diagnostic/error.h"
#include "launch/buffer.h"

namespace tilefuzz::launch {

// Reads versions 1 to 3, in either byte order and in C or Fortran order. The buffer is `InOut`,
// and is named by its path.
[[nodiscard]] Result<Buffer> readNpy(const std::string& path);

[[nodiscard]] Result<void> writeNpy(const std::string& path, const Buffer& buffer);

}  // namespace tilefuzz::launch
