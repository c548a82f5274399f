#include "targets/tilelang/tiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "targets/tilelang/collectives.h"
#include "targets/tilelang/expressions.h"
#include "targets/tilelang/prepare.h"
#include "targets/tilelang/statements.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;

// A fragment's elements live in the threads of the loop that made it. Another loop can reach them
// only by its own counters, in one way; any other access goes through a copy in shared memory.
class Stager {
 public:
  Stager(Writer& writer, const Shape& shape, const Coordinates& counters)
      : writer_(writer), shape_(shape), counters_(counters) {}

  Stmt stage(const Stmt& body) {
    visit(body, [&](const Node& node) {
      if (node.info().rule == Rule::Assign && isElement(node[0]))
        written_.emplace(baseOf(node[0]), node[0]);
    });
    return rewrite(body, [&](const Node& node) {
      if (!isElement(node) || isReachable(node)) return node;
      const auto [copy, isNew] = copies_.try_emplace(baseOf(node));
      if (isNew) copy->second = stored(writer_, node[0], Scope::Shared);
      return node.withOperand(0, copy->second);
    });
  }

 private:
  static bool isElement(const Node& node) { return node.is(Op::Index) && node.type().isValue(); }

  bool isReachable(const Expr& element) {
    const Variable& tile = baseOf(element);
    // A tile is a value, so its old elements are read even where the loop has replaced them.
    if (const auto [first, last] = written_.equal_range(tile); first != last)
      return std::any_of(first, last, [&](const auto& target) {
        return target.second.identity() == element.identity() ||
               (target.second == element && followsLoop(element));
      });
    if (writer_.scopeOf(tile) != Scope::Fragment) return true;
    return writer_.fitsFragment(shape_) && followsLoop(element) &&
           read_.try_emplace(tile, element).first->second == element;
  }

  [[nodiscard]] bool followsLoop(const Expr& element) const {
    std::vector<int64_t> axes;
    for (size_t i = 1; i < element.size(); ++i) {
      const int64_t extent = element[0].shape()[i - 1];
      if (extent == 1 && element[i].integer() == 0) continue;
      const auto axis = std::ranges::find(counters_, element[i]) - counters_.begin();
      if (axis == std::ssize(counters_) || shape_[axis] != extent ||
          std::ranges::count(axes, axis) != 0)
        return false;
      axes.push_back(axis);
    }
    return std::ranges::is_sorted(axes) || writer_.settings.is("transposes", "fragment");
  }

  Writer& writer_;
  const Shape& shape_;
  const Coordinates& counters_;
  std::multimap<Variable, Expr> written_;
  std::map<Variable, Expr> read_;
  std::map<Variable, Expr> copies_;
};

// Early releases refuse any loop that they cannot divide evenly among the threads.
bool needsEvenLoop(const Writer& w, const Shape& shape) {
  return !w.settings.since(11) && !w.fitsFragment(shape);
}

// Deals the elements to the threads in turn, which leaves TileLang no layout to infer.
Stmt byThreads(const Writer& w, const Shape& shape, const Coordinates& counters, const Stmt& body) {
  const int64_t cells = cellCount(shape);
  const Variable round = counter("round");
  const Stmt number =
      let("number", shifted(Expr(Op::Mul, {ref(round), i32(w.kernel.threads)}), leaf(Op::Thread)));
  const Coordinates at = unflatten(ref(number.variable()), shape);
  std::map<Variable, Node> values;
  for (size_t axis = 0; axis < shape.size(); ++axis) values[counters[axis].variable()] = at[axis];
  const Expr inside(Op::Lt, {ref(number.variable()), i32(cells)});
  return forLoop(round, i32(0), i32((cells + w.kernel.threads - 1) / w.kernel.threads), i32(1),
                 block({number, ifElse(inside, substitute(body, values))}));
}

bool writeFill(Writer& w, const Region& to, const Expr& value) {
  if (!w.settings.uses(feature::kFill) || w.settings.is("fills", "parallel") || value.holdsTile() ||
      w.paddingOf(to.buffer))
    return false;
  if (value.is(Op::Literal) && value == literal(0, value.element()))
    w.operation(fmt::format("T.clear({})", textOf(w, to)));
  else
    w.operation(fmt::format("T.fill({}, {})", textOf(w, to), expression(w, value)));
  return true;
}

