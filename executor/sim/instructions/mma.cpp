// `mma.sync`: which lane holds which element of each matrix.
#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/tensor_core.h"
#include "executor/sim/instructions/whole_warp.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kMmaCost = 256;
constexpr int kQuadPairs = 4;

enum class Role : uint8_t { A, B, Sum };

// A matrix that is spread over a warp's registers. Those of the quad pairs follow each other.
struct Fragment {
  // Calls `visit(register, shift, cells)` for each element that a lane holds.
  template <class Visit>
  void forEachElement(Visit visit) const {
    const PerLane<uint16_t>* next = cells.data();
    for (const Operand one : registers)
      for (int shift = 0; shift < one.bits; shift += bits) visit(one, shift, *next++);
  }

  void gather(const Registers& file, uint64_t* matrix) const {
    const uint64_t mask = lowBits(bits);
    forEachElement([&](Operand from, int shift, const PerLane<uint16_t>& cellOf) {
      const Plane& low = file[from.slot];
      for (int lane = 0; lane < kLanes; ++lane)
        matrix[cellOf[lane]] = from.isWide() ? file.bits(from, lane) : low[lane] >> shift & mask;
    });
  }

  // `doubts` may be empty.
  void scatter(Registers& file, const uint64_t* matrix, const std::vector<Doubt>& doubts) const {
    forEachElement([&](Operand into, int shift, const PerLane<uint16_t>& cellOf) {
      for (int word = 0; word < into.bits / 32; ++word) {
        Plane plane = shift == 0 ? Plane() : file[into.slot];
        for (int lane = 0; lane < kLanes; ++lane)
          plane[lane] |= matrix[cellOf[lane]] >> 32 * word << shift;
        file.set(into.slot + word, plane, kAllLanes);
      }
    });
    if (doubts.empty()) return;
    forEachElement([&](Operand into, int shift, const PerLane<uint16_t>& cellOf) {
      for (int lane = 0; lane < kLanes; ++lane) {
        Doubt doubt = doubts[cellOf[lane]].spread().within(lowBits(bits) << shift);
        file.setDoubt(into, lane, doubt |= file.doubt(into, lane));
      }
    });
  }

  [[nodiscard]] bool isDoubtful(const Registers& file) const {
    return std::ranges::any_of(registers, [&](Operand one) { return file.doubtful(one) != 0; });
  }

  [[nodiscard]] std::vector<Doubt> doubts(const Registers& file) const {
    std::vector<Doubt> matrix(cells.size() * kLanes);
    forEachElement([&](Operand from, int shift, const PerLane<uint16_t>& cellOf) {
      for (const int lane : LanesOf(file.doubtful(from)))
        matrix[cellOf[lane]] = file.doubt(from, lane).within(lowBits(bits) << shift);
    });
    return matrix;
  }

  int bits = 0;  // Of an element.
  std::vector<Operand> registers;
  std::vector<PerLane<uint16_t>> cells;  // For each element of a lane, its index in row order.
};

// Lanes come in groups of four. A group holds a row of A or of the sums, or a column of B, and then
// the one 8 further on.
int cellOf(const MatrixProduct& product, Role role, int element, int lane) {
  const int group = lane / 4;
  if (role == Role::Sum)
    return (group + 8 * (element / 2)) * kMmaColumns + lane % 4 * 2 + element % 2;
  const int perRegister = std::max(32 / bitWidth(product.a), 1);
  const int index = element / perRegister;
  const auto depthOf = [&](int block) {
    return (4 * block + lane % 4) * perRegister + element % perRegister;
  };
  if (role == Role::B) return depthOf(index) * kMmaColumns + group;
  const int rowBlocks = product.rows / 8;
  return (group + 8 * (index % rowBlocks)) * product.depth + depthOf(index / rowBlocks);
}

