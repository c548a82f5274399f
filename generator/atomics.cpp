#include "generator/atomics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "generator/accesses.h"
#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"
#include "generator/statements.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;
using launch::Access::InOut;
using launch::Access::Out;

// clang-format off
constexpr auto kPrivateOps = std::to_array<Weighted<Op>>({
    {Op::AtomicAdd, 3}, {Op::AtomicMin, 2}, {Op::AtomicMax, 2}, {Op::AtomicAnd, 2},
    {Op::AtomicOr, 2}, {Op::AtomicXor, 2}, {Op::AtomicExch, 4}, {Op::AtomicCas, 4}});
constexpr auto kCommutingOps = std::to_array<Weighted<Op>>({
    {Op::AtomicAdd, 7}, {Op::AtomicMin, 2}, {Op::AtomicMax, 2}, {Op::AtomicAnd, 2},
    {Op::AtomicOr, 2}, {Op::AtomicXor, 2}});
// A language without threads has fewer places for an atomic, and tickets bring sums enough.
constexpr auto kCommutingOpsOfTiles = std::to_array<Weighted<Op>>({
    {Op::AtomicAdd, 1}, {Op::AtomicMin, 1}, {Op::AtomicMax, 1}, {Op::AtomicAnd, 1},
    {Op::AtomicOr, 1}, {Op::AtomicXor, 1}});
constexpr auto kBinCounts = std::to_array<Weighted<int64_t>>({
    {1, 9}, {2, 2}, {3, 1}, {4, 3}, {8, 2}, {16, 2}, {32, 1}});
// clang-format on

constexpr double kLargestTerm = 1000;

// An element type for which the atomic exists. The type rule knows which those are.
ElementType drawElementFor(Builder& b, Op op) {
  const ElementType element = drawNumeric(b);
  const Variable probe("probe", ir::Role::Shared, Type::shared(element, {1}));
  std::vector<Expr> operands(op == Op::AtomicCas ? 3 : 2, constant(0, element));
  operands.front() = ir::ref(probe);
  const bool exists = Expr(op, operands).type().isValid();
  return exists && (!isFloat(element) || b.has(Feature::FloatAtomic)) ? element : I32;
}

// Whether the atomic is a tile's or each thread's, and where its cells are.
struct Site {
  Shape shape;
  bool shared = false;
};

Site drawSite(Builder& b) {
  Site site;
  if (b.allowsTiles() && (!b.has(Op::Thread) || b.random().coin()))
    site.shape = b.random().rarely() ? Shape{1} : drawTileShape(b);
  site.shared = b.has(Op::Shared) && !b.scope().divergent && b.chance(Odds::SharedAtomic);
  const Type place =
      site.shared ? Type::shared(I32, site.shape) : Type::global(I32, site.shape, InOut);
  if (!b.has(ir::atomicFeature(place)) || !b.has(Op::Load)) b.fail();
  return site;
}

int64_t contendersInBlock(Builder& b, const Site& site) {
  return site.shape.empty() ? b.kernel().threads : ir::cellCount(site.shape);
}

int64_t blockCount(Builder& b) { return b.kernel().grid.count() * b.kernel().subblocks; }

// A value for each thread or element that depends on what is in scope, within the given limits.
Expr drawTerm(Builder& b, const Type& type, double lo, double hi) {
  return b.uniformIf(type.isTile(), [&] {
    const std::optional<Expr> start =
        b.random().coin() ? adapt(b, startingValue(b), type) : std::nullopt;
    const Expr value = start && start->holdsTile() == type.isTile() ? *start : operand(b, type);
    const std::optional<Expr> term = confine(b, value, lo, hi);
    const bool suits = term && b.rangeOf(*term).grain == 1;
    return suits ? *term : constant(1, type.element);
  });
}

