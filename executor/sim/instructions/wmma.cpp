// `wmma`, which is behind CUDA's `nvcuda::wmma`. PTX does not say which lane holds which element.
// Here a fragment is the fragments of its `mma.sync` tiles, one after another.
#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/mma.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/instructions/whole_warp.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

// A or B of f16 always has so many registers, and repeats itself to fill them.
constexpr size_t kF16Registers = 8;

struct Shape {
  std::string_view name;
  int rows;
  int columns;
  int depth;
  TypeSet factors;

  [[nodiscard]] int tileRows() const { return std::min(rows, kMaxMmaRows); }
  // How many tiles a matrix has, down and across.
  [[nodiscard]] int down(Role role) const { return role == Role::B ? 1 : rows / tileRows(); }
  [[nodiscard]] int across(Role role) const { return role == Role::A ? 1 : columns / kMmaColumns; }
};

constexpr TypeSet kNarrow = {Type::F16, Type::BF16, Type::U8, Type::S8};
constexpr auto kShapes = std::to_array<Shape>({{"m16n16k16", 16, 16, 16, kNarrow},
                                               {"m32n8k16", 32, 8, 16, kNarrow},
                                               {"m8n32k16", 8, 32, 16, kNarrow},
                                               {"m16n16k8", 16, 16, 8, {Type::TF32}},
                                               {"m8n8k4", 8, 8, 4, {Type::F64}}});

// The registers of an operand, and the same dealt out to its tiles in row order.
struct Tiled {
  Tiled(Decoder& d, size_t index, const Shape& shape, const MatrixProduct& product, Role role,
        Type type)
      : tiles(shape.down(role) * shape.across(role), Fragment(product, role, type)) {
    const size_t each = tiles.front().registerCount();
    const size_t count =
        role != Role::Sum && type == Type::F16 ? kF16Registers : each * tiles.size();
    const Type held = tiles.front().registerType();
    registers = index == 0 ? d.results(index, held, count) : d.sources(index, held, count);
    for (size_t i = 0; i < each * tiles.size(); ++i)
      tiles[i / each].registers.push_back(registers[i]);
  }

  std::vector<Fragment> tiles;
  std::vector<Operand> registers;
};

class TileTransfer final : public WholeWarp {
 public:
  Fragment fragment;
  Address address;
  Operand stride;  // In elements.
  int firstRow = 0;
  int firstColumn = 0;
  int columns = 0;
  bool isRowMajor = false;
  bool stores = false;

 private:
  void runTogether(Warp& warp) const override {
    warp.rely(stride, kAllLanes, Use::Address);
    const PerLane<uint64_t> bases = evaluate(warp, kAllLanes, address);
    const int bytes = fragment.elementBits() / 8;
    const auto mask = static_cast<uint32_t>(lowBits(8 * bytes));
    Port port(warp, stores ? Intent::Write : Intent::Read);
    fragment.forEachElement([&](Operand held, int shift, const Fragment::Cells& cells) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const int64_t row = firstRow + cells[lane] / columns;
        const int64_t column = firstColumn + cells[lane] % columns;
        const int64_t pitch = signExtend(warp.registers.bits(stride, lane), 32);
        const int64_t index = isRowMajor ? row * pitch + column : column * pitch + row;
        const Place place = port.locate(lane, address.space, bases[lane] + index * bytes, bytes);
        for (int i = 0; place.region && i < held.bits / 32; ++i)
          move(warp.registers, port, lane, held.word(i), shift, place.wordsOn(i), mask);
      }
    });
  }

  void move(Registers& registers, Port& port, int lane, Operand word, int shift, Place place,
            uint32_t mask) const {
    Value held = registers.get(word, lane);
    if (stores) {
      port.write(lane, place, mask,
                 {held.bits >> shift, {held.doubt.bits >> shift, held.doubt.origin}});
      return;
    }
    if (shift == 0) held = {};
    const Value loaded = port.read(lane, place, mask);
    held.bits |= loaded.bits << shift;
    held.doubt |= {loaded.doubt.bits << shift, loaded.doubt.origin};
    registers.set(word, lane, held);
  }
};

