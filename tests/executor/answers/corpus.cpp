// Launches the CUDA kernels of corpus/, as each compiler builds them.
#include <bit>
#include <filesystem>
#include <random>

#include "tests/executor/answers/operands.h"
#include "tests/executor/answers/suites.h"

namespace tilefuzz::answers {
namespace {

using enum ElementType;
using launch::Access;
using launch::Buffer;
using launch::Scalar;

// Whole numbers from `least` to `most`.
Buffer numbers(Access access, ElementType element, int64_t count, int64_t least, int64_t most) {
  Buffer buffer = Buffer::poisoned("", element, {count}, access);
  std::mt19937_64 random(count + least + most);
  for (int64_t cell = 0; cell < count; ++cell) {
    const int64_t value = least + static_cast<int64_t>(random() % (most - least + 1));
    buffer.setBitsAt(cell, isFloat(element) ? encodeFloat(element, value) : value);
  }
  return buffer;
}

Buffer in(ElementType element, int64_t count, int64_t least = -9, int64_t most = 8) {
  return numbers(Access::In, element, count, least, most);
}
Buffer inOut(ElementType element, int64_t count) {
  return numbers(Access::InOut, element, count, -99, 99);
}
Buffer zeros(ElementType element, int64_t count) {
  return numbers(Access::InOut, element, count, 0, 0);
}
Buffer out(ElementType element, int64_t count) {
  return Buffer::poisoned("", element, {count}, Access::Out);
}
Scalar i32(uint32_t value) { return {"", I32, value}; }

// ptxas may fuse a multiply with an add, so results that round are close, not equal.
constexpr Tolerance kSingle{.relative = 0x1p-18, .absolute = 0x1p-22};
constexpr Tolerance kSingleSums{.absolute = 0x1p-13};
constexpr Tolerance kDouble{.relative = 0x1p-47};

struct Kernel {
  launch::Launch launch;
  Tolerance tolerance;
};

std::vector<Kernel> kernels() {
  return {
      {{"transpose", {3, 2}, {16, 16}, 0, {in(I32, 21 * 37), out(I32, 21 * 37), i32(21), i32(37)}}},
      {{"matmul", {3, 3}, {8, 8}, 0, {in(F32, 400), in(F32, 400, -3), out(F32, 400), i32(20)}}},
      {{"treeSum", {2}, {256}, 2048, {in(I64, 512, -5'000'000'000, 7'000'000'000), out(I64, 2)}}},
      {{"exclusiveScan", {1}, {128}, 0, {inOut(I32, 256)}}},
      {{"bitonicSort", {2}, {128}, 0, {inOut(I16, 256)}}},
      {{"stencil3d", {1, 1, 2}, {8, 4, 4}, 0, {in(I32, 256), out(I32, 256)}}},
      {{"editDistance", {1}, {65}, 0, {in(I8, 64, 0, 3), in(I8, 64, 0, 2), out(I32, 65)}}},
      {{"components", {1}, {64}, 0, {in(I32, 128, 0, 63), out(I32, 64)}}},
      {{"dotProduct", {3}, {64}, 0, {in(F64, 500), in(F64, 500, -3), zeros(F64, 1), i32(500)}}},
      {{"histogram", {2}, {96}, 0, {in(U8, 999, 0, 255), zeros(U32, 64), i32(999)}}},
      {{"compact", {1}, {128}, 0, {in(I32, 128), out(I32, 128), out(I32, 1)}}},
      {{"groupByKey", {1}, {96}, 0, {in(I32, 96, 0, 6), in(I32, 96), zeros(I32, 7)}}},
      {{"warpScan", {1}, {64}, 0, {inOut(I32, 64)}}},
      {{"floatMaxByCas", {2}, {64}, 0, {in(F32, 128, -999, 999), zeros(F32, 4)}}},
      {{"lastBlockSums", {5}, {32}, 0, {in(I32, 160), out(I32, 5), out(I32, 1)}}},
      {{"spinLock", {1}, {96}, 0, {in(I32, 96), out(I32, 1)}}},
      {{"recursion", {1}, {32}, 0, {out(U32, 32)}}},
      {{"functionPointers", {1}, {40}, 0, {inOut(I32, 40)}}},
      {{"stackMachine", {1}, {64}, 0, {in(U8, 1024, 0, 255), out(U32, 64)}}},
      {{"structs",
        {1},
        {64},
        0,
        {in(I32, 64, -300, 300), i32(5), Scalar{"", I16, 9}, out(I64, 64)}}},
      {{"convolve", {2}, {64}, 0, {in(I16, 101, -999, 999), out(I32, 101), i32(101)}}},
      {{"crc32", {1}, {64}, 0, {in(U8, 256, 0, 255), out(U32, 64)}}},
      {{"modularPower",
        {1},
        {64},
        0,
        {in(U64, 64, 1, 1LL << 62), out(U64, 64), Scalar{"", I64, 77}}}},
      {{"sparseProduct",
        {1},
        {48},
        0,
        {in(I32, 48, 0, 5), in(I32, 240, 0, 29), in(F32, 240), in(F32, 30), out(F32, 48)}}},
      {{"saxpy",
        {2},
        {32},
        0,
        {in(F32, 600), inOut(F32, 600), Scalar{"", F32, std::bit_cast<uint32_t>(2.5F)}, i32(150)}}},
      {{"mandelbrot", {1}, {16, 8}, 0, {out(I32, 128)}}},
      {{"softmax", {1}, {64}, 0, {in(F32, 64), out(F32, 64)}}, kSingle},
      {{"layerNormGelu", {1}, {64}, 0, {in(F32, 64), out(F32, 64)}}, kSingle},
      {{"fourier", {1}, {64}, 0, {in(F32, 128), out(F32, 128)}}, kSingleSums},
      {{"doubleMaths", {1}, {64}, 0, {in(F64, 64, 1, 99), out(F64, 64)}}, kDouble},
      {{"halfArithmetic",
        {1},
        {64},
        0,
        {in(F16, 128), in(F16, 128, -3), out(F16, 128), zeros(F16, 1)}}},
      {{"quantize", {1}, {32}, 0, {in(BF16, 128, -120, 120), in(I8, 128), out(BF16, 64)}}},
      {{"tensorCores", {1}, {32}, 0, {in(F16, 512), in(F16, 256), out(F32, 128)}}},
      {{"copyPipeline", {1}, {64}, 0, {in(I32, 5 * 256), out(I32, 64), i32(5)}}},
      {{"producerConsumer", {1}, {64}, 0, {in(I32, 7 * 32), out(I32, 7 * 32), i32(7)}}},
  };
}

}  // namespace

Result<Suite> corpusSuite() {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").replace_filename("corpus");
  Suite suite;
  for (const std::string build : {"nvcc-O0", "nvcc-O3", "clang-O0", "clang-O3"}) {
    const Result<Source> code = readSource(folder / (build + ".ptx"));
    if (!code) return std::unexpected(code.error());
    const auto shared = std::make_shared<const Source>(*code);
    for (Kernel& kernel : kernels()) {
      for (int index = 0; launch::Argument& argument : kernel.launch.arguments)
        std::visit([&](auto& named) { named.name = fmt::format("arg{}", index++); }, argument);
      suite.push_back({kernel.launch.entry + "/" + build,
                       [=] { return Trial{*shared, kernel.launch, kernel.tolerance}; }});
    }
  }
  return suite;
}

}  // namespace tilefuzz::answers
