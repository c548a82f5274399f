#include "generator/cost.h"

#include <algorithm>
#include <bit>

#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using ir::Rule;

// For each element that a thread holds.
int64_t instructionsOf(const ir::Node& node) {
  switch (node.info().rule) {
    case Rule::Literal:
    case Rule::Ref:
    case Rule::Block:
    case Rule::Bind:
    case Rule::Slice:
    case Rule::Part: return 0;
    case Rule::Integer2:
    case Rule::Load:
    case Rule::Assign: return 2;
    case Rule::MaskedLoad:
    case Rule::MaskedStore:
    case Rule::Atomic:
    case Rule::Transpose:
    case Rule::Reshape: return 4;
    case Rule::Reduce:
    case Rule::Dot: return 8;
    case Rule::Scan: return 16;
    default: return 1;
  }
}

int64_t paddedCells(const ir::Shape& shape) {
  int64_t cells = 1;
  for (const int64_t extent : shape) cells *= std::bit_ceil(static_cast<uint64_t>(extent));
  return cells;
}

}  // namespace

Cost estimateCost(const ir::Node& node, int threads) {
  const int64_t lanes = std::bit_floor(static_cast<unsigned>(threads));
  Cost cost;
  ir::visit(node, [&](const ir::Node& each) {
    const int64_t instructions = instructionsOf(each);
    if (instructions == 0 || each.type().isPlace()) return;
    const Rule rule = each.info().rule;
    const bool goesByOperand =
        rule == Rule::Reduce || rule == Rule::Assign || rule == Rule::MaskedStore;
    const ir::Shape& shape = goesByOperand ? each[0].shape() : each.shape();
    const int64_t cells = shape.empty() ? threads : paddedCells(shape);
    cost.instructions += instructions * std::max<int64_t>(cells / lanes, 1);
    cost.steps += cells;
  });
  return cost;
}

}  // namespace tilefuzz::generator