// An index below the count for each thread or element, which most often differs between them.
Expr drawBin(Builder& b, const Shape& shape, int64_t count) {
  const Type type = Type::value(I32, shape);
  if (shape.empty() && count == 1) return ir::i32(0);
  const std::optional<Expr> bin = asIndex(b, fullOperand(b, type), count);
  if (!bin) b.fail();
  return bin.value_or(ir::i32(0));
}

// Sometimes only some threads take part.
void perhapsGuarded(Builder& b, const Site& site, const Builder::Action& write) {
  if (!b.has(Op::If) || !b.chance(Odds::GuardAtomic) || !site.shape.empty()) return write();
  emitIf(b, drawCondition(b), write);
}

Memory sharedCells(Builder& b, ElementType element, const Shape& shape, const Expr& contents) {
  const Memory memory = declareShared(b, Type::shared(element, shape));
  fill(b, memory, contents);
  b.addMemory(memory);
  return memory;
}

// The result is used several times, or stands where it is evaluated once or not at all.
void useResult(Builder& b, const Expr& atomic) {
  if (!b.admits(atomic)) return b.fail();
  const Type& type = atomic.type();
  if (b.random().rarely()) return b.emit(ir::let(b.name("unused"), atomic));
  if (b.random().rarely()) {
    const Expr other = operand(b, type);
    b.let(type.isScalar() && b.random().coin() ? either(drawCondition(b), atomic, other)
                                               : binary(Op::Max, atomic, other));
    return;
  }
  const Expr old = b.let(atomic, "old");
  b.let(grow(b, old));
  if (b.random().mostly()) b.addValue(old, false);
}

Expr unorderedBuffer(Builder& b, ElementType element, const Shape& shape, bool padded = false) {
  Type type = Type::global(element, shape, Out);
  type.unordered = true;
  ir::Parameter buffer = denseBuffer(b, type);
  if (padded) buffer.padding = constant(0, element);
  return addBuffer(b, buffer);
}

// Where the holders of a counter's tickets store.
struct Slots {
  std::vector<Expr> buffers;
  std::vector<Expr> row;  // The index before the ticket, if there is one.
  int64_t offset = 0;
  std::optional<int64_t> capacity;  // To compare the ticket with.
};

Slots globalSlots(Builder& b, const Coordinate& row, int64_t tickets) {
  Slots slots{.offset = b.random().rarely() ? b.random().between(1, 4) : 0};
  const bool limited = b.chance(Odds::Capacity);
  const int64_t capacity = limited && b.random().coin() ? b.random().between(1, tickets) : tickets;
  const bool padded = limited && b.has(Feature::Padded) && b.random().sometimes();
  if (limited && !padded) slots.capacity = capacity;
  Shape shape = {capacity + slots.offset};
  if (row.extent > 1) {
    shape.insert(shape.begin(), row.extent);
    slots.row = {row.index};
  }
  for (int left = b.random().pick({1, 1, 2}); left > 0; --left)
    slots.buffers.push_back(unorderedBuffer(b, drawNumeric(b), shape, padded));
  return slots;
}

void drawAndStore(Builder& b, const Expr& counter, int64_t tickets, const Slots& slots) {
  const Stmt draw = ir::let(b.name("pos"), binary(Op::AtomicAdd, counter, ir::i32(1)));
  const Expr ticket = ir::ref(draw.variable());
  b.emit(draw);
  // The ranges know only roughly how many tickets there are.
  b.facts().bind(draw.variable(), binary(Op::Min, ticket, tickets - 1));
  std::vector<Expr> parts = slots.row;
  parts.push_back(plus(ticket, slots.offset));
  std::optional<Expr> hasRoom;
  if (slots.capacity) hasRoom = binary(Op::Lt, ticket, number(b, *slots.capacity));
  const bool masks = hasRoom && (ticket.type().isTile() || b.random().rarely());
  const auto store = [&] {
    for (const Expr& buffer : slots.buffers) {
      const Expr place = ir::index(buffer, parts);
      const Expr value = fullOperand(b, Type::value(buffer.element(), ticket.shape()));
      b.emit(masks ? Stmt(Op::MaskedStore, {place, value, *hasRoom}) : ir::assign(place, value));
    }
  };
  hasRoom && !masks ? emitIf(b, *hasRoom, store) : store();
}

