#include "executor/sim/instructions/mma.h"

#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/whole_warp.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kMmaCost = 256;

class MultiplyAccumulate final : public WholeWarp {
 public:
  MatrixProduct product;
  std::array<Fragment, 4> fragments;

 private:
  void runTogether(Warp& warp) const override {
    const auto& [d, a, b, c] = fragments;
    Registers& file = warp.registers;
    std::array<uint64_t, kMaxMmaRows * kMaxMmaDepth> left;
    std::array<uint64_t, kMaxMmaDepth * kMmaColumns> right;
    std::array<uint64_t, kMaxMmaRows * kMmaColumns * 2> sums;
    a.gather(file, left.data());
    b.gather(file, right.data());
    c.gather(file, sums.data());
    std::vector<Doubt> doubts;
    if (a.isDoubtful(file) || b.isDoubtful(file) || c.isDoubtful(file))
      doubts = doubtsOfSums(file, left.data(), right.data());
    for (int i = 0; i < product.count(); ++i) {
      multiply(product, &left[i * product.rows * product.depth],
               &right[i * product.depth * kMmaColumns], &sums[i * product.rows * kMmaColumns]);
    }
    d.scatter(file, sums.data(), doubts);
  }

  // An integer zero cancels a doubtful factor. A float zero does not, as that may be a NaN.
  [[nodiscard]] std::vector<Doubt> doubtsOfSums(const Registers& file, const uint64_t* left,
                                                const uint64_t* right) const {
    const auto& [d, a, b, c] = fragments;
    const std::vector<Doubt> aDoubts = a.doubts(file);
    const std::vector<Doubt> bDoubts = b.doubts(file);
    std::vector<Doubt> sums = c.doubts(file);
    const bool zeroCancels = !isFloat(product.a) && !product.xorsBits;
    for (int cell = 0; cell < std::ssize(sums); ++cell) {
      const int row = cell / kMmaColumns;
      for (int k = 0; k < product.depth; ++k) {
        const int i = row * product.depth + k;
        const int j = (row / product.rows * product.depth + k) * kMmaColumns + cell % kMmaColumns;
        if (zeroCancels && ((left[i] == 0 && !aDoubts[i]) || (right[j] == 0 && !bDoubts[j])))
          continue;
        sums[cell] |= aDoubts[i];
        sums[cell] |= bDoubts[j];
      }
    }
    return sums;
  }
};

struct Shape {
  std::string_view name;
  int rows;
  int depth;
  TypeSet factors;
};

constexpr TypeSet kBytes = {Type::U8, Type::S8};
constexpr TypeSet kNibbles = {Type::U4, Type::S4};

constexpr auto kShapes = std::to_array<Shape>({
    {"m8n8k4", 8, 4, {Type::F16, Type::F64}},
    {"m8n8k16", 8, 16, kBytes},
    {"m8n8k32", 8, 32, kNibbles},
    {"m8n8k128", 8, 128, {Type::B1}},
    {"m16n8k4", 16, 4, {Type::TF32, Type::F64}},
    {"m16n8k8", 16, 8, {Type::F16, Type::BF16, Type::TF32, Type::F64}},
    {"m16n8k16", 16, 16, kBytes | TypeSet{Type::F16, Type::BF16, Type::F64}},
    {"m16n8k32", 16, 32, kBytes | kNibbles | TypeSet{Type::E4M3, Type::E5M2}},
    {"m16n8k64", 16, 64, kNibbles},
    {"m16n8k128", 16, 128, {Type::B1}},
    {"m16n8k256", 16, 256, {Type::B1}},
});

TypeSet sumTypesOf(Type factor) {
  if (factor == Type::F16 || factor == Type::E4M3 || factor == Type::E5M2)
    return {Type::F16, Type::F32};
  if (factor == Type::F64) return {Type::F64};
  return {isFloat(factor) ? Type::F32 : Type::S32};
}

Fragment decodeFragment(Decoder& d, size_t index, const MatrixProduct& product, Role role,
                        Type type) {
  const bool isRowMajor = role != Role::Sum && d.expectOneOf({"row", "col"}) == 0;
  if (!product.isQuadPair() && isRowMajor != (role == Role::A)) d.unsupported();
  Fragment fragment(product, role, type, isRowMajor);
  const Type held = fragment.registerType();
  const size_t count = fragment.registerCount();
  fragment.registers = index == 0 ? d.results(index, held, count) : d.sources(index, held, count);
  return fragment;
}

void decodeMultiplyAccumulate(Decoder& d) {
  WholeWarp::expectModifiers(d);
  const auto* const shape =
      std::ranges::find_if(kShapes, [&](const Shape& one) { return d.accept(one.name); });
  if (shape == kShapes.end() || d.operandCount() > 4) d.unsupported();
  const MatrixProduct product = decodeProduct(d, shape->rows, shape->depth, shape->factors);
  emitProduct(d, product,
              {decodeFragment(d, 0, product, Role::Sum, product.d),
               decodeFragment(d, 1, product, Role::A, product.a),
               decodeFragment(d, 2, product, Role::B, product.b),
               decodeFragment(d, 3, product, Role::Sum, product.c)});
}

}  // namespace

MatrixProduct decodeProduct(Decoder& d, int rows, int depth, TypeSet factors) {
  MatrixProduct product{.rows = rows, .depth = depth};
  product.d = d.type({Type::F16, Type::F32, Type::F64, Type::S32});
  product.a = d.type(factors);
  product.b = d.type(bitWidth(product.a) <= 8 ? factors : TypeSet{product.a});
  product.c = d.type(sumTypesOf(product.a));
  if (!sumTypesOf(product.a).contains(product.d) || bitWidth(product.a) != bitWidth(product.b) ||
      isFloat(product.a) != isFloat(product.b))
    d.unsupported();
  product.saturates = isInteger(product.a) && d.accept("satfinite");
  if (product.a == Type::F64) product.rounding = acceptRounding(d);
  if (product.a == Type::B1) {
    product.xorsBits = d.expectOneOf({"and", "xor"}) == 1;
    d.expect("popc");
  }
  return product;
}

void emitProduct(Decoder& d, const MatrixProduct& product, std::array<Fragment, 4> fragments) {
  auto operation = std::make_unique<MultiplyAccumulate>();
  operation->product = product;
  operation->fragments = std::move(fragments);
  WholeWarp::emit(d, std::move(operation), kMmaCost);
}

std::span<const Opcode> mmaOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"mma", decodeMultiplyAccumulate}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
