#include "generator/seeds.h"

#include <array>
#include <cassert>
#include <string_view>
#include <vector>

#include "ir/parser.h"

namespace tilefuzz::generator {
namespace {

constexpr auto kTexts = std::to_array<std::string_view>({
#include "seed_texts.inc"
});

std::vector<ir::Kernel> parseAll() {
  std::vector<ir::Kernel> kernels;
  for (const std::string_view text : kTexts) {
    Result<ir::Kernel> kernel = ir::parse({"seed", std::string(text)});
    assert(kernel && "a file in seeds/ does not parse");
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

}  // namespace

std::span<const ir::Kernel> seedIdioms() {
  static const std::vector<ir::Kernel> kIdioms = parseAll();
  return kIdioms;
}

}  // namespace tilefuzz::generator