void ticketsInGlobal(Builder& b, const Site& site) {
  std::vector<Coordinate> rows = b.random().coin() ? b.blockIds() : std::vector<Coordinate>{};
  const int64_t tickets =
      contendersInBlock(b, site) * b.repeats() * (rows.empty() ? blockCount(b) : 1);
  if (!site.shape.empty() || b.random().sometimes()) {
    const int64_t buckets = b.random().pick({2, 3, 4});
    rows.push_back({b.let(drawBin(b, site.shape, buckets), "bucket"), buckets});
  }
  const Coordinate row = flatten(rows);
  const Expr counts = addBuffer(
      b, denseBuffer(b, Type::global(I32, {row.extent}, InOut), {ir::Initializer::Kind::Zeros}));
  perhapsGuarded(b, site, [&] {
    drawAndStore(b, ir::index(counts, {row.index}), tickets, globalSlots(b, row, tickets));
  });
}

// All threads or elements draw, so that every slot is written before it is copied out.
void ticketsForSharedSlots(Builder& b, const Expr& counter, const Coordinate& row) {
  const int64_t tickets = contendersInBlock(b, {counter.shape()});
  const int64_t capacity = std::min<int64_t>(tickets, b.random().pick({4, 16, 32}));
  Type type = Type::shared(drawNumeric(b), {capacity});
  type.unordered = true;
  const Expr slots = ir::ref(declareShared(b, type).name);
  drawAndStore(b, counter, tickets, {.buffers = {slots}, .capacity = capacity});
  const Expr kept = unorderedBuffer(b, type.element, {row.extent, capacity});
  const auto copy = [&](const Expr& part) {
    b.emit(ir::assign(ir::index(kept, {row.index, part}), ir::read(subscript(slots, {part}))));
  };
  if (b.allowsTiles()) return copy(ir::leaf(Op::All));
  const Expr thread = ir::leaf(Op::Thread);
  emitIf(b, binary(Op::Lt, thread, capacity), [&] { copy(thread); });
}

void ticketsInShared(Builder& b) {
  const Coordinate row = flatten(coordinates(b, false));
  const Memory count = sharedCells(b, I32, {1}, ir::i32(0));
  const Expr counter = count.at({ir::i32(0)});
  const int64_t threads = b.kernel().threads;
  b.pool().setHidden(count.root, true);
  if (b.has(Feature::UnorderedShared) && b.random().mostly())
    ticketsForSharedSlots(b, counter, row);
  else
    perhapsGuarded(b, {}, [&] { drawAndStore(b, counter, threads, globalSlots(b, row, threads)); });
  b.pool().setHidden(count.root, false);
}

void tileTicketsInShared(Builder& b, const Site& site) {
  const Memory count = sharedCells(b, I32, {1}, ir::i32(0));
  b.pool().setHidden(count.root, true);
  ticketsForSharedSlots(b, count.at({binary(Op::And, ir::arange(site.shape[0]), 0)}),
                        flatten(coordinates(b, false)));
  b.pool().setHidden(count.root, false);
}

}  // namespace

