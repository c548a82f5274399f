// Writes out what one thread does, now that all decisions are made.
//
//   o = a + 1;   =>   let loaded = at(a, position, 2); at(o, position, 2) = pack(loaded[0] + 1, …);
//
// A tile becomes one scalar for each of its registers, and a place becomes a buffer and a cell
// number. Of the threads that hold copies of an element, only the first writes it.
#include <cassert>
#include <unordered_map>
#include <utility>

#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/thread_accesses.h"
#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

class TileLowering {
 public:
  explicit TileLowering(const Kernel& kernel) : places_(kernel), thread_(kernel.threads) {}

  Stmt run(const Stmt& body) {
    const Stmt lowered = scalarCode(body);
    return block({thread_.takeDeclarations(), lowered});
  }

 private:
  Node scalarCode(const Node& root) {
    return rewrite(root, nullptr, [&](const Node& node) -> std::optional<Node> {
      if (node.is(Op::View)) return Stmt();
      if (node.is(Op::WaitCopies)) return node.withOperands({});
      if (node.isStatement() && node.holdsTile()) return tileStatement(node);
      if (!node.type().isPlace()) return std::nullopt;
      const Cells cells = places_.cellsOf(node);
      Expr cell = i32(0);
      for (const Cells::Axis& axis : cells.axes) cell = plus(cell, times(axis.offset, axis.stride));
      return Expr(Op::At, {ref(cells.buffer), scalarCode(cell)});
    });
  }

  Stmt tileStatement(const Stmt& statement) {
    if (statement[0].type().isPlace()) {
      statement.is(Op::AsyncCopy) ? accesses_.copy(statement) : accesses_.store(statement);
      return onlyIf(thread_.isOwner(statement.attributes().layout), out_.take());
    }
    const Fragment value = lower(statement.operands().back());
    if (statement.is(Op::Assign))
      assignTile(tiles_.at(statement[0].variable()), value);
    else if (statement.declares() && statement.variable().type().isScalar())
      out_.add(statement.withOperand(0, value.values.front()));
    else if (statement.declares())
      declareTile(statement.variable(), value);
    return out_.take();
  }

  // Builds a fragment register by register, skipping those that hold only padding.
  template <class Compute>
  static Fragment build(const Type& type, Compute compute) {
    Fragment result(type);
    for (int64_t position = 0; position < result.registers.count(); ++position)
      if (!result.isDead(position))
        result.values[position] = compute(result.registers.coordinate(position));
    return result;
  }

  void declareTile(const Variable& variable, const Fragment& value) {
    const Type scalar = Type::value(variable.type().element);
    tiles_.emplace(variable, build(variable.type(), [&](const Shape& coordinate) {
                     return variable.role() == Role::Var
                                ? out_.declare(var(variable.name(), scalar, value.at(coordinate)))
                                : out_.bind(variable.name(), value.at(coordinate));
                   }));
  }

  void assignTile(const Fragment& target, Fragment value) {
    // The value may be the target's own registers in another order.
    for (Expr& each : value.values) each = out_.bind("copy", each);
    for (int64_t position = 0; position < target.registers.count(); ++position)
      if (!target.isDead(position))
        out_.add(assign(target.values[position], value.at(target.registers.coordinate(position))));
  }

  Fragment lower(const Expr& expr) {
    if (!expr.holdsTile())
      return build(expr.type(),
                   [&](const Shape&) { return out_.bind("scalar", scalarCode(expr)); });
    if (isElementwise(expr.op())) return elementwise(expr);
    if (isAtomic(expr.op())) return accesses_.atomic(expr);
    switch (expr.op()) {
      case Op::Ref: return tiles_.at(expr.variable());
      case Op::Load:
      case Op::MaskedLoad: return accesses_.load(expr);
      case Op::Arange:
        return build(expr.type(), [&](const Shape& coordinate) {
          return plus(thread_.offset(expr.type().layout, 0), i32(coordinate[0]));
        });
      case Op::Mma: return multiply(expr);
      default: return rearrange(expr, lower(expr[0]));
    }
  }

  Fragment elementwise(const Expr& expr) {
    std::vector<Fragment> inputs;
    for (const Expr& operand : expr.operands()) inputs.push_back(lower(operand));
    const bool divides =
        isInteger(expr.element()) && (expr.is(Op::Div) || expr.info().rule == Rule::Integer2);
    return build(expr.type(), [&](const Shape& coordinate) {
      std::vector<Node> operands;
      operands.reserve(inputs.size());
      for (const Fragment& input : inputs) operands.push_back(input.at(coordinate));
      // Padding may hold a zero, and LLVM takes a division by it to be unreachable.
      if (divides && !operands[1].is(Op::Literal))
        operands[1] = choose(thread_.isInside(expr.type().layout, expr.shape(), coordinate),
                             operands[1], literal(1, expr.element()));
      const Attributes attributes{.element = expr.attributes().element};
      return out_.bind("element", Expr(expr.op(), std::move(operands), attributes));
    });
  }

