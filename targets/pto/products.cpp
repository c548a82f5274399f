#include "targets/pto/products.h"

#include <algorithm>

namespace tilefuzz::targets::pto {
namespace {

constexpr int64_t kBoxSide = 16;

}  // namespace

void multiply(Writer& w, const Partition& result, const Partition& left, const Partition& right) {
  const ElementType element = left.element;
  if (element != ElementType::I8 && !isFloat(element))
    throw Unprintable{fmt::format("a dot of {}", nameOf(element))};
  const int64_t side = std::max(kBoxSide, kAlignmentBytes / byteSize(element));
  // As real kernels do, it takes a long inner axis in pieces that reuse the same tiles.
  const int64_t depth = left.columns() % side == 0 ? side : left.columns();
  const auto boxed = [&](Space space, ElementType cells, int64_t rows, int64_t columns) {
    return w.allocate(
        {"", cells, rows, columns, roundUp(rows, side), roundUp(columns, side), space});
  };
  const Tile stagedLeft = boxed(Space::Mat, element, left.rows(), depth);
  const Tile stagedRight = boxed(Space::Mat, element, depth, right.columns());
  const Tile a = boxed(Space::Left, element, left.rows(), depth);
  const Tile b = boxed(Space::Right, element, depth, right.columns());
  const Tile sum = boxed(Space::Acc, result.element, left.rows(), right.columns());
  for (int64_t first = 0; first < left.columns(); first += depth) {
    load(w, stagedLeft, narrow(w, left, std::ssize(left.sizes) - 1, constant(first), depth));
    load(w, stagedRight, narrow(w, right, std::ssize(right.sizes) - 2, constant(first), depth));
    w.instruction("tmov", {stagedLeft}, a);
    w.instruction("tmov", {stagedRight}, b);
    if (first == 0)
      w.instruction("tmatmul", {a, b}, sum);
    else
      w.instruction("tmatmul.acc", {sum, a, b}, sum);
  }
  store(w, result, sum);
}

}  // namespace tilefuzz::targets::pto