void privateAtomic(Builder& b) {
  const Op op = b.random().draw(kPrivateOps);
  const Site site = drawSite(b);
  if (b.hasFailed() || !b.has(op)) return b.fail();
  const Type type = Type::value(drawElementFor(b, op), site.shape);
  // `cas` has to find what it expects in some cells and not in others.
  const int64_t most = op == Op::AtomicCas ? 2 : byteSize(type.element) == 2 ? 7 : 63;
  const int64_t least = isUnsigned(type.element) || op == Op::AtomicCas ? 0 : -most;
  std::vector<Expr> operands;
  std::optional<Memory> memory;
  if (site.shared) {
    const Shape shape = type.isTile() ? type.shape : Shape{b.kernel().threads};
    memory = sharedCells(b, type.element, shape, drawTerm(b, type, least, most));
    operands.push_back(type.isTile() ? memory->whole() : ownCell(b, *memory));
    b.pool().setHidden(memory->root, true);
  } else {
    operands.push_back(newAccess(b, {InOut, type, coordinates(b, type.isScalar()),
                                     randomIn(b.random(), least, most)})
                           .place);
  }
  if (op == Op::AtomicCas) operands.push_back(drawTerm(b, type, least, most));
  operands.push_back(drawTerm(b, type, -63, 63));
  if (b.random().sometimes())
    perhapsGuarded(b, site, [&] { useResult(b, {op, operands}); });
  else
    useResult(b, {op, operands});
  if (memory) b.pool().setHidden(memory->root, false);
}

void contendedAtomic(Builder& b) {
  const Op op = b.random().draw(b.plan().targetHasThreads ? kCommutingOps : kCommutingOpsOfTiles);
  const Site site = drawSite(b);
  if (b.hasFailed() || !b.has(op)) return b.fail();
  const Type type = Type::value(drawElementFor(b, op), site.shape);
  // A tile either scatters into bins, or meets the tiles of other blocks and trips cell for cell.
  const bool scatters = type.isScalar() || (b.has(Feature::Scatter) && b.random().coin());
  const Shape cells = scatters ? Shape{b.random().draw(kBinCounts)} : site.shape;
  const int64_t contenders =
      (scatters ? contendersInBlock(b, site) : 1) * b.repeats() * blockCount(b);
  const double room = op == Op::AtomicAdd ? (exactLimit(type.element) - 8) / contenders : 100;
  const double most = std::min({std::floor(room), kLargestTerm, exactLimit(type.element)});
  if (most < 1) return b.fail();
  const int64_t start = op == Op::AtomicAnd ? 255 : op == Op::AtomicMin ? 100 : 0;
  std::optional<Memory> memory;
  if (site.shared) memory = sharedCells(b, type.element, cells, constant(start, type.element));
  const ir::Initializer contents{ir::Initializer::Kind::Fill,
                                 {constant(start, type.element).attributes().number}};
  const Expr buffer =
      memory ? memory->whole()
             : addBuffer(b, denseBuffer(b, Type::global(type.element, cells, InOut), contents));
  if (memory) b.pool().setHidden(memory->root, true);
  perhapsGuarded(b, site, [&] {
    const Expr place = scatters ? ir::index(buffer, {drawBin(b, site.shape, cells[0])}) : buffer;
    const Expr term = op == Op::AtomicAdd && b.random().sometimes()
                          ? constant(1, type.element)
                          : drawTerm(b, type, -most, most);
    const bool named = term.size() > 0 && b.random().coin();
    b.emit(unary(Op::Eval, binary(op, place, named ? b.let(term) : term)));
  });
  if (memory) b.pool().setHidden(memory->root, false);
}

void storeByTicket(Builder& b) {
  Site site = drawSite(b);
  if (b.hasFailed() || !b.plan().limits.forms.containsAll({Op::AtomicAdd, Feature::Unordered}))
    return b.fail();
  // Kernels mostly draw tickets by thread, where the language has threads.
  if (!site.shape.empty() &&
      (!b.has(Feature::Scatter) || (b.plan().targetHasThreads && b.random().coin())))
    return b.fail();
  if (site.shape.size() > 1) site.shape = {site.shape.back()};
  if (site.shared && !site.shape.empty() && b.has(Feature::UnorderedShared))
    return tileTicketsInShared(b, site);
  site.shared&& site.shape.empty() ? ticketsInShared(b) : ticketsInGlobal(b, site);
}

}  // namespace tilefuzz::generator