  // The ops that work on one tile's registers.
  Fragment rearrange(const Expr& expr, const Fragment& input) {
    switch (expr.op()) {
      case Op::Broadcast:
        return build(expr.type(), [&](const Shape& coordinate) { return input.at(coordinate); });
      case Op::Transpose:
        return build(expr.type(), [&](const Shape& coordinate) {
          Shape source(coordinate.size());
          for (size_t axis = 0; axis < source.size(); ++axis)
            source[expr.ints()[axis]] = coordinate[axis];
          return input.at(source);
        });
      case Op::FillPadding: return fillPadding(expr, input);
      case Op::Exchange: return exchange(expr, input);
      case Op::ReduceOwn: return reduceOwn(expr, input);
      default: {
        assert(expr.is(Op::Reshape) || expr.is(Op::Reinterpret));
        Fragment result(expr.type());
        assert(result.values.size() == input.values.size());
        result.values = input.values;
        return result;
      }
    }
  }

  Fragment fillPadding(const Expr& expr, Fragment tile) {
    const auto axis = static_cast<int>(expr.ints()[0]);
    for (int64_t position = 0; position < tile.registers.count(); ++position) {
      const Expr inside = thread_.isInside(expr.type().layout, expr.shape(),
                                           tile.registers.coordinate(position), axis);
      tile.values[position] = out_.bind("filled", choose(inside, tile.values[position], expr[1]));
    }
    return tile;
  }

  Fragment exchange(const Expr& expr, const Fragment& input) {
    const CoordinateBit bit{static_cast<int>(expr.ints()[0]), static_cast<int>(expr.ints()[1])};
    const std::optional<int> lane = threadBitOf(expr.type().layout, bit);
    return build(expr.type(), [&](Shape coordinate) {
      if (lane)
        return out_.bind("other",
                         Expr(Op::ShuffleXor, {input.at(coordinate)}, {.ints = {1 << *lane}}));
      coordinate[bit.axis] ^= int64_t{1} << bit.bit;
      return input.at(coordinate);
    });
  }

  Fragment reduceOwn(const Expr& expr, const Fragment& input) {
    const int64_t axis = expr.ints()[0];
    Fragment result(expr.type());
    for (int64_t position = 0; position < input.registers.count(); ++position) {
      Shape coordinate = input.registers.coordinate(position);
      const bool first = std::exchange(coordinate[axis], 0) == 0;
      Expr& total = result.values[result.registers.position(coordinate)];
      const Expr& term = input.values[position];
      total = first ? term : out_.bind("total", Expr(expr.attributes().combiner, {total, term}));
    }
    return result;
  }

  // One `mma.sync` for each 16 by 8 block of the product and each 32 bytes of the inner extent.
  Fragment multiply(const Expr& expr) {
    Fragment total = lower(expr[0]);
    const Fragment a = lower(expr[1]);
    const Fragment b = lower(expr[2]);
    const int64_t perWord = 4 / byteSize(expr[1].element());
    for (int64_t k = 0; k < a.shape[1]; k += 8 * perWord) {
      for (int64_t position = 0; position < total.registers.count(); ++position) {
        const Shape corner = total.registers.coordinate(position);
        const auto [m, n] = std::pair(corner[0], corner[1]);
        if (m % 16 != 0 || n % 8 != 0 || total.isDead(position)) continue;
        std::vector<Node> left;
        std::vector<Node> right;
        for (const int64_t half : {k, k + 4 * perWord}) {
          for (const int64_t row : {m, m + 8})
            for (int64_t i = 0; i < perWord; ++i) left.push_back(a.at({row, half + i}));
          for (int64_t i = 0; i < perWord; ++i) right.push_back(b.at({half + i, n}));
        }
        const std::vector<Shape> cells = {{m, n}, {m, n + 1}, {m + 8, n}, {m + 8, n + 1}};
        std::vector<Node> before;
        before.reserve(cells.size());
        for (const Shape& cell : cells) before.push_back(total.at(cell));
        const Expr after = out_.bind(
            "product",
            Expr(Op::Mma, {Expr(Op::Pack, before), Expr(Op::Pack, left), Expr(Op::Pack, right)}));
        for (int i = 0; i < 4; ++i)
          total.values[total.registers.position(cells[i])] = index(after, {i32(i)});
      }
    }
    return total;
  }

  Places places_;
  ThreadCoordinates thread_;
  Sequence out_;
  ThreadAccesses accesses_{places_, thread_, out_,
                           [this](const Expr& expr) { return lower(expr); }};
  std::unordered_map<Variable, Fragment> tiles_;
};

Kernel lowerTiles(const Kernel& kernel) {
  return kernel.withBody(TileLowering(kernel).run(kernel.body));
}

}  // namespace

const Pass kLowerTiles = {.name = "lower-tiles", .twin = lowerTiles};

}  // namespace tilefuzz::compiler
