// The chips that the compiler can write code for.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilefuzz::compiler {

struct Chip {
  std::string_view name;
  int64_t sharedKibibytes;  // The most that one block can have.
};

inline constexpr std::array kChips = {Chip{"sm_80", 163}, Chip{"sm_86", 99},  Chip{"sm_87", 163},
                                      Chip{"sm_89", 99},  Chip{"sm_90", 227}, Chip{"sm_90a", 227}};

}  // namespace tilefuzz::compiler