// T.copy takes the size from the other side, and lays it along the last axes.
std::string sideOfCopy(Writer& w, Region own, const Region& other) {
  const Shape wanted = other.shape();
  const Shape shape = own.shape();
  if (w.settings.is("copies", "corner") && other.isWhole && !own.isWhole &&
      wanted.size() <= shape.size() && std::equal(wanted.rbegin(), wanted.rend(), shape.rbegin()))
    for (Region::Axis& axis : own.axes) axis.isSlice = false;
  // Two buffers that are only named must have one shape.
  if (other.isWhole && wanted != shape) own.isWhole = false;
  return textOf(w, own);
}

bool writeCopy(Writer& w, const Region& to, const Expr& value) {
  if (!w.settings.uses(feature::kCopy) || w.settings.is("copies", "parallel")) return false;
  const auto converts = [](ElementType each) {
    return each != ElementType::Bool && !isFloat8(each);
  };
  const bool casts =
      value.is(Op::Cast) && converts(value.element()) && converts(value[0].element());
  const std::optional<Region> from = regionOf(w, casts ? value[0] : value);
  if (!from || from->buffer == to.buffer || squeezed(from->shape()) != squeezed(to.shape()))
    return false;
  w.operation(fmt::format("T.copy({}, {}{})", sideOfCopy(w, *from, to), sideOfCopy(w, to, *from),
                          w.settings.is("copies", "no_tma") ? ", disable_tma=True" : ""));
  return true;
}

// Kernels often pass a result through shared memory on its way out, which on sm_90 makes it TMA's.
bool isStagedStore(const Writer& w, const Region& to, const Expr& value) {
  const std::optional<Region> from = regionOf(w, value);
  return w.settings.is("stores", "shared") && to.scope == Scope::Global && value.type().isTile() &&
         !(from && from->scope == Scope::Shared);
}

bool writeRegionAtomic(Writer& w, const Expr& atomic) {
  if (!w.settings.uses(feature::kCopy) || w.settings.is("copies", "parallel") ||
      !(atomic.is(Op::AtomicAdd) || atomic.is(Op::AtomicMin) || atomic.is(Op::AtomicMax)))
    return false;
  const std::optional<Region> to = regionOf(w, atomic[0]);
  const std::optional<Region> from = regionOf(w, atomic[1]);
  if (!to || !from || !from->isWhole || atomic[0].shape() != atomic[1].shape() ||
      (to->isWhole && to->shape() != from->shape()))
    return false;
  w.operation(
      fmt::format("T.{}({}, {})", atomic.info().spelling, textOf(w, *to), textOf(w, *from)));
  return true;
}

// Each operand of the statement is a tile that is broadcast to the first.
void writeElementwise(Writer& w, const Stmt& whole) {
  const Stmt statement = rewrite(whole, [&](const Node& node) {
    const bool isBroadcastInput = node.is(Op::Load) && node.type().isTile() &&
                                  node[0].type().access == launch::Access::In &&
                                  cellCount(node.shape()) < cellCount(whole[0].shape());
    return isBroadcastInput && w.settings.is("broadcasts", "fragment")
               ? stored(w, node, w.usualScope(node.shape()))
               : node;
  });
  writeParallel(w, statement[0].shape(), [&](const Coordinates& at) {
    std::vector<Expr> operands;
    for (const Expr& operand : statement.operands()) operands.push_back(elementOf(operand, at));
    return statement.withOperands(std::move(operands));
  });
}

void fixLayout(Writer& w, const Stmt& declaration) {
  const Variable& tile = declaration.variable();
  const Shape& shape = tile.type().shape;
  const bool byColumns = declaration.hint(HintKind::ColumnMajor).has_value();
  const int64_t width = declaration.hint(HintKind::Vector).value_or(1);
  const int64_t cells = cellCount(shape);
  if (declaration.attributes().hints.empty() ||
      !std::has_single_bit(static_cast<uint64_t>(cells)) ||
      cells % (width * w.kernel.threads) != 0 || !w.mayFixLayout())
    return;
  std::vector<std::string> terms;
  int64_t stride = 1;
  for (size_t step = 0; step < shape.size(); ++step) {
    const size_t axis = byColumns ? step : shape.size() - 1 - step;
    terms.push_back(fmt::format("{} * {}", kAxisNames[axis], stride));
    stride *= shape[axis];
  }
  w.annotate(fmt::format(
      "T.annotate_layout({{{}: T.Fragment({}, forward_thread_fn=lambda {}: ({}) // {} % {})}})",
      w.names.of(tile), tupleOf(shape), fmt::join(kAxisNames.substr(0, shape.size()), ", "),
      fmt::join(terms, " + "), width, w.kernel.threads));
}

