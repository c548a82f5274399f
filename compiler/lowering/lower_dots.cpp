// Puts `dot` on the tensor cores, with the addition that takes its result as the accumulator.
//
//   acc + dot(a, b)   =>   mma(acc, a, b)
//
// That needs whole warps, an element type that they take, and room for one instruction in each
// extent. Any other product, and every one in the naive twin, is a loop over the inner extent that
// adds outer products read from shared memory.
#include <array>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kUnsignedAsSigned{"dot-unsigned-as-signed",
                                  "picks the signed instruction for every 8-bit integer",
                                  "a dot, u8 operands, values above 127"};
constexpr Fault kFusesTwice{"dot-drops-accumulator",
                            "fuses an addition into a product that has an accumulator already",
                            "a dot, two additions to its result"};
constexpr std::array kFaults = {kUnsignedAsSigned, kFusesTwice};

Expr byOuterProducts(const Expr& dot, Sequence& out) {
  const Expr a = out.stage("left", dot[0]);
  const Expr b = out.stage("right", dot[1]);
  Expr total = out.declare(var("product", dot.type(), literal(0, dot.element())));
  const Variable k = counter("k");
  const auto line = [&](const Expr& matrix, int axis) {
    return cast(read(indexAxis(matrix, axis, slice(ref(k), 1))), dot.element());
  };
  const Expr term(Op::Mul, {line(a, 1), line(b, 0)});
  out.add(forLoop(k, i32(0), i32(dot[0].shape()[1]), i32(1),
                  assign(total, Expr(Op::Add, {total, term}))));
  return total;
}

// sm_80 has no instruction for 8-bit floats, but f16 holds them all.
ElementType instructionType(ElementType operands) {
  return isFloat(operands) && byteSize(operands) == 1 ? ElementType::F16 : operands;
}

bool fitsTensorCores(const Expr& dot, int threads) {
  const ElementType element = instructionType(dot[0].element());
  // An extent may be padded up to the instruction's.
  return hasWholeWarps(threads) && (isFloat(element) || byteSize(element) == 1) &&
         dot.shape()[0] > 8 && dot.shape()[1] > 4 && dot[0].shape()[1] * byteSize(element) > 16;
}

Expr onTensorCores(const Expr& dot, const Faults& faults) {
  const auto operand = [&](const Expr& matrix, int innerAxis) {
    ElementType element = instructionType(matrix.element());
    if (faults.has(kUnsignedAsSigned) && element == ElementType::U8) element = ElementType::I8;
    Expr converted = cast(matrix, element);
    if (!isPadded(matrix.shape()[innerAxis])) return converted;
    return Expr(Op::FillPadding, {converted, literal(0, element)}, {.ints = {innerAxis}});
  };
  const Expr zeros(Op::Broadcast, {literal(0, dot.element())}, {.ints = dot.shape()});
  return {Op::Mma, {zeros, operand(dot[0], 1), operand(dot[1], 0)}};
}

Expr fused(const Expr& sum, const Faults& faults) {
  for (const size_t side : {1, 0}) {
    const Expr& product = sum[side];
    const Expr& other = sum[1 - side];
    if (product.is(Op::Mma) && (faults.has(kFusesTwice) || product[0].is(Op::Broadcast)) &&
        other.shape() == product.shape())
      return product.withOperand(0, other);
  }
  return sum;
}

Kernel lowerDots(const Kernel& kernel, const Faults& faults) {
  return lowerTileNodes(kernel, [&](const Node& node, Sequence& out) {
    if (node.is(Op::Add)) return fused(node, faults);
    if (!node.is(Op::Dot)) return node;
    return fitsTensorCores(node, kernel.threads) ? onTensorCores(node, faults)
                                                 : byOuterProducts(node, out);
  });
}

Kernel lowerDotsNaively(const Kernel& kernel) {
  return lowerTileNodes(kernel, [](const Node& node, Sequence& out) {
    return node.is(Op::Dot) ? byOuterProducts(node, out) : node;
  });
}

}  // namespace

const Pass kLowerDots = {"lower-dots", lowerDots, lowerDotsNaively, kFaults};

}  // namespace tilefuzz::compiler