void decodeTransfer(Decoder& d, const Shape& shape, bool stores) {
  const auto role = static_cast<Role>(d.expectOneOf({"a", "b", stores ? "d" : "c"}));
  if (stores && role != Role::Sum) d.unsupported();
  const Type type = d.type(role == Role::Sum ? TypeSet{Type::F16, Type::F32, Type::S32, Type::F64}
                                             : shape.factors);
  const MatrixProduct product{shape.tileRows(), shape.depth, role == Role::Sum ? Type::TF32 : type};
  const Tiled matrix(d, stores ? 1 : 0, shape, product, role, type);
  const int columns = role == Role::A ? shape.depth : shape.columns;
  const int rows = role == Role::B ? shape.depth : shape.rows;

  TileTransfer transfer;
  transfer.stores = stores;
  transfer.isRowMajor = d.expectOneOf({"row", "col"}) == 0;
  transfer.address = d.address(stores ? 0 : 1, d.space());
  transfer.address.base = copyOf(d, transfer.address.base);
  transfer.stride = d.operandCount() > 2 ? d.stage(2, Type::U32)
                                         : d.constant(transfer.isRowMajor ? columns : rows);
  transfer.columns = columns / shape.across(role);
  size_t filled = 0;
  for (int i = 0; i < std::ssize(matrix.tiles); ++i) {
    transfer.fragment = matrix.tiles[i];
    transfer.firstRow = i / shape.across(role) * shape.tileRows();
    transfer.firstColumn = i % shape.across(role) * kMmaColumns;
    WholeWarp::emit(d, std::make_unique<TileTransfer>(transfer), 8 * kAccessCost);
    filled += transfer.fragment.registers.size();
  }
  for (size_t i = filled; i < matrix.registers.size(); ++i)
    copy(d, matrix.registers[i], matrix.registers[i % filled]);
}

// The form for f16 names only the types of the sums.
MatrixProduct decodeTypes(Decoder& d, const Shape& shape) {
  const std::vector<std::string>& modifiers = d.instruction().modifiers;
  const auto isType = [](const std::string& name) { return ptx::parseType(name).has_value(); };
  if (std::ranges::count_if(modifiers, isType) != 2 || !shape.factors.contains(Type::F16))
    return decodeProduct(d, shape.tileRows(), shape.depth, shape.factors);
  const Type result = d.type({Type::F16, Type::F32});
  return {
      shape.tileRows(), shape.depth, Type::F16, Type::F16, d.type({Type::F16, Type::F32}), result};
}

void decodeProductOfTiles(Decoder& d, const Shape& shape) {
  // The loads have seen to the order of A and B.
  for (int i = 0; i < 2; ++i) d.expectOneOf({"row", "col"});
  const MatrixProduct product = decodeTypes(d, shape);
  const Tiled result(d, 0, shape, product, Role::Sum, product.d);
  const Tiled a(d, 1, shape, product, Role::A, product.a);
  const Tiled b(d, 2, shape, product, Role::B, product.b);
  const Tiled c(d, 3, shape, product, Role::Sum, product.c);
  // The result may share registers with what later tiles read.
  std::vector<Operand> sums;
  for (size_t i = 0; i < c.tiles.size(); ++i) {
    Fragment sum = result.tiles[i];
    for (Operand& one : sum.registers) one = sums.emplace_back(d.temporary(one.bits));
    emitProduct(d, product,
                {sum, a.tiles[i / b.tiles.size()], b.tiles[i % b.tiles.size()], c.tiles[i]});
  }
  for (size_t i = 0; i < sums.size(); ++i) copy(d, result.registers[i], sums[i]);
}

void decodeWarpMatrix(Decoder& d) {
  WholeWarp::expectModifiers(d);
  const auto* const shape =
      std::ranges::find_if(kShapes, [&](const Shape& one) { return d.accept(one.name); });
  if (shape == kShapes.end()) d.unsupported();
  if (d.accept("mma"))
    decodeProductOfTiles(d, *shape);
  else
    decodeTransfer(d, *shape, d.expectOneOf({"load", "store"}) == 1);
}

}  // namespace

std::span<const Opcode> wmmaOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"wmma", decodeWarpMatrix}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
