#include "targets/pto/vectors.h"

#include <algorithm>
#include <utility>

#include "targets/pto/scalars.h"

namespace tilefuzz::targets::pto {
namespace {

using enum ElementType;
using ir::Op;

enum class Takes : uint8_t { None, Floats, Shorts, Numbers };

struct VectorOp {
  Op op;
  std::string_view name;
  Takes tiles;
  Takes withScalar = Takes::None;  // As its second operand. That form's name ends in "s".
  bool commutes = false;
};

constexpr VectorOp kVectorOps[] = {{Op::Add, "tadd", Takes::Numbers, Takes::Numbers, true},
                                   {Op::Sub, "tsub", Takes::Numbers, Takes::Numbers},
                                   {Op::Mul, "tmul", Takes::Numbers, Takes::Numbers, true},
                                   {Op::Div, "tdiv", Takes::Floats},
                                   {Op::Min, "tmin", Takes::Numbers, Takes::Floats, true},
                                   {Op::Max, "tmax", Takes::Numbers, Takes::Floats, true},
                                   {Op::And, "tand", Takes::Shorts},
                                   {Op::Or, "tor", Takes::Shorts},
                                   {Op::BitNot, "tnot", Takes::Shorts},
                                   {Op::Neg, "tneg", Takes::Numbers},
                                   {Op::Abs, "tabs", Takes::Floats},
                                   {Op::Sqrt, "tsqrt", Takes::Floats}};

bool covers(Takes takes, ElementType element) {
  switch (takes) {
    case Takes::None: return false;
    case Takes::Floats: return isFloat(element);
    case Takes::Shorts: return element == I16;
    case Takes::Numbers: return byteSize(element) > 1;
  }
  std::unreachable();
}

bool isScalar(const Operand& operand) { return std::holds_alternative<Scalar>(operand); }

Tile spread(Writer& w, const Operand& operand, const Window& like) {
  if (!isScalar(operand))
    return tileOf(w, broadcast(w, std::get<Window>(operand), like.rows, like.columns));
  const Tile tile = w.allocate(like.element(), like.rows, like.columns);
  fill(w, tile, std::get<Scalar>(operand));
  return tile;
}

// Has `write` fill the result, through a tile of its own if it is not aligned.
void writeTo(Writer& w, Window result, const std::function<void(const Tile&)>& write) {
  if (tryToView(w, result)) return write(result.nearest);
  const Tile aligned = w.allocate(result.element(), result.rows, result.columns);
  write(aligned);
  copy(w, result, aligned);
}

bool tryToConvert(Writer& w, const Window& from, const Window& result) {
  const ElementType a = from.element();
  const ElementType b = result.element();
  if (!covers(Takes::Numbers, a) || !covers(Takes::Numbers, b) || a == b ||
      !(isFloat(a) || (isFloat(b) && (a == I16 || b == F32))))
    return false;
  // The two tiles must be of one width, padding included.
  if (paddedWidth(a, result.columns) != paddedWidth(b, result.columns)) return false;
  const Tile source = spread(w, from, result);
  writeTo(w, result, [&](const Tile& to) {
    w.line("pto.tcvt ins({} {{rmode = #pto<round_mode {}>}} : {}) outs({} : {})", source.name,
           isFloat(b) ? "RINT" : "TRUNC", w.typeOf(source), to.name, w.typeOf(to));
  });
  return true;
}

bool tryOnVectorUnit(Writer& w, Op op, std::vector<Operand> operands, const Window& result) {
  if (op == Op::Cast) return tryToConvert(w, std::get<Window>(operands[0]), result);
  const VectorOp* row = std::ranges::find(kVectorOps, op, &VectorOp::op);
  if (row == std::end(kVectorOps) || !covers(row->tiles, result.element())) return false;
  if (row->commutes && isScalar(operands[0])) std::swap(operands[0], operands[1]);
  std::optional<Scalar> scalar;
  if (isScalar(operands.back()) && covers(row->withScalar, result.element())) {
    scalar = std::get<Scalar>(operands.back());
    operands.pop_back();
  }
  std::vector<Tile> inputs;
  inputs.reserve(operands.size());
  for (const Operand& operand : operands) inputs.push_back(spread(w, operand, result));
  writeTo(w, result, [&](const Tile& to) {
    w.instruction(fmt::format("{}{}", row->name, scalar ? "s" : ""), inputs, to, scalar);
  });
  return true;
}

}  // namespace

void elementwise(Writer& w, Op op, const std::vector<Operand>& operands, const Window& result) {
  if (tryOnVectorUnit(w, op, operands, result)) return;
  setCells(w, result, [&](const Index& row, const Index& column) {
    std::vector<Scalar> cells;
    cells.reserve(operands.size());
    for (const Operand& operand : operands)
      cells.push_back(isScalar(operand) ? std::get<Scalar>(operand)
                                        : getCell(w, std::get<Window>(operand), row, column));
    return apply(w, op, cells, result.element());
  });
}

Window reduce(Writer& w, Op op, const Window& window, int axis) {
  // Some releases reduce only floats along a row.
  if (axis == 1 && !isFloat(window.element())) return reduce(w, op, transpose(w, window), 0);
  const std::string_view kind = op == Op::Sum ? "sum" : op == Op::ReduceMin ? "min" : "max";
  const Tile from = tileOf(w, window);
  std::vector<Tile> inputs = {from};
  if (axis == 1) inputs.push_back(w.allocate(from.element, from.rows, from.columns));
  const Tile result =
      w.allocate(from.element, axis == 0 ? 1 : from.rows, axis == 0 ? from.columns : 1);
  w.instruction(fmt::format("t{}{}", axis == 0 ? "col" : "row", kind), inputs, result);
  return result;
}

}  // namespace tilefuzz::targets::pto
