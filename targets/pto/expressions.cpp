#include "targets/pto/expressions.h"

#include <numeric>

#include "ir/build.h"
#include "targets/pto/products.h"
#include "targets/pto/scalars.h"

namespace tilefuzz::targets::pto {
namespace {

using ir::Expr;
using ir::Op;

constexpr int64_t kMostMultiple = kAlignmentBytes;

bool isGlobalLoad(const Expr& expr) { return expr.is(Op::Load) && expr[0].type().isGlobal(); }

}  // namespace

std::pair<int64_t, int64_t> extentsOf(const ir::Shape& shape) {
  if (shape.size() > 2) throw Unprintable{"a tile or shared buffer of more than two axes"};
  return {shape.size() == 2 ? shape.front() : 1, shape.empty() ? 1 : shape.back()};
}

Place placeOf(const Window& window, const ir::Shape& shape) {
  if (shape.size() == 2) return {window, {0, 1}};
  return {window, {window.rows > 1 ? 0 : 1}};
}

int64_t Evaluator::multipleOf(const Expr& expr) const {
  if (const std::optional<Integer> value = expr.integer())
    return std::gcd(static_cast<int64_t>(*value), kMostMultiple);
  switch (expr.op()) {
    case Op::Mul: return std::gcd(multipleOf(expr[0]) * multipleOf(expr[1]), kMostMultiple);
    case Op::Add:
    case Op::Sub:
    case Op::Rem: return std::gcd(multipleOf(expr[0]), multipleOf(expr[1]));
    case Op::Ref: {
      const auto known = bindings_.multiples.find(expr.variable());
      return known == bindings_.multiples.end() ? 1 : known->second;
    }
    default: return 1;
  }
}

Index Evaluator::index(const Expr& expr) {
  if (const std::optional<Integer> value = expr.integer())
    return constant(static_cast<int64_t>(*value));
  return toIndex(w_, scalar(expr), multipleOf(expr));
}

// The hardware numbers blocks along one axis.
Scalar Evaluator::id(Op op) {
  const auto asI32 = [&](std::string_view what) {
    return cast(w_, {w_.define("pto.get_{}", what), ElementType::I64}, ElementType::I32);
  };
  if (op == Op::Subblock) return asI32("subblock_idx");
  const launch::Dim3& grid = kernel_.grid;
  const int64_t inner = op == Op::BlockX ? 1 : op == Op::BlockY ? grid.x : grid.x * grid.y;
  const int64_t extent = op == Op::BlockX ? grid.x : op == Op::BlockY ? grid.y : grid.z;
  Scalar value = asI32("block_idx");
  if (inner > 1) value = apply(w_, Op::Div, {value, scalar(ir::i32(inner))}, value.element);
  if (inner * extent == grid.count()) return value;
  return apply(w_, Op::Rem, {value, scalar(ir::i32(extent))}, value.element);
}

Scalar Evaluator::lazily(const Expr& expr) {
  const Scalar condition = scalar(expr[0]);
  const Scalar result{w_.fresh(), expr.element()};
  const std::string_view type = scalarType(result.element);
  const auto arm = [&](const Expr& value) {
    return [&, value] { w_.line("scf.yield {} : {}", scalar(value).name, type); };
  };
  w_.region(fmt::format("{} = scf.if {} -> ({})", result.name, condition.name, type),
            arm(expr.is(Op::LogicalOr) ? ir::boolean(true) : expr[1]));
  w_.otherwise(arm(expr.is(Op::LogicalAnd) ? ir::boolean(false) : expr.operands().back()));
  return result;
}

Scalar Evaluator::scalar(const Expr& expr) {
  if (expr.is(Op::Literal)) return literal(w_, expr.attributes().number, expr.element());
  if (expr.is(Op::Ref)) return bindings_.scalars.at(expr.variable());
  if (expr.info().rule == ir::Rule::Id) return id(expr.op());
  if (ir::isLazy(expr.op())) return lazily(expr);
  if (isGlobalLoad(expr)) return loadCell(w_, std::get<Partition>(place(expr[0]).storage));
  if (!ir::isElementwise(expr.op()) || expr.is(Op::Sqrt)) return getCell(w_, tile(expr), {}, {});
  std::vector<Scalar> operands;
  for (const Expr& operand : expr.operands()) operands.push_back(scalar(operand));
  return apply(w_, expr.op(), operands, expr.element());
}

Place Evaluator::place(const Expr& expr) {
  if (expr.is(Op::Ref)) return bindings_.places.at(expr.variable());
  if (!expr.is(Op::Index)) return placeOf(matrix(expr), expr.shape());
  Place result = place(expr[0]);
  const std::vector<int> axes = std::exchange(result.axes, {});
  auto axis = axes.begin();
  for (size_t at = 1; at < expr.size(); ++at) {
    const Expr& part = expr[at];
    const int along = part.is(Op::NewAxis) ? Place::kNewAxis : *axis++;
    if (!part.type().isScalar()) result.axes.push_back(along);
    if (along == Place::kNewAxis || part.is(Op::All)) continue;
    const bool slices = part.is(Op::Slice);
    const Index offset = index(slices ? part[0] : part);
    std::visit(
        [&](auto& storage) {
          storage = narrow(w_, storage, along, offset, slices ? part.ints()[0] : 1);
        },
        result.storage);
  }
  return result;
}

Window Evaluator::matrix(const Expr& expr) {
  const auto [rows, columns] = extentsOf(expr.shape());
  return reshape(w_, tile(expr), rows, columns);
}

Window Evaluator::tile(const Expr& expr) {
  switch (expr.op()) {
    case Op::Ref:
    case Op::Index: return std::get<Window>(place(expr).storage);
    case Op::Reshape: return tile(expr[0]);
    case Op::Sum:
    case Op::ReduceMin:
    case Op::ReduceMax: return reduced(expr);
    case Op::Transpose: {
      const auto [rows, columns] = extentsOf(expr.shape());
      const bool keepsOrder = rows == 1 || columns == 1 || expr.ints()[0] == 0;
      return keepsOrder ? tile(expr[0]) : transpose(w_, matrix(expr[0]));
    }
    case Op::Load: {
      const Place from = place(expr[0]);
      const auto* partition = std::get_if<Partition>(&from.storage);
      if (partition == nullptr) return std::get<Window>(from.storage);
      const Tile result = w_.allocate(expr.element(), partition->rows(), partition->columns());
      load(w_, result, *partition);
      return result;
    }
    default: return computed(expr);
  }
}

Window Evaluator::computed(const Expr& expr) {
  const auto [rows, columns] = extentsOf(expr.shape());
  const Tile result = w_.allocate(expr.element(), rows, columns);
  if (!tryToCompute(result, expr)) throw Unprintable{fmt::format("'{}'", expr.info().spelling)};
  return result;
}

Window Evaluator::reduced(const Expr& expr) {
  const bool ofMatrix = expr[0].type().rank() == 2;
  return reduce(w_, expr.op(), matrix(expr[0]), ofMatrix ? static_cast<int>(expr.ints()[0]) : 1);
}

Partition Evaluator::inGlobalMemory(const Expr& matrix) {
  const auto [rows, columns] = extentsOf(matrix.shape());
  if (isGlobalLoad(matrix)) {
    const Partition direct = std::get<Partition>(place(matrix[0]).storage);
    if (direct.columns() == columns && direct.sizes[direct.sizes.size() - 2] == rows) return direct;
  }
  const Partition scratch = signature_.addScratch(w_, matrix.element(), rows, columns);
  evaluateInto(scratch, matrix.shape(), matrix);
  return scratch;
}

bool Evaluator::tryToCompute(const Window& to, const Expr& value) {
  const bool branches =
      (value.is(Op::Ternary) || value.is(Op::Select)) && value[0].type().isScalar();
  if (branches) {
    w_.region("scf.if " + scalar(value[0]).name,
              [&] { evaluateInto(to, value.shape(), value[1]); });
    w_.otherwise([&] { evaluateInto(to, value.shape(), value[2]); });
    return true;
  }
  if (ir::isElementwise(value.op())) {
    std::vector<Operand> operands;
    for (const Expr& operand : value.operands())
      operands.push_back(operand.type().isTile() ? Operand(matrix(operand)) : scalar(operand));
    elementwise(w_, value.op(), operands, to);
    return true;
  }
  if (value.is(Op::Arange) && w_.style().rangesByCell) {
    setCells(w_, to, [&](const Index&, const Index& j) { return fromIndex(w_, j, to.element()); });
    return true;
  }
  Window view = to;
  if ((!value.is(Op::Arange) && !value.is(Op::Dot) && !isGlobalLoad(value)) || !tryToView(w_, view))
    return false;
  if (value.is(Op::Arange)) {
    // The instruction takes no tile of one cell.
    if (to.columns == 1)
      fill(w_, view, scalar(ir::i32(0)));
    else
      w_.instruction("tci", {}, view.nearest, scalar(ir::i32(0)));
    return true;
  }
  const Partition from =
      value.is(Op::Dot) ? inGlobalMemory(value) : std::get<Partition>(place(value[0]).storage);
  if (from.rows() != to.rows) return false;
  load(w_, view.nearest, from);
  return true;
}

void Evaluator::evaluateInto(const Window& to, const ir::Shape& shape, const Expr& value) {
  if (!value.type().isTile()) return fill(w_, to, scalar(value));
  const auto [rows, columns] = extentsOf(shape);
  const bool isWhole = ir::cellCount(value.shape()) == rows * columns;
  if (extentsOf(value.shape()) == std::pair(to.rows, to.columns) && tryToCompute(to, value)) return;
  const Window cells = isWhole ? tile(value) : broadcast(w_, matrix(value), rows, columns);
  copy(w_, to, reshape(w_, cells, to.rows, to.columns));
}

void Evaluator::evaluateInto(const Partition& to, const ir::Shape& shape, const Expr& value) {
  const bool isWhole =
      value.type().isTile() && ir::cellCount(value.shape()) == ir::cellCount(shape);
  if (isWhole && value.is(Op::Dot) && to.columns() == value.shape()[1]) {
    const Partition left = inGlobalMemory(value[0]);
    return multiply(w_, to, left, inGlobalMemory(value[1]));
  }
  if (isWhole) return store(w_, to, tileOf(w_, reshape(w_, tile(value), to.rows(), to.columns())));
  const Tile cells = w_.allocate(to.element, to.rows(), to.columns());
  evaluateInto(cells, shape, value);
  store(w_, to, cells);
}

}  // namespace tilefuzz::targets::pto
