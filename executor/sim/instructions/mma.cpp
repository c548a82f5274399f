// `mma.sync`: which lane holds which element of each matrix.
#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/tensor_core.h"
#include "executor/sim/instructions/whole_warp.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kMmaCost = 256;

// A matrix that is spread over a warp's registers.
struct Fragment {
  enum class Role : uint8_t { A, B, Sum };

  // Calls `visit(register, lane, shift, row, column)` for each element. Lanes come in groups of
  // four. A group holds a row of A or of the sums, or a column of B, and then the one 8 further on.
  template <class Visit>
  void forEachElement(int rows, Visit visit) const {
    const int perRegister = std::max(32 / bits, 1);
    const int rowBlocks = rows / 8;
    for (int index = 0; index < std::ssize(registers); ++index) {
      for (int part = 0; part < perRegister; ++part) {
        const int element = index * perRegister + part;
        for (int lane = 0; lane < kLanes; ++lane) {
          const int group = lane / 4;
          const int place = lane % 4;
          const auto depthOf = [&](int block) { return (4 * block + place) * perRegister + part; };
          const auto at = [&](int row, int column) {
            visit(registers[index], lane, part * bits, row, column);
          };
          switch (role) {
            case Role::A: at(group + 8 * (index % rowBlocks), depthOf(index / rowBlocks)); break;
            case Role::B: at(depthOf(index), group); break;
            case Role::Sum: at(group + 8 * (element / 2), 2 * place + element % 2); break;
          }
        }
      }
    }
  }

  [[nodiscard]] bool isDoubtful(const Registers& file) const {
    return std::ranges::any_of(registers, [&](Operand one) { return file.doubtful(one) != 0; });
  }

  Role role;
  int bits;  // Of an element.
  std::vector<Operand> registers;
};

class MultiplyAccumulate final : public WholeWarp {
 public:
  MultiplyAccumulate(const MatrixProduct& product, Fragment d, Fragment a, Fragment b, Fragment c)
      : product_(product), d_(std::move(d)), a_(std::move(a)), b_(std::move(b)), c_(std::move(c)) {}

 private:
  using Doubts = std::vector<Doubt>;

  void runTogether(Warp& warp) const override {
    Registers& file = warp.registers;
    std::array<uint64_t, kMaxMmaRows * kMaxMmaDepth> a;
    std::array<uint64_t, kMaxMmaDepth * kMmaColumns> b;
    std::array<uint64_t, kMaxMmaRows * kMmaColumns> sums;
    gather(file, a_, product_.depth, a.data());
    gather(file, b_, kMmaColumns, b.data());
    gather(file, c_, kMmaColumns, sums.data());
    const bool isDoubtful = a_.isDoubtful(file) || b_.isDoubtful(file) || c_.isDoubtful(file);
    const Doubts doubts = isDoubtful ? doubtsOfSums(file, a.data(), b.data()) : Doubts();
    multiply(product_, a.data(), b.data(), sums.data());
    d_.forEachElement(product_.rows, [&](Operand into, int lane, int shift, int row, int column) {
      const int cell = row * kMmaColumns + column;
      Value value = shift == 0 ? Value() : file.get(into, lane);
      value.bits |= sums[cell] << shift;
      if (isDoubtful) value.doubt |= doubts[cell].spread().within(lowBits(d_.bits) << shift);
      file.set(into, lane, value);
    });
  }

  void gather(const Registers& file, const Fragment& fragment, int columns, uint64_t* into) const {
    const uint64_t mask = lowBits(fragment.bits);
    fragment.forEachElement(product_.rows,
                            [&](Operand from, int lane, int shift, int row, int column) {
                              into[row * columns + column] = file.bits(from, lane) >> shift & mask;
                            });
  }

  [[nodiscard]] Doubts doubtsOf(const Registers& file, const Fragment& fragment, int rows,
                                int columns) const {
    Doubts doubts(rows * columns);
    fragment.forEachElement(product_.rows,
                            [&](Operand from, int lane, int shift, int row, int column) {
                              doubts[row * columns + column] =
                                  file.doubt(from, lane).within(lowBits(fragment.bits) << shift);
                            });
    return doubts;
  }

