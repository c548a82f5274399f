// Applies identities of integers, bools and shapes to scalars and tiles.
//
//   (x + 1) + 2   =>   x + 3          !(a < b)         =>   a >= b
//   u / 8         =>   u >> 3         i8(i64(x))       =>   i8(x)
//
// Each holds for every value on which the original is defined; the language has no NaN. Float
// arithmetic stays, since it rounds. A result must have the type of the original, so nothing that
// a broadcast needs is dropped, and nor is an atomic.
#include <array>
#include <bit>

#include "compiler/analysis/editing.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kDivideByShifting{"divide-by-shifting",
                                  "signed `/` by a power of two becomes a shift, which rounds down",
                                  "division of a negative value by a power of two"};
constexpr Fault kNegateByMirroring{"negate-by-mirroring", "`!(a < b)` becomes `a > b`",
                                   "negated comparison, equal operands"};
constexpr Fault kCollapseCastsByWidth{
    "collapse-casts-by-width",
    "a cast in between is dropped if it is no narrower, whatever its sign",
    "two casts in a row, change of signedness, negative value"};
constexpr Fault kMoveOffsetAcrossUnsigned{
    "move-offset-across-unsigned", "`x + c < d` becomes `x < d - c` for unsigned types too",
    "unsigned arithmetic, wrap-around, comparison with a constant"};
constexpr Fault kRemainderIgnoresMultiples{
    "remainder-ignores-multiples",
    "`(x + k * c) % c` becomes `x % c`, which holds only for `floormod`",
    "remainder, offset that is a multiple of the divisor, change of sign"};
constexpr std::array kFaults{kDivideByShifting, kNegateByMirroring, kCollapseCastsByWidth,
                             kMoveOffsetAcrossUnsigned, kRemainderIgnoresMultiples};

using Simpler = std::optional<Expr>;

bool holds(ElementType type, Integer value) {
  return value >= lowest(type) && value <= highest(type);
}

bool isAnyOf(const Node& node, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, node.op()) != ops.end();
}

// The constant c of `x + c` or `x - c`, with its sign.
std::optional<Integer> offsetOf(const Expr& expr) {
  if (!isAnyOf(expr, {Op::Add, Op::Sub}) || !expr[1].integer()) return std::nullopt;
  return expr.is(Op::Add) ? *expr[1].integer() : -*expr[1].integer();
}

Op mirrored(Op comparison) {
  switch (comparison) {
    case Op::Lt: return Op::Gt;
    case Op::Le: return Op::Ge;
    case Op::Gt: return Op::Lt;
    case Op::Ge: return Op::Le;
    default: return comparison;
  }
}

Op negated(Op comparison) {
  switch (comparison) {
    case Op::Lt: return Op::Ge;
    case Op::Le: return Op::Gt;
    case Op::Gt: return Op::Le;
    case Op::Ge: return Op::Lt;
    default: return comparison == Op::Eq ? Op::Ne : Op::Eq;
  }
}

bool isComparison(const Node& node) {
  return node.info().rule == Rule::Order || node.info().rule == Rule::Equality;
}

Simpler constantToTheRight(const Expr& node) {
  const bool swaps = isComparison(node) ||
                     isAnyOf(node, {Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor});
  if (!swaps || !node[0].integer() || node[1].integer()) return std::nullopt;
  return Expr(mirrored(node.op()), {node[1], node[0]});
}

Simpler dropIdentity(const Expr& node, Integer c) {
  const bool isTrue = c == 1 && node.element() == ElementType::Bool;
  if (c == 0 && isAnyOf(node, {Op::Add, Op::Sub, Op::Or, Op::LogicalOr, Op::Xor, Op::Shl, Op::Shr}))
    return node[0];
  if (c == 1 && isAnyOf(node, {Op::Mul, Op::Div, Op::FloorDiv, Op::CeilDiv})) return node[0];
  if (isTrue && isAnyOf(node, {Op::And, Op::LogicalAnd})) return node[0];
  const bool absorbs = c == 0 ? isAnyOf(node, {Op::Mul, Op::And, Op::LogicalAnd})
                              : isTrue && isAnyOf(node, {Op::Or, Op::LogicalOr});
  return absorbs && !writesMemory(node) ? Simpler(node[1]) : std::nullopt;
}

Simpler ofEqualOperands(const Expr& node) {
  if (node[0] != node[1] || writesMemory(node)) return std::nullopt;
  if (isAnyOf(node, {Op::Min, Op::Max, Op::And, Op::Or})) return node[0];
  if (isAnyOf(node, {Op::Sub, Op::Xor}) && !isFloat(node.element())) return zeroOf(node.type());
  return std::nullopt;
}

Simpler ofChoice(const Expr& node) {
  if (writesMemory(node)) return std::nullopt;
  if (node[1] == node[2]) return node[1];
  if (node[0].is(Op::Not)) return node.withOperands({node[0][0], node[2], node[1]});
  return std::nullopt;
}

Simpler ofTranspose(const Expr& node) {
  if (std::ranges::is_sorted(node.ints())) return node[0];
  if (!node[0].is(Op::Transpose)) return std::nullopt;
  std::vector<int64_t> axes = node.ints();
  for (int64_t& axis : axes) axis = node[0].ints()[axis];
  return transpose(node[0][0], std::move(axes));
}

