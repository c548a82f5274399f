// The headers and small functions that a printed kernel needs, and no others.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "launch/element_type.h"

namespace tilefuzz::targets::cuda {

enum class Helper : uint8_t {
  FloorDiv,
  FloorMod,
  CeilDiv,
  BitCast,
  Float8Min,
  Float8Max,
  AtomicMin,
  AtomicMax,
  BlockMma,
};

class Preamble {
 public:
  // Each gives the name to write.
  std::string_view type(ElementType element);
  std::string_view helper(Helper helper);
  void include(std::string_view header) { headers_.insert(header); }

  [[nodiscard]] std::string text() const;

 private:
  std::set<std::string_view> headers_;
  std::set<Helper> helpers_;
};

}  // namespace tilefuzz::targets::cuda