// A quad pair is four lanes, and the four that are 16 further on.
int quadPairCellOf(Role role, Type type, bool isRowMajor, int element, int lane) {
  const int pair = lane / 4 % kQuadPairs;
  const int upper = lane / 16 * 4;
  const int place = lane % 4;
  const auto at = [&](int rows, int columns, int row, int column) {
    return (pair * rows + row) * columns + column;
  };
  if (role == Role::A)
    return isRowMajor ? at(8, 4, upper + place, element) : at(8, 4, upper + element, place);
  if (role == Role::B)
    return isRowMajor ? at(4, 8, place, upper + element) : at(4, 8, element, upper + place);
  if (type == Type::F16) return at(8, 8, upper + place, element);
  return at(8, 8, upper + (lane & 1) + (element & 2), (element & 5) + (lane & 2));
}

class MultiplyAccumulate final : public WholeWarp {
 public:
  MatrixProduct product;
  Fragment d;
  Fragment a;
  Fragment b;
  Fragment c;

 private:
  void runTogether(Warp& warp) const override {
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
    for (int i = 0; i < (product.isQuadPair() ? kQuadPairs : 1); ++i) {
      multiply(product, &left[i * product.rows * product.depth],
               &right[i * product.depth * kMmaColumns], &sums[i * product.rows * kMmaColumns]);
    }
    d.scatter(file, sums.data(), doubts);
  }

  // An integer zero cancels a doubtful factor. A float zero does not, as that may be a NaN.
  [[nodiscard]] std::vector<Doubt> doubtsOfSums(const Registers& file, const uint64_t* left,
                                                const uint64_t* right) const {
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

MatrixProduct decodeProduct(Decoder& d) {
  const auto* const shape =
      std::ranges::find_if(kShapes, [&](const Shape& one) { return d.accept(one.name); });
  if (shape == kShapes.end() || d.operandCount() > 4) d.unsupported();

  MatrixProduct product{.rows = shape->rows, .depth = shape->depth};
  product.d = d.type({Type::F16, Type::F32, Type::F64, Type::S32});
  product.a = d.type(shape->factors);
  product.b = d.type(bitWidth(product.a) <= 8 ? shape->factors : TypeSet{product.a});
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

Fragment decodeFragment(Decoder& d, size_t index, const MatrixProduct& product, Role role,
                        Type type) {
  const bool isRowMajor = role != Role::Sum && d.expectOneOf({"row", "col"}) == 0;
  if (!product.isQuadPair() && isRowMajor != (role == Role::A)) d.unsupported();
  const int rows = role == Role::B ? product.depth : product.rows;
  const int columns = role == Role::A ? product.depth : kMmaColumns;
  const int elements = rows * columns * (product.isQuadPair() ? kQuadPairs : 1) / kLanes;
  const Type held = type == Type::F64 ? Type::F64 : Type::B32;
  const size_t count = elements * bitWidth(type) / bitWidth(held);
  Fragment fragment{bitWidth(type),
                    index == 0 ? d.results(index, held, count) : d.sources(index, held, count)};
  fragment.cells.resize(elements);
  for (int element = 0; element < elements; ++element) {
    for (int lane = 0; lane < kLanes; ++lane) {
      fragment.cells[element][lane] = product.isQuadPair()
                                          ? quadPairCellOf(role, type, isRowMajor, element, lane)
                                          : cellOf(product, role, element, lane);
    }
  }
  return fragment;
}

void decodeMultiplyAccumulate(Decoder& d) {
  auto operation = std::make_unique<MultiplyAccumulate>();
  const MatrixProduct& product = operation->product = decodeProduct(d);
  operation->d = decodeFragment(d, 0, product, Role::Sum, product.d);
  operation->a = decodeFragment(d, 1, product, Role::A, product.a);
  operation->b = decodeFragment(d, 2, product, Role::B, product.b);
  operation->c = decodeFragment(d, 3, product, Role::Sum, product.c);
  WholeWarp::emit(d, std::move(operation), kMmaCost);
}

}  // namespace

std::span<const Opcode> mmaOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"mma", decodeMultiplyAccumulate}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