// A `let` of a scalar that is reduced or taken from a tile.
void writeScalarOfTile(Writer& w, const Stmt& declaration) {
  Expr element;
  if (isCollective(declaration[0])) {
    // Every thread reads it, and a fragment reaches them all only if they share the work evenly.
    const int64_t cells = declaration[0][0].shape()[0];
    const bool isEven = cells % w.kernel.threads == 0 || w.kernel.threads % cells == 0;
    const Expr result =
        w.temporary(declaration.variable().name() + "_all", declaration[0].element(), {1},
                    isEven ? w.usualScope({1}) : Scope::Shared);
    writeCollective(w, result, {declaration[0]});
    element = elementOf(result, {i32(0)});
  } else {
    element = rewrite(elementOf(declaration[0], {}), [&](const Node& node) {
      const bool isPrivate = node.is(Op::Ref) && w.scopeOf(node.variable()) == Scope::Fragment;
      return isPrivate ? stored(w, node, Scope::Shared) : node;
    });
  }
  writeScalarStatement(w, declaration.withOperand(0, element));
  w.settle();
}

// Whether the latest axis may leave a padded buffer where TileLang's own guards do not look.
bool needsOurGuard(const Writer& writer, const Region& region) {
  if (!writer.paddingOf(region.buffer)) return false;
  const Region::Axis& axis = region.axes.back();
  const Expr extent =
      writer.kernel.findParameter(region.buffer)->extent(static_cast<int>(region.axes.size()) - 1);
  return !writer.signs.isNeverNegative(axis.start) ||
         (axis.size == 1 && mayPassUnguarded(writer, axis.start, extent));
}

}  // namespace

Shape Region::shape() const {
  Shape sizes;
  for (const Axis& axis : axes) sizes.push_back(axis.size);
  return sizes;
}

std::optional<Region> regionOf(const Writer& writer, const Expr& tile) {
  if (tile.is(Op::Load)) return regionOf(writer, tile[0]);
  if (tile.is(Op::Reshape) && squeezed(tile.shape()) == squeezed(tile[0].shape()))
    return regionOf(writer, tile[0]);
  const Expr& base = tile.is(Op::Index) ? tile[0] : tile;
  if (!base.is(Op::Ref) || base.type().rank() == 0) return std::nullopt;

  Region region{.buffer = base.variable(), .scope = writer.scopeOf(base.variable())};
  std::vector<Node> parts(base.shape().size(), leaf(Op::All));
  if (tile.is(Op::Index)) parts.assign(tile.operands().begin() + 1, tile.operands().end());
  for (const Node& part : parts) {
    if (part.is(Op::NewAxis)) continue;
    if (part.holdsTile()) return std::nullopt;
    if (part.is(Op::All))
      region.axes.push_back({i32(0), base.shape()[region.axes.size()], true});
    else if (part.is(Op::Slice))
      region.axes.push_back({shifted(i32(0), part[0]), part.ints()[0], true});
    else
      region.axes.push_back({shifted(i32(0), part)});
    if (needsOurGuard(writer, region)) return std::nullopt;
  }
  region.isWhole = region.shape() == base.shape() && !writer.hasPaddedRows(region.buffer) &&
                   std::ranges::all_of(region.axes, [](const Region::Axis& axis) {
                     return axis.start.integer() == 0;
                   });
  return region.isWhole || region.scope != Scope::Fragment ? std::optional(region) : std::nullopt;
}

std::string textOf(Writer& writer, const Region& region) {
  if (region.isWhole) return writer.names.of(region.buffer);
  std::vector<std::string> parts;
  for (const auto& [start, size, isSlice] : region.axes) {
    parts.push_back(expression(writer, start));
    if (isSlice) parts.back() += ":" + expression(writer, shifted(start, i32(size)));
  }
  return fmt::format("{}[{}]", writer.names.of(region.buffer), fmt::join(parts, ", "));
}

