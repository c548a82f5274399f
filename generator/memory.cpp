#include "generator/memory.h"

#include <algorithm>
#include <array>

#include "generator/accesses.h"
#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/hints.h"
#include "generator/loops.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"
#include "generator/statements.h"
#include "generator/steps.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;

enum class Size : uint8_t { CellEach, Rows, OneCell, Fewer, More, OfTile };
// clang-format off
constexpr auto kSizes = std::to_array<Weighted<Size>>({
    {Size::CellEach, 12}, {Size::Rows, 5}, {Size::OneCell, 1}, {Size::Fewer, 2}, {Size::More, 2},
    {Size::OfTile, 3}});
// clang-format on

// The shape of a buffer for this value: that of a tile, or one that threads fill cell by cell.
Shape shapeFor(Builder& b, const Expr& value) {
  if (value.type().isTile()) return value.shape();
  if (!b.has(Op::Thread) || value.holdsTile()) return b.allowsTiles() ? drawTileShape(b) : Shape{1};
  const int64_t threads = b.kernel().threads;
  const int64_t rows = b.random().pick({2, 4, 8});
  switch (b.random().draw(kSizes)) {
    case Size::CellEach: break;
    case Size::Rows: return threads % rows == 0 ? Shape{rows, threads / rows} : Shape{threads};
    case Size::OneCell: return {1};
    case Size::Fewer: return {b.random().between((threads + 1) / 2, threads)};
    case Size::More: return {b.random().between(threads, threads * 3)};
    case Size::OfTile: return b.allowsTiles() ? drawTileShape(b) : Shape{threads};
  }
  return {threads};
}

// Global memory gets no barriers from the compiler.
void emitOrdered(Builder& b, const Memory& memory, bool wasAccessed, const Builder::Action& write) {
  const bool global = memory.name.type().isGlobal();
  if (b.scope().divergent) return b.fail();
  if (global && wasAccessed) b.emit(ir::leaf(Op::Barrier));
  b.pool().setHidden(memory.root, true);
  write();
  b.pool().setHidden(memory.root, false);
  if (global) b.emit(ir::leaf(Op::Barrier));
}

// Runs the action in as many threads as there are cells.
void inOwners(Builder& b, const Memory& memory, const Builder::Action& write) {
  const int64_t cells = ir::cellCount(memory.shape);
  if (cells >= b.kernel().threads) return write();
  const Expr thread = ir::leaf(Op::Thread);
  emitIf(b,
         cells == 1 ? binary(Op::Eq, thread, b.random().pick({0, b.kernel().threads - 1}))
                    : binary(Op::Lt, thread, cells),
         write);
}

void fillByThreads(Builder& b, const Memory& memory, const Expr& value) {
  const int64_t cells = ir::cellCount(memory.shape);
  if (cells <= b.kernel().threads)
    return inOwners(b, memory, [&] { b.emit(ir::assign(ownCell(b, memory), value)); });
  emitLoopOver(b, ir::leaf(Op::Thread), ir::i32(cells), ir::i32(b.kernel().threads),
               [&](const Expr& cell) {
                 const Expr varied = binary(Op::Add, value, ir::cast(cell, value.element()));
                 b.emit(ir::assign(memory.at(unflatten(cell, memory.shape)),
                                   admitted(b, varied).value_or(value)));
               });
}

Memory withShape(const Variable& name, std::vector<Expr> prefix = {}) {
  const Shape& shape = name.type().shape;
  const auto skipped = static_cast<ptrdiff_t>(prefix.size());
  return {name, {shape.begin() + skipped, shape.end()}, std::move(prefix), name, true, true};
}

Memory addView(Builder& b, const Memory& base) {
  const bool ofEachThread = !base.writable && b.random().coin();
  const Expr place = b.uniformIf(!ofEachThread, [&] { return base.at(drawParts(b, base.shape)); });
  const Stmt declaration = ir::view(b.name("view"), place);
  b.emit(declaration);
  if (b.hasFailed()) return base;
  Memory view = withShape(declaration.variable());
  view.root = base.root;
  view.writable = base.writable;
  b.addMemory(view);
  return view;
}

void writeTile(Builder& b, const Memory& memory) {
  // To overwrite all of it before it is read would make the earlier write dead.
  const bool all =
      memory.pending && memory.name == memory.root ? b.random().rarely() : b.random().coin();
  const Expr place = all ? memory.whole() : memory.at(drawParts(b, memory.shape));
  const Type type = Type::value(memory.element(), place.shape());
  const std::optional<Expr> grown =
      b.random().coin() ? growInto(b, startingValue(b), type) : std::nullopt;
  const Expr value = grown ? *grown : operand(b, type);
  if (b.has(Op::MaskedStore) && b.chance(Odds::DataMask))
    return b.emit({Op::MaskedStore, {place, value, drawMask(b, type.shape)}});
  const bool adds = b.random().sometimes() && b.admits(binary(Op::Add, ir::read(place), value));
  b.emit(adds ? ir::update(Op::Add, place, value) : ir::assign(place, value));
}

