// A matrix that is spread over a warp's registers, as the tensor cores take and give it.
#pragma once

#include <cstdint>
#include <vector>

#include "executor/sim/instructions/tensor_core.h"
#include "executor/sim/machine/registers.h"

namespace tilefuzz::executor::sim {

enum class Role : uint8_t { A, B, Sum };

// The matrices of a product of quad pairs follow each other.
class Fragment {
 public:
  using Cells = PerLane<uint16_t>;

  Fragment() = default;
  // It has no registers yet. Only quad pairs have a choice of order.
  Fragment(const MatrixProduct& product, Role role, ptx::Type type, bool isRowMajor = false);

  [[nodiscard]] int elementBits() const { return bits_; }
  [[nodiscard]] ptx::Type registerType() const {
    return bits_ == 64 ? ptx::Type::F64 : ptx::Type::B32;
  }
  [[nodiscard]] size_t registerCount() const {
    return cells_.size() * bits_ / bitWidth(registerType());
  }

  // Calls `visit(register, shift, cells)` for each element that a lane holds. `cells` gives each
  // lane's index into the matrix, in row order.
  template <class Visit>
  void forEachElement(Visit visit) const {
    const Cells* next = cells_.data();
    for (const Operand one : registers)
      for (int shift = 0; shift < one.bits; shift += bits_) visit(one, shift, *next++);
  }

  void gather(const Registers& file, uint64_t* matrix) const;
  // `doubts` may be empty.
  void scatter(Registers& file, const uint64_t* matrix, const std::vector<Doubt>& doubts) const;
  [[nodiscard]] bool isDoubtful(const Registers& file) const;
  [[nodiscard]] std::vector<Doubt> doubts(const Registers& file) const;

  std::vector<Operand> registers;

 private:
  int bits_ = 0;
  std::vector<Cells> cells_;
};

}  // namespace tilefuzz::executor::sim
