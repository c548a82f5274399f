#include "executor/sim/instructions/fragment.h"

#include <algorithm>

namespace tilefuzz::executor::sim {
namespace {

using ptx::Type;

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
  const int pair = lane / 4 % 4;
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

}  // namespace

Fragment::Fragment(const MatrixProduct& product, Role role, Type type, bool isRowMajor)
    : bits_(bitWidth(type)) {
  const int rows = role == Role::B ? product.depth : product.rows;
  const int columns = role == Role::A ? product.depth : kMmaColumns;
  cells_.resize(rows * columns * product.count() / kLanes);
  for (int element = 0; element < std::ssize(cells_); ++element) {
    for (int lane = 0; lane < kLanes; ++lane) {
      cells_[element][lane] = product.isQuadPair()
                                  ? quadPairCellOf(role, type, isRowMajor, element, lane)
                                  : cellOf(product, role, element, lane);
    }
  }
}

void Fragment::gather(const Registers& file, uint64_t* matrix) const {
  const uint64_t mask = lowBits(bits_);
  forEachElement([&](Operand from, int shift, const Cells& cells) {
    const Plane& low = file[from.slot];
    for (int lane = 0; lane < kLanes; ++lane)
      matrix[cells[lane]] = from.isWide() ? file.bits(from, lane) : low[lane] >> shift & mask;
  });
}

void Fragment::scatter(Registers& file, const uint64_t* matrix,
                       const std::vector<Doubt>& doubts) const {
  forEachElement([&](Operand into, int shift, const Cells& cells) {
    for (int word = 0; word < into.bits / 32; ++word) {
      Plane plane = shift == 0 ? Plane() : file[into.slot];
      for (int lane = 0; lane < kLanes; ++lane)
        plane[lane] |= matrix[cells[lane]] >> 32 * word << shift;
      file.set(into.slot + word, plane, kAllLanes);
    }
  });
  if (doubts.empty()) return;
  forEachElement([&](Operand into, int shift, const Cells& cells) {
    for (int lane = 0; lane < kLanes; ++lane) {
      Doubt doubt = doubts[cells[lane]].spread().within(lowBits(bits_) << shift);
      file.setDoubt(into, lane, doubt |= file.doubt(into, lane));
    }
  });
}

bool Fragment::isDoubtful(const Registers& file) const {
  return std::ranges::any_of(registers, [&](Operand one) { return file.doubtful(one) != 0; });
}

std::vector<Doubt> Fragment::doubts(const Registers& file) const {
  std::vector<Doubt> matrix(cells_.size() * kLanes);
  forEachElement([&](Operand from, int shift, const Cells& cells) {
    for (const int lane : LanesOf(file.doubtful(from)))
      matrix[cells[lane]] = file.doubt(from, lane).within(lowBits(bits_) << shift);
  });
  return matrix;
}

}  // namespace tilefuzz::executor::sim
