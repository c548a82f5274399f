// Computes integer and bool operations on literals, carries constant scalars from their variables
// to their uses, and keeps only the side of a constant branch that runs.
//
//   var n = 3; if n * 2 > 5 { o[n] = 1; }   =>   var n = 3; o[3] = 1;
//
// An operation with no defined result stays, as it may never run. So does float arithmetic, which
// LLVM folds with the rounding of the chip. No arithmetic here is shared with the interpreter.
#include <algorithm>
#include <array>
#include <map>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/loops.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/dataflow.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kFoldFloorTruncates{"fold-floor-truncates",
                                    "`floordiv` and `floormod` are folded as `/` and `%`",
                                    "floordiv or floormod of constants with different signs"};
constexpr Fault kFoldShiftsInZeros{"fold-shifts-in-zeros", "`>>` is folded as a logical shift",
                                   "right shift of a negative constant"};
constexpr Fault kJoinKeepsFirstConstant{
    "join-keeps-first-constant",
    "where paths meet, a variable that is constant on both keeps the value of the first",
    "variable, branch or loop, two different constants"};
constexpr std::array kFaults{kFoldFloorTruncates, kFoldShiftsInZeros, kJoinKeepsFirstConstant};

using Bits = __uint128_t;

Integer wrapped(Integer value, ElementType type) {
  if (type == ElementType::Bool) return value != 0;
  const Bits mask = (Bits{1} << bitWidth(type)) - 1;
  return static_cast<Integer>((static_cast<Bits>(value) - lowest(type)) & mask) + lowest(type);
}

std::optional<Integer> foldUnary(Op op, Integer a) {
  switch (op) {
    case Op::Neg: return -a;
    case Op::Not: return a == 0;
    case Op::BitNot: return ~a;
    case Op::Abs: return std::max(a, -a);
    case Op::Cast:
    case Op::Bitcast: return a;
    default: return std::nullopt;
  }
}

class Folder {
 public:
  explicit Folder(const Faults& faults) : faults_(faults) {}

  // Folds one node, whose operands are folded.
  [[nodiscard]] Node fold(const Node& node) const {
    if (node.size() == 0 || !node.type().isValue() || !node[0].integer()) return node;
    const Integer a = *node[0].integer();
    if (node.is(Op::LogicalAnd)) return a != 0 ? node[1] : node[0];
    if (node.is(Op::LogicalOr)) return a != 0 ? node[0] : node[1];
    if (node.is(Op::Ternary)) return node[a != 0 ? 1 : 2];
    if (node.is(Op::Select)) {
      const Expr& chosen = node[a != 0 ? 1 : 2];
      return chosen.type() == node.type() && !writesMemory(node) ? chosen : node;
    }
    if (isFloat(node.element()) || (node.size() == 2 && !node[1].integer())) return node;
    const std::optional<Integer> value =
        node.size() == 1 ? foldUnary(node.op(), a) : foldBinary(node, a, *node[1].integer());
    return value ? literal(wrapped(*value, node.element()), node.element()) : node;
  }

 private:
  [[nodiscard]] std::optional<Integer> foldBinary(const Node& node, Integer a, Integer b) const {
    const int width = bitWidth(node.element());
    if (node.info().rule == Rule::Shift && (b < 0 || b >= width)) return std::nullopt;
    switch (node.op()) {
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return static_cast<Integer>(static_cast<Bits>(a) * static_cast<Bits>(b));
      case Op::Min: return std::min(a, b);
      case Op::Max: return std::max(a, b);
      case Op::And: return a & b;
      case Op::Or: return a | b;
      case Op::Xor: return a ^ b;
      case Op::Shl: return a << b;
      case Op::Shr:
        return (faults_.has(kFoldShiftsInZeros) ? a & ((Integer{1} << width) - 1) : a) >> b;
      case Op::Eq: return a == b;
      case Op::Ne: return a != b;
      case Op::Lt: return a < b;
      case Op::Le: return a <= b;
      case Op::Gt: return a > b;
      case Op::Ge: return a >= b;
      default: return b == 0 ? std::nullopt : foldDivision(node.op(), a, b);
    }
  }

