#include "targets/cuda/preamble.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace tilefuzz::targets::cuda {
namespace {

// In the order of ElementType. NVRTC has no <cstdint>.
constexpr std::array<std::string_view, kElementTypes.size()> kTypeNames = {"bool",
                                                                           "signed char",
                                                                           "short",
                                                                           "int",
                                                                           "long long",
                                                                           "unsigned char",
                                                                           "unsigned short",
                                                                           "unsigned",
                                                                           "unsigned long long",
                                                                           "__half",
                                                                           "__nv_bfloat16",
                                                                           "float",
                                                                           "double",
                                                                           "__nv_fp8_e4m3",
                                                                           "__nv_fp8_e5m2"};

struct HelperText {
  std::string_view name;
  std::string_view definition;
};

// In the order of Helper.
constexpr HelperText kHelpers[] = {
    {"floor_div", R"(template <class T>
__device__ T floor_div(T a, T b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
)"},
    {"floor_mod", R"(template <class T>
__device__ T floor_mod(T a, T b) {
  const T r = a % b;
  return r != 0 && (r < 0) != (b < 0) ? r + b : r;
}
)"},
    {"ceil_div", R"(template <class T>
__device__ T ceil_div(T a, T b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0));
}
)"},
    {"bit_cast", R"(template <class To, class From>
__device__ To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
)"},
    {"fp8_min", R"(template <class T>
__device__ T fp8_min(T a, T b) {
  return (float)b < (float)a ? b : a;
}
)"},
    {"fp8_max", R"(template <class T>
__device__ T fp8_max(T a, T b) {
  return (float)b > (float)a ? b : a;
}
)"},
    {"atomic_fmin", R"(template <class Bits, class T>
__device__ T atomic_fmin(T* cell, T value) {
  Bits old = bit_cast<Bits>(*cell), assumed;
  do {
    assumed = old;
    old = atomicCAS((Bits*)cell, assumed, bit_cast<Bits>(min(bit_cast<T>(assumed), value)));
  } while (old != assumed);
  return bit_cast<T>(old);
}
)"},
    {"atomic_fmax", R"(template <class Bits, class T>
__device__ T atomic_fmax(T* cell, T value) {
  Bits old = bit_cast<Bits>(*cell), assumed;
  do {
    assumed = old;
    old = atomicCAS((Bits*)cell, assumed, bit_cast<Bits>(max(bit_cast<T>(assumed), value)));
  } while (old != assumed);
  return bit_cast<T>(old);
}
)"},
    {"block_mma", R"(template <int M, int N, int K, class T>
__device__ void block_mma(float* c, const T* a, const T* b) {
  using namespace nvcuda::wmma;
  for (int tile = threadIdx.x / 32; tile < M * N / 256; tile += blockDim.x / 32) {
    const int row = tile / (N / 16) * 16, col = tile % (N / 16) * 16;
    fragment<matrix_a, 16, 16, 16, T, row_major> a_part;
    fragment<matrix_b, 16, 16, 16, T, row_major> b_part;
    fragment<accumulator, 16, 16, 16, float> c_part;
    fill_fragment(c_part, 0.0f);
    for (int k = 0; k < K; k += 16) {
      load_matrix_sync(a_part, a + row * K + k, K);
      load_matrix_sync(b_part, b + k * N + col, N);
      mma_sync(c_part, a_part, b_part, c_part);
    }
    store_matrix_sync(c + row * N + col, c_part, N, mem_row_major);
  }
}
)"},
};

}  // namespace

std::string_view Preamble::type(ElementType element) {
  if (element == ElementType::F16) include("cuda_fp16.h");
  if (element == ElementType::BF16) include("cuda_bf16.h");
  if (isFloat(element) && byteSize(element) == 1) include("cuda_fp8.h");
  return kTypeNames[std::to_underlying(element)];
}

std::string_view Preamble::helper(Helper helper) {
  if (helper == Helper::AtomicMin || helper == Helper::AtomicMax) helpers_.insert(Helper::BitCast);
  if (helper == Helper::BlockMma) include("mma.h");
  helpers_.insert(helper);
  return kHelpers[std::to_underlying(helper)].name;
}

std::string Preamble::text() const {
  std::string text;
  for (const std::string_view header : headers_) text += fmt::format("#include <{}>\n", header);
  if (!text.empty()) text += '\n';
  for (const Helper helper : helpers_)
    text += fmt::format("{}\n", kHelpers[std::to_underlying(helper)].definition);
  return text;
}

}  // namespace tilefuzz::targets::cuda