  // An integer zero cancels a doubtful factor. A float zero does not, as that may be a NaN.
  [[nodiscard]] Doubts doubtsOfSums(const Registers& file, const uint64_t* a,
                                    const uint64_t* b) const {
    const Doubts aDoubts = doubtsOf(file, a_, product_.rows, product_.depth);
    const Doubts bDoubts = doubtsOf(file, b_, product_.depth, kMmaColumns);
    Doubts sums = doubtsOf(file, c_, product_.rows, kMmaColumns);
    const bool zeroCancels = !isFloat(product_.a) && !product_.xorsBits;
    for (int cell = 0; cell < std::ssize(sums); ++cell) {
      for (int k = 0; k < product_.depth; ++k) {
        const int i = cell / kMmaColumns * product_.depth + k;
        const int j = k * kMmaColumns + cell % kMmaColumns;
        if (zeroCancels && ((a[i] == 0 && !aDoubts[i]) || (b[j] == 0 && !bDoubts[j]))) continue;
        sums[cell] |= aDoubts[i];
        sums[cell] |= bDoubts[j];
      }
    }
    return sums;
  }

  MatrixProduct product_;
  Fragment d_;
  Fragment a_;
  Fragment b_;
  Fragment c_;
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
    {"m8n8k4", 8, 4, {Type::F64}},
    {"m8n8k16", 8, 16, kBytes},
    {"m8n8k32", 8, 32, kNibbles},
    {"m8n8k128", 8, 128, {Type::B1}},
    {"m16n8k4", 16, 4, {Type::TF32, Type::F64}},
    {"m16n8k8", 16, 8, {Type::F16, Type::BF16, Type::TF32, Type::F64}},
    {"m16n8k16", 16, 16, kBytes | TypeSet{Type::F16, Type::BF16, Type::F64}},
    {"m16n8k32", 16, 32, kBytes | kNibbles},
    {"m16n8k64", 16, 64, kNibbles},
    {"m16n8k128", 16, 128, {Type::B1}},
    {"m16n8k256", 16, 256, {Type::B1}},
});

TypeSet sumTypesOf(Type factor) {
  if (factor == Type::F16) return {Type::F16, Type::F32};
  if (factor == Type::F64) return {Type::F64};
  return {isFloat(factor) ? Type::F32 : Type::S32};
}

MatrixProduct decodeProduct(Decoder& d) {
  const auto* const shape =
      std::ranges::find_if(kShapes, [&](const Shape& one) { return d.accept(one.name); });
  if (shape == kShapes.end() || d.operandCount() > 4) d.unsupported();
  if (d.expectOneOf({"row", "col"}) != 0) d.unsupported();
  d.expect("col");
  MatrixProduct product{.rows = shape->rows, .depth = shape->depth};
  product.d = d.type({Type::F16, Type::F32, Type::F64, Type::S32});
  product.a = d.type(shape->factors);
  product.b = d.type(isInteger(product.a) ? shape->factors : TypeSet{product.a});
  product.c = d.type(sumTypesOf(product.a));
  if (!sumTypesOf(product.a).contains(product.d) || bitWidth(product.a) != bitWidth(product.b))
    d.unsupported();
  product.saturates = isInteger(product.a) && d.accept("satfinite");
  if (product.a == Type::F64) d.accept("rn");
  if (product.a == Type::B1) {
    product.xorsBits = d.expectOneOf({"and", "xor"}) == 1;
    d.expect("popc");
  }
  return product;
}

void decodeMultiplyAccumulate(Decoder& d) {
  using Role = Fragment::Role;
  const MatrixProduct product = decodeProduct(d);
  const auto fragment = [&](size_t index, Role role, Type type, int elements) {
    const Type held = type == Type::F64 ? Type::F64 : Type::B32;
    const size_t count = elements * bitWidth(type) / (kLanes * bitWidth(held));
    return Fragment{role, bitWidth(type),
                    index == 0 ? d.results(index, held, count) : d.sources(index, held, count)};
  };
  const int cells = product.rows * kMmaColumns;
  Fragment result = fragment(0, Role::Sum, product.d, cells);
  Fragment a = fragment(1, Role::A, product.a, product.rows * product.depth);
  Fragment b = fragment(2, Role::B, product.b, product.depth * kMmaColumns);
  Fragment c = fragment(3, Role::Sum, product.c, cells);
  WholeWarp::emit(d,
                  std::make_unique<MultiplyAccumulate>(product, std::move(result), std::move(a),
                                                       std::move(b), std::move(c)),
                  kMmaCost);
}

}  // namespace

std::span<const Opcode> mmaOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"mma", decodeMultiplyAccumulate}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