  [[nodiscard]] std::optional<Integer> foldDivision(Op op, Integer a, Integer b) const {
    const bool inexact = a % b != 0;
    const bool negative = (a < 0) != (b < 0);
    const bool roundsDown = !faults_.has(kFoldFloorTruncates) && inexact && negative;
    switch (op) {
      case Op::Div: return a / b;
      case Op::Rem: return a % b;
      case Op::FloorDiv: return a / b - (roundsDown ? 1 : 0);
      case Op::FloorMod: return a % b + (roundsDown ? b : 0);
      case Op::CeilDiv: return a / b + (inexact && !negative ? 1 : 0);
      default: return std::nullopt;
    }
  }

  const Faults& faults_;
};

// The scalar variables that hold a literal.
struct Constants {
  std::map<Variable, Expr> values;
  bool comparesValues = true;

  void join(const Constants& other) {
    std::erase_if(values, [&](const auto& entry) {
      const auto found = other.values.find(entry.first);
      return found == other.values.end() || (comparesValues && found->second != entry.second);
    });
  }
  bool operator==(const Constants&) const = default;
};

class Propagator {
 public:
  explicit Propagator(const Faults& faults) : folder_(faults) {}

  Stmt operator()(const Stmt& statement, Constants& known) const {
    if (isControl(statement)) return overControl(statement, known);
    const bool assignsScalar = statement.info().rule == Rule::Assign && statement[0].is(Op::Ref) &&
                               statement[0].type().isScalar();
    if (assignsScalar) {
      const Expr value = folded(statement[1], known);
      const Op combiner = statement.attributes().combiner;
      record(
          statement[0].variable(),
          statement.is(Op::Assign) ? value : folded(Expr(combiner, {statement[0], value}), known),
          known);
      return rebuilt(statement, {statement[0], value});
    }
    Stmt result = folded(statement, known);
    if (result.info().rule == Rule::Bind) record(result.variable(), result[0], known);
    return result;
  }

 private:
  [[nodiscard]] Node folded(const Node& root, const Constants& known) const {
    return rewriteKeepingLevels(root, [&](const Node& node) {
      const auto found = node.is(Op::Ref) ? known.values.find(node.variable()) : known.values.end();
      return found == known.values.end() ? folder_.fold(node) : found->second;
    });
  }

  static void record(const Variable& variable, const Expr& value, Constants& known) {
    if (variable.type().isScalar() && value.is(Op::Literal))
      known.values.insert_or_assign(variable, value);
    else
      known.values.erase(variable);
  }

  Stmt overControl(const Stmt& control, Constants& known) const {
    // The condition of a `while` is evaluated again, when the variables may differ.
    const Constants none;
    std::vector<Node> operands = control.operands();
    for (Node& operand : operands)
      if (!operand.isStatement()) operand = folded(operand, control.is(Op::While) ? none : known);
    if (control.is(Op::For) && operands[2].integer() == 0) return {};
    const Stmt result = rebuilt(control, std::move(operands));
    if (constantTrips(result) == 0 || (result.is(Op::While) && result[0].integer() == 0)) return {};
    if (result.is(Op::If) && result[0].integer())
      return walkForward(result[result[0].integer() == 1 ? 1 : 2], known, *this);
    return result.identity() == control.identity() ? control : walkForward(result, known, *this);
  }

  Folder folder_;
};

Kernel foldConstants(const Kernel& kernel, const Faults& faults) {
  Constants known{.comparesValues = !faults.has(kJoinKeepsFirstConstant)};
  return kernel.withBody(walkForward(kernel.body, known, Propagator(faults)));
}

}  // namespace

const Pass kFoldConstants{"fold-constants", foldConstants, nullptr, kFaults};

}  // namespace tilefuzz::compiler
