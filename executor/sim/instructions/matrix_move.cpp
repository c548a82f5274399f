// `ldmatrix`, `stmatrix` and `movmatrix`, which move 8x8 matrices of 16-bit elements. A lane holds
// two neighbours of a row: four lanes hold the row.
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/instructions/whole_warp.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kRows = 8;
constexpr int kLanesInRow = 4;
constexpr int kRowBytes = 16;

using Matrix = PerLane<Value>;

Matrix transposed(const Matrix& matrix) {
  Matrix result;
  for (int lane = 0; lane < kLanes; ++lane) {
    const int row = lane / kLanesInRow;
    for (const int half : {0, 1}) {
      const int column = 2 * (lane % kLanesInRow) + half;
      const Value& from = matrix[column * kLanesInRow + row / 2];
      const auto moved = [&](uint64_t bits) {
        return (bits >> 16 * (row % 2) & 0xFFFF) << 16 * half;
      };
      result[lane].bits |= moved(from.bits);
      result[lane].doubt |= {moved(from.doubt.bits), from.doubt.origin};
    }
  }
  return result;
}

Matrix getMatrix(const Warp& warp, Operand from) {
  Matrix matrix;
  for (int lane = 0; lane < kLanes; ++lane) matrix[lane] = warp.registers.get(from, lane);
  return matrix;
}

void setMatrix(Warp& warp, Operand into, const Matrix& matrix) {
  for (int lane = 0; lane < kLanes; ++lane) warp.registers.set(into, lane, matrix[lane]);
}

// Eight lanes give the rows of each matrix. A row counts as accessed by the lane that gave it, as
// it does for compute-sanitizer.
class MatrixTransfer final : public WholeWarp {
 public:
  Address address;
  std::vector<Operand> matrices;
  bool stores = false;
  bool transposes = false;

 private:
  void runTogether(Warp& warp) const override {
    const int rowCount = kRows * static_cast<int>(matrices.size());
    const PerLane<uint64_t> addresses = evaluate(warp, lowBits(rowCount), address);
    Port port(warp, stores ? Intent::Write : Intent::Read);
    PerLane<Place> rows;
    for (int row = 0; row < rowCount; ++row)
      rows[row] = port.locate(row, address.space, addresses[row], kRowBytes);
    for (size_t index = 0; index < matrices.size(); ++index) {
      Matrix matrix;
      if (stores) matrix = getMatrix(warp, matrices[index]);
      if (stores && transposes) matrix = transposed(matrix);
      for (int lane = 0; lane < kLanes; ++lane) {
        const int giver = static_cast<int>(index) * kRows + lane / kLanesInRow;
        const Place word = rows[giver].wordsOn(lane % kLanesInRow);
        if (word.region && stores) port.write(giver, word, ~0U, matrix[lane]);
        if (word.region && !stores) matrix[lane] = port.read(giver, word, ~0U);
      }
      if (!stores) setMatrix(warp, matrices[index], transposes ? transposed(matrix) : matrix);
    }
  }
};

class Transpose final : public WholeWarp {
 public:
  explicit Transpose(const Wiring& wires) : result_(wires.result), source_(wires.inputs[0]) {}

 private:
  void runTogether(Warp& warp) const override {
    setMatrix(warp, result_, transposed(getMatrix(warp, source_)));
  }

  Operand result_;
  Operand source_;
};

void decodeMatrixTransfer(Decoder& d) {
  WholeWarp::expectModifiers(d);
  d.expect("m8n8");
  d.expect("b16");
  const int count = 1 << d.expectOneOf({"x1", "x2", "x4"});
  auto operation = std::make_unique<MatrixTransfer>();
  operation->stores = d.is("stmatrix");
  operation->transposes = d.accept("trans");
  operation->address = d.address(operation->stores ? 0 : 1, d.space());
  operation->matrices =
      operation->stores ? d.sources(1, Type::B32, count) : d.results(0, Type::B32, count);
  WholeWarp::emit(d, std::move(operation), count * kAccessCost);
}

void decodeTranspose(Decoder& d) {
  WholeWarp::expectModifiers(d);
  for (const std::string_view modifier : {"m8n8", "trans", "b16"}) d.expect(modifier);
  WholeWarp::emit(d, std::make_unique<Transpose>(d.wiring(Type::B32, {Type::B32})), kAccessCost);
}

}  // namespace

std::span<const Opcode> matrixMoveOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"ldmatrix", decodeMatrixTransfer},
                                                          {"stmatrix", decodeMatrixTransfer},
                                                          {"movmatrix", decodeTranspose}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