void writeOwnCells(Builder& b, const Memory& memory) {
  inOwners(b, memory, [&] {
    const Expr cell = ownCell(b, memory);
    const Type type = Type::value(memory.element());
    const std::optional<Expr> grown = growInto(b, startingValue(b), type);
    const Expr value = grown && !grown->holdsTile() ? *grown : operand(b, type);
    const bool adds = (memory.pending ? b.random().mostly() : b.random().sometimes()) &&
                      b.admits(binary(Op::Add, ir::read(cell), value));
    b.emit(adds ? ir::update(Op::Add, cell, value) : ir::assign(cell, value));
  });
}

// A branch or loop that needs barriers of its own, which order nothing else if it is skipped.
void interpose(Builder& b) {
  if (b.isFull() || b.random().coin()) return writeMotif(b);
  const auto inside = [&] {
    if (b.random().coin()) return b.emit(ir::leaf(Op::Barrier));
    b.let(stage(b, loadInput(b, Type::value(drawNumeric(b),
                                            b.has(Op::Thread) ? Shape{} : drawTileShape(b)))));
  };
  b.attempt([&] {
    if (!mayNest(b)) return;
    if (b.random().coin()) return emitUniformLoop(b, inside);
    emitIf(b, drawUniformCondition(b), inside);
  });
}

void readSoon(Builder& b, const Memory& memory) {
  if (b.hasFailed() || !b.chance(Odds::ReadAtOnce)) return;
  if (b.chance(Odds::Interpose)) interpose(b);
  const Expr value = readMemory(b, memory);
  b.let(b.random().coin() ? value : grow(b, value));
}

// A variable that is given only constants, though not the same in all threads.
Expr sideByBranch(Builder& b) {
  const Stmt declaration = ir::var(b.name("side"), Type::value(I32), ir::i32(0));
  const Expr side = ir::ref(declaration.variable());
  const Expr thread = ir::leaf(Op::Thread);
  b.emit(declaration);
  b.markVarying(declaration.variable());
  if (b.random().mostly())
    emitIf(b, test(b, thread), [&] { b.emit(ir::assign(side, ir::i32(1))); });
  else
    emitLoopOver(b, ir::i32(0), binary(Op::Rem, thread, 2), ir::i32(1),
                 [&](const Expr&) { b.emit(ir::assign(side, ir::i32(1))); });
  return side;
}

Expr threadFromShared(Builder& b) {
  const Memory ids = declareShared(b, Type::shared(I32, {b.kernel().threads}));
  fill(b, ids, ir::leaf(Op::Thread));
  const Expr id = ir::read(ownCell(b, ids));
  return b.random().coin() ? id : b.let(id);
}

Expr threadItself(Builder& /*b*/) { return ir::leaf(Op::Thread); }

// What parts the threads of a block, more or less openly.
constexpr auto kPartings = std::to_array<Choice<Expr(Builder&)>>({
    {threadItself, 3},
    {threadFromInput, 2},
    {threadFromShared, 2},
    {sideByBranch, 3},
});

// The thread writes its own cell, and reads it back by an index that a compiler cannot match.
void useOwnCell(Builder& b, const Memory& memory) {
  const Expr cell = ownCell(b, memory);
  b.emit(ir::assign(cell, fullOperand(b, Type::value(memory.element()))));
  const Expr hidden = threadFromInput(b);
  b.let(ir::read(
      ir::rewrite(cell, [&](const Expr& node) { return node.is(Op::Thread) ? hidden : node; })));
}

}  // namespace

Memory declareShared(Builder& b, const Type& type) {
  const Stmt declaration = withLayoutHint(b, ir::shared(b.name("s"), type));
  if (b.scope().divergent || !b.has(Op::Shared)) b.fail();
  b.chance(Odds::SharedAtTop) ? b.emitFirst(declaration) : b.emit(declaration);
  return withShape(declaration.variable());
}

void fill(Builder& b, const Memory& memory, const Expr& value) {
  const bool byThreads = !value.holdsTile() && b.has(Op::Thread);
  emitOrdered(b, memory, b.repeats() > 1, [&] {
    byThreads ? fillByThreads(b, memory, value) : b.emit(ir::assign(memory.whole(), value));
  });
}

Memory share(Builder& b, const Expr& value) {
  const Memory memory = declareShared(b, Type::shared(value.element(), shapeFor(b, value)));
  fill(b, memory, value);
  b.addMemory(memory);
  return memory;
}

Expr stage(Builder& b, const Expr& value) {
  if (!b.has(Op::Shared) || b.random().sometimes()) return b.random().coin() ? b.let(value) : value;
  const Memory memory = share(b, value);
  return value.type().isTile() ? ir::read(memory.whole()) : readMemory(b, memory);
}

Memory anyWritableMemory(Builder& b) {
  const std::optional<Memory> known = pickMemory(b, &Memory::writable);
  return known && b.random().mostly() ? *known : share(b, startingValue(b));
}

