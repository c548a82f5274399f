// Guards each scalar access of global memory with a test of its index, as TileLang does, and masks
// each access of a padded buffer. That gives padding its meaning, and no later pass knows of it.
//
//   o[i] = a[j];   =>   if (i >= 0) & (i < 8) { o[i] = (j >= 0) & (j < 8) ? a[j] : 0; }
//
// A defined program leaves only the bounds of padded buffers, so the other guards always hold. The
// test repeats an index that is pure, and any other is bound first. Shared memory gets no guards.
#include <array>

#include "compiler/analysis/coordinates.h"
#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kGuardUpperBoundOnly{"guard-upper-bound-only",
                                     "a guard tests the end of an axis, but not its start",
                                     "padded buffer, negative index"};
constexpr Fault kMaskForgetsScalarIndex{
    "mask-forgets-scalar-index", "the mask of a tile access leaves out axes that a scalar indexes",
    "padded buffer, tile access, scalar index out of bounds"};
constexpr std::array kFaults{kGuardUpperBoundOnly, kMaskForgetsScalarIndex};

Expr both(const Expr& a, const Expr& b) { return a.integer() == 1 ? b : Expr(Op::And, {a, b}); }

// The access with a mask, such that it reads `padding` where it is not `inside`.
Node masked(const Node& access, const Expr& inside, const Expr& padding, Splitter& splitter) {
  const Expr& place = access[0];
  Expr load(Op::MaskedLoad, {place, inside, padding});
  switch (access.op()) {
    case Op::Load: return load;
    case Op::MaskedLoad: {
      const Expr mask = splitter.pin(access[1]);
      return access.withOperands(
          {place, both(mask, inside), Expr(Op::Select, {mask, padding, access[2]})});
    }
    case Op::Assign: return {Op::MaskedStore, {place, access[1], inside}};
    case Op::Update:
      return {Op::MaskedStore,
              {place, Expr(access.attributes().combiner, {load, access[1]}), inside}};
    case Op::MaskedStore: return access.withOperand(2, both(access[2], inside));
    default: return access;  // An atomic outside the bounds is undefined.
  }
}

// Offers the accesses of buffer parameters to a method, and then forgets the padding.
class Guarder {
 public:
  explicit Guarder(const Kernel& kernel) : kernel_(kernel), footprints_(kernel) {}
  virtual ~Guarder() = default;

  Kernel run() {
    Kernel result =
        kernel_.withBody(Splitter::run(kernel_.body, [&](const Node& node, Splitter& splitter) {
          return expand(node, splitter);
        }));
    for (Parameter& parameter : result.parameters) parameter.padding.reset();
    return result;
  }

 protected:
  [[nodiscard]] virtual bool needsGuard(const Node& access, const Parameter& buffer) const = 0;
  // The parts of the place are pure, and `at` holds its coordinates in the buffer.
  virtual Node guard(const Node& access, const Parameter& buffer, const std::vector<Expr>& at,
                     Splitter& splitter) const = 0;

 private:
  std::optional<Node> expand(const Node& node, Splitter& splitter) {
    if (node.is(Op::View) && node[0].type().isGlobal())
      return coordinates_.declare(splitter.splitOperands(node), splitter);
    if (node.is(Op::Eval)) {
      Stmt guarded = splitter.splitOperands(node);
      if (!guarded[0].is(Op::Ternary)) return guarded;
      return ifElse(guarded[0][0], node.withOperand(0, guarded[0][1]));
    }
    if (!isAccess(node) || !node[0].type().isGlobal()) return std::nullopt;
    const Parameter& buffer = *kernel_.findParameter(footprints_.rootOf(node[0]));
    if (!needsGuard(node, buffer)) return std::nullopt;
    const Node access = splitter.splitOperands(node);
    const Expr place = splitter.pin(access[0]);
    return guard(access.withOperand(0, place), buffer, coordinates_.of(place), splitter);
  }

  const Kernel& kernel_;
  Footprints footprints_;
  Coordinates coordinates_;
};

class FullGuarder final : public Guarder {
 public:
  FullGuarder(const Kernel& kernel, const Faults& faults) : Guarder(kernel), faults_(faults) {}

 private:
  static bool isPlainScalar(const Node& access) {
    return !access.holdsTile() && !access.is(Op::MaskedLoad) && !access.is(Op::MaskedStore);
  }

  static bool isPlainlyInside(const Expr& coordinate, const Expr& extent) {
    const Integer end = extent.integer().value_or(0);
    const std::optional<Integer> constant = coordinate.integer();
    return constant ? *constant >= 0 && *constant < end
                    : coordinate.is(Op::Arange) && coordinate.shape()[0] <= end;
  }

  [[nodiscard]] bool needsGuard(const Node& access, const Parameter& buffer) const override {
    return buffer.padding || isPlainScalar(access);
  }

  Node guard(const Node& access, const Parameter& buffer, const std::vector<Expr>& at,
             Splitter& splitter) const override {
    Expr inside = boolean(true);
    for (int axis = 0; axis < std::ssize(at); ++axis) {
      if (isPlainlyInside(at[axis], buffer.extent(axis))) continue;
      if (faults_.has(kMaskForgetsScalarIndex) && access.holdsTile() && !at[axis].holdsTile())
        continue;
      const Expr position = cast(at[axis], indexTypeOf(at[axis]));
      if (!faults_.has(kGuardUpperBoundOnly))
        inside = both(inside, Expr(Op::Ge, {position, zeroOf(position.type())}));
      inside =
          both(inside, Expr(Op::Lt, {position, cast(buffer.extent(axis), position.element())}));
    }
    if (inside.integer() == 1) return access;
    const Expr outside = buffer.padding.value_or(zeroOf(access[0].type()));
    // A store that is dropped must still run the atomics in its value.
    if (!isPlainScalar(access) || (buffer.padding && access.size() > 1 && writesMemory(access[1])))
      return masked(access, inside, outside, splitter);
    return access.isStatement() ? ifElse(inside, access)
                                : Expr(Op::Ternary, {inside, access, outside});
  }

  const Faults& faults_;
};

// Masks padded buffers alone, with one unsigned 64-bit comparison for each axis.
class PaddingGuarder final : public Guarder {
 public:
  using Guarder::Guarder;

 private:
  [[nodiscard]] bool needsGuard(const Node& /*access*/, const Parameter& buffer) const override {
    return buffer.padding.has_value();
  }

  Node guard(const Node& access, const Parameter& buffer, const std::vector<Expr>& at,
             Splitter& splitter) const override {
    Expr inside = boolean(true);
    for (int axis = 0; axis < std::ssize(at); ++axis)
      inside = both(inside, Expr(Op::Lt, {cast(at[axis], ElementType::U64),
                                          cast(buffer.extent(axis), ElementType::U64)}));
    return masked(access, inside, *buffer.padding, splitter);
  }
};

Kernel guardBounds(const Kernel& kernel, const Faults& faults) {
  return FullGuarder(kernel, faults).run();
}

Kernel maskPadding(const Kernel& kernel) { return PaddingGuarder(kernel).run(); }

}  // namespace

const Pass kGuardBounds{"guard-bounds", guardBounds, maskPadding, kFaults};

}  // namespace tilefuzz::compiler