void writeParallel(Writer& writer, const Shape& shape,
                   const std::function<Stmt(const Coordinates&)>& body) {
  const Shape extents = shape.empty() ? Shape{1} : shape;
  if (needsEvenLoop(writer, extents)) {
    const int64_t cells = cellCount(extents);
    const int threads = writer.kernel.threads;
    const auto guarded = [&](const Coordinates& at) {
      return ifElse(Expr(Op::Lt, {at[0], i32(cells)}), body(unflatten(at[0], extents)));
    };
    return writeParallel(writer, {(cells + threads - 1) / threads * threads}, guarded);
  }
  Coordinates counters;
  for (const int64_t extent : extents) {
    const Variable axis = counter(std::string(1, kAxisNames[counters.size()]));
    writer.signs.declareAxis(axis, extent);
    counters.push_back(ref(axis));
  }
  const Stmt element = Stager(writer, extents, counters).stage(body(counters));
  const auto isFragment = [&](const Node& node) {
    return node.is(Op::Ref) && writer.scopeOf(node.variable()) == Scope::Fragment;
  };
  if (writer.settings.uses(feature::kParallel) || contains(element, isFragment)) {
    std::vector<std::string> names;
    for (const Expr& each : counters) names.push_back(each.variable().name());
    writer.code.block(
        fmt::format("for {} in T.Parallel({})", fmt::join(names, ", "), fmt::join(extents, ", ")),
        [&] { writeScalarStatement(writer, element); });
  } else {
    writeScalarStatement(writer, byThreads(writer, extents, counters, element));
  }
  writer.settle();
}

void writeTileAssignment(Writer& writer, const Expr& target, const Expr& value) {
  const std::optional<Region> to = regionOf(writer, target);
  if (to && !squeezed(target.shape()).empty() && !needsEvenLoop(writer, target.shape())) {
    if (writeFill(writer, *to, value)) return;
    if (isStagedStore(writer, *to, value))
      return writeTileAssignment(writer, target, stored(writer, value, Scope::Shared));
    if (cellCount(value.shape()) == cellCount(target.shape()) && writeCopy(writer, *to, value))
      return;
  }
  writeElementwise(writer, assign(target, value));
}

Expr stored(Writer& writer, const Expr& value, Scope scope) {
  const Expr& source = value.is(Op::Load) ? value[0] : value;
  const Expr& named = source.is(Op::Index) ? source[0] : source;
  const std::string stem = named.is(Op::Ref) ? named.variable().name() : "tile";
  Expr copy = writer.temporary(stem + (scope == Scope::Shared ? "_shared" : "_local"),
                               value.element(), value.shape(), scope);
  writeTileAssignment(writer, copy, value);
  return copy;
}

void declareShared(Writer& writer, const Stmt& declaration) {
  const Variable& buffer = declaration.variable();
  const Shape& shape = buffer.type().shape;
  const int64_t padding = declaration.hint(HintKind::Pad).value_or(0);
  writer.allocate(buffer, Scope::Shared, padding);
  // TileLang's swizzles permute 16-byte pieces among eight rows.
  if (declaration.hint(HintKind::Swizzle) && padding == 0 && shape.size() == 2 &&
      shape[0] % 8 == 0 && shape[1] * byteSize(buffer.type().element) % 32 == 0)
    writer.annotate(
        fmt::format("T.annotate_layout({{{0}: tilelang.layout.make_swizzled_layout({0})}})",
                    writer.names.of(buffer)));
}

void writeTileStatement(Writer& writer, const Stmt& statement) {
  const bool declares = statement.declares();
  if (declares && statement.variable().type().isScalar())
    return writeScalarOfTile(writer, statement);
  if (declares) {
    const Scope scope = writer.scopeFor(statement);
    writer.allocate(statement.variable(), scope);
    if (scope == Scope::Fragment) fixLayout(writer, statement);
  }
  const Expr target = declares ? ref(statement.variable()) : statement[0];
  if (const std::optional<Collective> collective = collectiveOf(statement))
    return writeCollective(writer, target, *collective);
  if (declares || statement.is(Op::Assign))
    return writeTileAssignment(writer, target, statement.operands().back());
  if (!statement.is(Op::Eval) || !writeRegionAtomic(writer, statement[0]))
    writeElementwise(writer, statement);
}

}  // namespace tilefuzz::targets::tilelang