Simpler ofReshape(const Expr& node) {
  return node[0].is(Op::Reshape) ? node.withOperand(0, node[0][0]) : node[0];
}

class Simplifier {
 public:
  explicit Simplifier(const Faults& faults) : faults_(faults) {}

  [[nodiscard]] Node simplify(const Node& node) const {
    const Simpler simpler = node.type().isValue() ? step(node) : std::nullopt;
    return simpler && simpler->type() == node.type() ? simplify(*simpler) : node;
  }

 private:
  [[nodiscard]] Simpler step(const Expr& node) const {
    switch (node.op()) {
      case Op::Not:
        if (isComparison(node[0])) return negate(node[0]);
        [[fallthrough]];
      case Op::Neg:
      case Op::BitNot: return node[0].is(node.op()) ? Simpler(node[0][0]) : std::nullopt;
      case Op::Cast: return ofCast(node);
      case Op::Select:
      case Op::Ternary: return ofChoice(node);
      case Op::Transpose: return ofTranspose(node);
      case Op::Reshape: return ofReshape(node);
      default: break;
    }
    if (node.size() != 2 || (!isElementwise(node.op()) && !isLazy(node.op()))) return std::nullopt;
    if (Simpler swapped = constantToTheRight(node)) return swapped;
    const std::optional<Integer> c = node[1].integer();
    if (!c) return ofEqualOperands(node);
    if (Simpler same = dropIdentity(node, *c)) return same;
    if (Simpler merged = ofOffset(node, *c)) return merged;
    return ofPowerOfTwo(node, *c);
  }

  [[nodiscard]] Expr negate(const Expr& comparison) const {
    const bool mirrors = faults_.has(kNegateByMirroring) && comparison.info().rule == Rule::Order;
    return {mirrors ? mirrored(comparison.op()) : negated(comparison.op()), comparison.operands()};
  }

  [[nodiscard]] Simpler ofCast(const Expr& node) const {
    if (node[0].element() == node.element()) return node[0];
    if (!node[0].is(Op::Cast)) return std::nullopt;
    const ElementType first = node[0][0].element();
    const ElementType middle = node[0].element();
    if (!isInteger(first) || !isInteger(middle) || isFloat(node.element())) return std::nullopt;
    const bool keepsValue = faults_.has(kCollapseCastsByWidth)
                                ? byteSize(middle) >= byteSize(first)
                                : holds(middle, lowest(first)) && holds(middle, highest(first));
    const bool cutAgain = isInteger(node.element()) && byteSize(node.element()) <= byteSize(middle);
    return keepsValue || cutAgain ? Simpler(cast(node[0][0], node.element())) : std::nullopt;
  }

  // Of `(x + offset) op c`.
  [[nodiscard]] Simpler ofOffset(const Expr& node, Integer c) const {
    const std::optional<Integer> offset = offsetOf(node[0]);
    if (!offset) return std::nullopt;
    const Expr& x = node[0][0];
    const auto with = [&](Op op, Integer value) {
      return holds(x.element(), value) ? Simpler(Expr(op, {x, literal(value, x.element())}))
                                       : std::nullopt;
    };
    if (const std::optional<Integer> outer = offsetOf(node))
      return *offset + *outer < 0 ? with(Op::Sub, -*offset - *outer)
                                  : with(Op::Add, *offset + *outer);
    // The rest need the sum to be exact, and an unsigned one wraps.
    if (isComparison(node) && (faults_.has(kMoveOffsetAcrossUnsigned) || isSigned(x.element())))
      return with(node.op(), c - *offset);
    const bool periodic =
        node.is(Op::FloorMod) || (faults_.has(kRemainderIgnoresMultiples) && node.is(Op::Rem));
    if (periodic && isSigned(x.element()) && c > 0 && *offset % c == 0) return with(node.op(), c);
    return std::nullopt;
  }

  [[nodiscard]] Simpler ofPowerOfTwo(const Expr& node, Integer c) const {
    if (c <= 0 || (c & (c - 1)) != 0) return std::nullopt;
    const bool floors = isUnsigned(node.element());
    if (node.is(Op::FloorDiv) || (node.is(Op::Div) && (faults_.has(kDivideByShifting) || floors)))
      return Expr(Op::Shr, {node[0], i32(std::countr_zero(static_cast<uint64_t>(c)))});
    if (node.is(Op::FloorMod) || (node.is(Op::Rem) && floors))
      return Expr(Op::And, {node[0], literal(c - 1, node.element())});
    return std::nullopt;
  }

  const Faults& faults_;
};

Kernel simplifyAlgebra(const Kernel& kernel, const Faults& faults) {
  const Simplifier simplifier(faults);
  return withSimplifiedBody(kernel, rewriteKeepingLevels(kernel.body, [&](const Node& node) {
                              return simplifier.simplify(node);
                            }));
}

}  // namespace

const Pass kSimplifyAlgebra{"simplify-algebra", simplifyAlgebra, nullptr, kFaults};

}  // namespace tilefuzz::compiler
