#include "targets/tilelang/products.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/build.h"
#include "targets/tilelang/tiles.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;
using enum ElementType;

constexpr int kWarp = 32;
// Of one `mma`, and of one `wgmma`, which four warps issue together.
constexpr int64_t kMmaRows = 16;
constexpr int64_t kMmaColumns = 8;
constexpr int64_t kMmaDepthBytes = 32;
constexpr int64_t kWgmmaRows = 64;

// The type in which tensor cores take the operands.
std::optional<ElementType> operandType(const Writer& w, ElementType element) {
  if (isFloat8(element)) return w.settings.chip() >= 89 ? element : F16;
  const bool fits = element == F16 || element == BF16 || element == F32 || element == I8;
  return fits ? std::optional(element) : std::nullopt;
}

int64_t roundUp(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// The least result that holds the product and gives each warp whole instructions.
Shape resultShape(const Writer& w, const Shape& product) {
  const int warps = w.kernel.threads / kWarp;
  const int64_t usual = w.settings.chip() >= 90 ? kWgmmaRows : 1;
  const int64_t rows =
      roundUp(product[0], warps % 4 == 0 ? w.settings.number("block_m").value_or(usual) : 1);
  std::optional<Shape> best;
  for (int down = 1; down <= warps; ++down) {
    if (warps % down != 0) continue;
    const Shape shape = {roundUp(rows, kMmaRows * down),
                         roundUp(product[1], kMmaColumns * (warps / down))};
    if (!best || cellCount(shape) < cellCount(*best)) best = shape;
  }
  return *best;
}

struct Operand {
  std::string text;
  bool transposed = false;
};

Operand writeOperand(Writer& w, const Expr& factor, Shape shape, ElementType element, Scope scope) {
  const bool transposed = factor.is(Op::Transpose) && factor.ints()[0] == 1;
  const Expr& tile = transposed ? factor[0] : factor;
  if (transposed) std::ranges::reverse(shape);
  if (tile.shape() == shape) {
    const std::optional<Region> region = regionOf(w, tile);
    const bool isReady = region && region->isWhole && region->shape() == shape &&
                         tile.element() == element &&
                         (region->scope == Scope::Shared || region->scope == scope);
    return {w.names.of(isReady ? region->buffer : stored(w, cast(tile, element), scope).variable()),
            transposed};
  }
  const Expr padded = w.temporary("padded", element, shape, scope);
  writeParallel(w, shape, [&](const Coordinates& at) {
    Expr value = cast(elementOf(tile, at), element);
    for (size_t axis = 0; axis < 2; ++axis)
      if (tile.shape()[axis] < shape[axis])
        value = Expr(Op::Ternary, {Expr(Op::Lt, {at[axis], i32(tile.shape()[axis])}), value,
                                   literal(0, element)});
    return assign(elementOf(padded, at), value);
  });
  return {w.names.of(padded.variable()), transposed};
}

void writeGemm(Writer& w, const Expr& target, const Collective& product, ElementType element) {
  const Expr& dot = product.value;
  const Shape shape = resultShape(w, dot.shape());
  const int64_t depth = roundUp(dot[0].shape()[1], kMmaDepthBytes / byteSize(element));
  const Scope first = w.settings.is("gemm_a", "fragment") ? Scope::Fragment : Scope::Shared;
  const Operand a = writeOperand(w, dot[0], {shape[0], depth}, element, first);
  const Operand b = writeOperand(w, dot[1], {depth, shape[1]}, element, Scope::Shared);

  const bool isDirect = shape == dot.shape() && w.scopeOf(target.variable()) == Scope::Fragment;
  const Expr sum = isDirect ? target : w.temporary("acc", dot.element(), shape, Scope::Fragment);
  std::string flags;
  if (a.transposed) flags += ", transpose_A=True";
  if (b.transposed) flags += ", transpose_B=True";
  if (const std::optional<std::string> policy = w.settings.value("policy"))
    flags += ", policy=T.GemmWarpPolicy." + *policy;
  if (!isDirect || !product.accumulates) {
    if (w.settings.is("gemm_clear", "accum"))
      flags += ", clear_accum=True";
    else
      writeTileAssignment(w, sum, literal(0, dot.element()));
  }
  w.operation(
      fmt::format("T.gemm({}, {}, {}{})", a.text, b.text, w.names.of(sum.variable()), flags));
  if (isDirect) return;

  const Expr result = shape == dot.shape()
                          ? sum
                          : index(stored(w, sum, Scope::Shared),
                                  {slice(i32(0), dot.shape()[0]), slice(i32(0), dot.shape()[1])});
  writeTileAssignment(w, target, product.accumulates ? Expr(Op::Add, {target, result}) : result);
}

void writeSerial(Writer& w, const Expr& target, const Collective& product) {
  const Expr& dot = product.value;
  writeParallel(w, dot.shape(), [&](const Coordinates& at) {
    const Expr cell = elementOf(target, at);
    const Stmt start = var("running", Type::value(dot.element()),
                           product.accumulates ? cell : literal(0, dot.element()));
    const Variable step = counter("step");
    const Expr term(Op::Mul, {cast(elementOf(dot[0], {at[0], ref(step)}), dot.element()),
                              cast(elementOf(dot[1], {ref(step), at[1]}), dot.element())});
    const Expr running = ref(start.variable());
    return block(
        {start,
         forLoop(step, i32(0), i32(dot[0].shape()[1]), i32(1), update(Op::Add, running, term)),
         assign(cell, running)});
  });
}

}  // namespace

void writeProduct(Writer& writer, const Expr& target, const Collective& product) {
  const std::optional<ElementType> element = operandType(writer, product.value[0].element());
  if (element && writer.settings.uses(feature::kGemm) && writer.kernel.threads % kWarp == 0)
    writeGemm(writer, target, product, *element);
  else
    writeSerial(writer, target, product);
}

}  // namespace tilefuzz::targets::tilelang