void overwrite(Builder& b, const Memory& memory) {
  emitOrdered(b, memory, true, [&] {
    const bool asTile = b.allowsTiles() && (!b.has(Op::Thread) || b.random().coin());
    if (asTile && b.uniformIf(true, [&] { return b.attempt([&] { writeTile(b, memory); }); }))
      return;
    b.has(Op::Thread) ? writeOwnCells(b, memory) : b.fail();
  });
}

void overwriteUnderAnyName(Builder& b, const Memory& memory) {
  const std::optional<Memory> name =
      pickMemory(b, [&](const Memory& each) { return each.root == memory.root; });
  if (!name) return b.fail();
  overwrite(b, b.has(Op::View) && b.random().rarely() ? addView(b, *name) : *name);
}

void passThroughShared(Builder& b) {
  if (b.scope().divergent) return b.fail();
  const Expr start = startingValue(b);
  readSoon(b, share(b, b.random().coin() ? start : grow(b, start)));
}

void passThroughGlobal(Builder& b) {
  if (b.scope().divergent || !b.has(Op::Load)) return b.fail();
  const Expr value = startingValue(b);
  Shape shape = shapeFor(b, value);
  const Coordinate block = flatten(b.blockIds());
  if (block.extent > 1) shape.insert(shape.begin(), block.extent);
  if (std::ssize(shape) > ir::kMaxRank) return b.fail();
  const Expr buffer =
      addBuffer(b, denseBuffer(b, Type::global(value.element(), shape, launch::Access::Out)));
  const Memory memory = withShape(
      buffer.variable(), block.extent > 1 ? std::vector{block.index} : std::vector<Expr>{});
  fill(b, memory, value);
  b.addMemory(memory);
  readSoon(b, memory);
}

void overwriteMemory(Builder& b) {
  const std::optional<Memory> memory = pickMemory(b, &Memory::writable);
  if (!memory || b.scope().divergent) return b.fail();
  // A read first, which the write must wait for.
  if (memory->pending) readSoon(b, *memory);
  overwrite(b, *memory);
}

void presetShared(Builder& b) {
  const ElementType element = b.random().pick({I8, I8, U8, I16, F16, drawNumeric(b)});
  if (b.scope().divergent || !b.allowsTiles() || !b.has(element)) return b.fail();
  const Memory memory = declareShared(b, Type::shared(element, drawTileShape(b)));
  b.emit(ir::assign(memory.whole(), drawLiteral(b, element)));
  b.addMemory(memory);
  overwrite(b, memory);
  readSoon(b, memory);
}

void combineWindow(Builder& b) {
  if (b.scope().divergent || !b.allowsTiles()) return b.fail();
  const Expr tile = fullOperand(b, Type::value(drawNumeric(b), drawTileShape(b)));
  if (b.hasFailed()) return;
  const Memory memory = share(b, tile);
  const Expr window = b.uniformIf(true, [&] { return memory.at(drawParts(b, memory.shape)); });
  const std::optional<Expr> result = combineAlongAxis(b, ir::read(window));
  result ? keep(b, *result) : b.fail();
}

void accessThroughViews(Builder& b) {
  const bool writes = b.has(Op::Shared) && !b.scope().divergent && b.random().mostly();
  const std::optional<Memory> base =
      writes ? anyWritableMemory(b)
             : pickMemory(b, [](const Memory& each) { return !each.writable; });
  if (!base || b.hasFailed()) return b.fail();
  std::vector<Memory> names = {*base, addView(b, *base)};
  if (b.has(Feature::NestedView) && b.chance(Odds::NestView)) names.push_back(addView(b, names[1]));
  if (b.random().sometimes()) names.push_back(addView(b, *base));
  if (!writes) return readSoon(b, names.back());
  // Mostly the write goes through a view and the read through the buffer.
  if (b.random().sometimes()) std::swap(names.front(), names.back());
  if (b.random().coin()) readSoon(b, names.front());
  overwrite(b, names.back());
  if (!b.hasFailed()) b.let(readMemory(b, names.front()));
}

void sharedOnBothSides(Builder& b) {
  if (!mayNest(b) || b.scope().divergent || !b.has(Op::If)) return b.fail();
  const bool parts = b.has(Op::Thread) && (b.blockIds().empty() || b.random().mostly());
  // With one block and a uniform condition, one side would be dead.
  if (!parts && b.blockIds().empty() && b.random().mostly()) return b.fail();
  const Expr condition = parts                   ? test(b, b.choose(kPartings)(b))
                         : !b.blockIds().empty() ? test(b, b.random().pick(b.blockIds()).index)
                                                 : drawUniformCondition(b);
  const Expr value = startingValue(b);
  const Type type =
      Type::shared(value.element(), parts ? Shape{b.kernel().threads} : shapeFor(b, value));
  const std::array buffers = {declareShared(b, type), declareShared(b, type)};
  const auto arm = [&](const Memory& memory) -> Builder::Action {
    return [&] {
      if (parts) return useOwnCell(b, memory);
      fill(b, memory, growInto(b, value, value.type()).value_or(value));
      b.addMemory(memory);
      if (b.random().sometimes()) writeBody(b);
    };
  };
  emitIf(b, condition, arm(buffers[0]), arm(buffers[1]));
}

}  // namespace tilefuzz::generator
