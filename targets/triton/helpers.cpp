#include "targets/triton/helpers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tilefuzz::targets::triton {
namespace {

struct Helper {
  std::string_view name;
  std::string_view body;  // Over the arguments `a` and `b`.
};

// `tl.cdiv` is right only for operands that are positive and far from overflow.
constexpr auto kHelpers = std::to_array<Helper>({
    {"floor_div", "r = a % b\n    return a // b - ((r != 0) & ((r ^ b) < 0)).to(r.dtype)"},
    {"floor_mod", "r = a % b\n    return tl.where((r != 0) & ((r ^ b) < 0), r + b, r)"},
    {"ceil_div", "r = a % b\n    return a // b + ((r != 0) & ((r ^ b) >= 0)).to(r.dtype)"},
    {"combine_add", "return a + b"},
    {"combine_min", "return tl.minimum(a, b).to(a.dtype)"},
    {"combine_max", "return tl.maximum(a, b).to(a.dtype)"},
});

}  // namespace

std::string defineHelper(std::string_view name) {
  return fmt::format("@triton.jit\ndef {}(a, b):\n    {}\n", name,
                     std::ranges::find(kHelpers, name, &Helper::name)->body);
}

}  // namespace tilefuzz::targets::triton
