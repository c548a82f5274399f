// Brings statements into the few plain shapes that the later passes know.
//
//   if sum(t, 0) > s[0] { … }   =>   let r = sum(t, 0); let c = r > s[0]; if c { … }
//   b[i] += v;                  =>   b[i] = b[i] + v;
//   o[0] = sum(t, 0);           =>   let r = sum(t, 0); if thread == 0 { o[0] = r; }
//
// Afterwards no condition holds a tile or touches shared memory, a view's offsets never change, an
// atomic on a tile is a statement of its own, and tiles in registers are only used whole: to index
// or reshape one, it goes through shared memory. An element may read cells that it then overwrites,
// but another thread may do that reading for it, so such a statement is split at a barrier.
#include <algorithm>
#include <map>
#include <span>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

bool needsOwnStatement(const Expr& condition) {
  return condition.holdsTile() ||
         contains(condition, [](const Node& node) { return node.type().isShared(); });
}

bool takesAllElements(const Expr& indexed) {
  return std::ranges::all_of(std::span(indexed.operands()).subspan(1), [](const Expr& part) {
    return part.is(Op::All) || part.is(Op::NewAxis);
  });
}

Expr rowOrder(const Shape& shape) {
  Expr position = coordinateTile(shape, 0);
  for (int axis = 1; axis < std::ssize(shape); ++axis)
    position = Expr(Op::Add, {times(position, i32(shape[axis])), coordinateTile(shape, axis)});
  return position;
}

// The reads of `target` that feed only the element that they read.
int countReadsInPlace(const Expr& value, const Expr& target) {
  if (value.is(Op::Load)) return value[0] == target ? 1 : 0;
  int count = 0;
  if (isElementwise(value.op()))
    for (const Expr& operand : value.operands()) count += countReadsInPlace(operand, target);
  return count;
}

class Isolator {
 public:
  explicit Isolator(const Kernel& kernel) : places_(kernel) {}

  // The statement's nested blocks are done already.
  Stmt isolate(const Stmt& statement) {
    if (statement.is(Op::While))
      whileLoop(statement);
    else if (statement.is(Op::If) || statement.is(Op::For))
      control(statement);
    else if (statement.is(Op::View))
      out_.add(statement.withOperand(0, withFixedParts(statement[0])));
    else if (statement.is(Op::Update))
      update(statement);
    else
      simple(statement);
    return out_.take();
  }

 private:
  Expr bind(std::string name, const Expr& value) {
    if (!value.holdsTile()) return out_.bind(std::move(name), value);
    const Stmt binding = let(std::move(name), value);
    simple(binding);
    return ref(binding.variable());
  }

  void control(const Stmt& statement) {
    std::vector<Node> operands = statement.operands();
    const auto head = std::span(operands).first(statement.is(Op::If) ? 1 : 3);
    if (std::ranges::any_of(head, needsOwnStatement))
      for (Expr& operand : head) operand = bind(statement.is(Op::If) ? "taken" : "bound", operand);
    out_.add(statement.withOperands(std::move(operands)));
  }

  void whileLoop(const Stmt& loop) {
    if (!needsOwnStatement(loop[0])) return out_.add(loop);
    const Stmt flag = var("again", Type::value(ElementType::Bool), loop[0]);
    simple(flag);
    const Stmt before = out_.take();
    simple(assign(ref(flag.variable()), loop[0]));
    const Stmt body = block({loop[1], out_.take()});
    out_.add(block({before, loop.withOperands({ref(flag.variable()), body})}));
  }

  // The same place or target, with each part evaluated now.
  Expr withFixedParts(const Expr& place) {
    if (!place.is(Op::Index)) return place;
    std::vector<Node> operands = {withFixedParts(place[0])};
    for (const Expr& part : std::span(place.operands()).subspan(1)) {
      if (part.is(Op::Slice))
        operands.push_back(part.withOperand(0, bind("offset", part[0])));
      else
        operands.push_back(part.type().isValue() ? bind("at", part) : part);
    }
    return place.withOperands(std::move(operands));
  }

  void update(const Stmt& statement) {
    const bool repeatable = !hasAny(statement[0].effects(), Effects::Update);
    const Expr target = repeatable ? statement[0] : withFixedParts(statement[0]);
    simple(assign(target, Expr(statement.attributes().combiner, {read(target), statement[1]})));
  }

  void simple(const Stmt& statement) {
    if (!statement.holdsTile()) return out_.add(statement);
    if (statement.is(Op::Assign) && statement[0].is(Op::Index) && statement[0].type().isValue())
      return assignPart(statement[0], statement[1]);

    const Node& top = statement.is(Op::Eval) || statement.is(Op::Let) ? statement[0] : statement;
    const std::map<Variable, bool> contended = findContended(statement);
    const bool accesses = placeOf(top) != nullptr;
    const Node& user = accesses ? top : statement;
    std::vector<Node> operands;
    for (const Node& operand : user.operands())
      operands.push_back(
          rewrite(operand, [&](const Node& node) { return extract(node, contended); }));
    Stmt result = user.withOperands(std::move(operands));
    if (!result.isStatement()) result = statement.withOperand(0, result);
    // A tile statement runs once for the block, even where all that is left of it is scalar.
    const bool once = accesses && hasAny(top.info().effects, Effects::Write) && !result.holdsTile();
    out_.add(once ? ifElse(Expr(Op::Eq, {leaf(Op::Thread), i32(0)}), result) : result);
  }

  // For each buffer that a statement touches: whether it writes cells that it may also read.
  std::map<Variable, bool> findContended(const Stmt& statement) const {
    std::map<Variable, int> accesses;
    std::map<Variable, bool> result;
    visit(statement, [&](const Node& node) {
      const Expr* place = placeOf(node);
      if (place == nullptr) return;
      ++accesses[places_.bufferOf(*place)];
      result[places_.bufferOf(*place)] |= hasAny(node.info().effects, Effects::Write);
    });
    if (statement.is(Op::Assign) && statement[0].type().isPlace() && statement[0].type().rank() > 0)
      accesses[places_.bufferOf(statement[0])] -= countReadsInPlace(statement[1], statement[0]);
    for (auto& [buffer, contended] : result) contended = contended && accesses[buffer] > 1;
    return result;
  }

  Expr extract(const Expr& node, const std::map<Variable, bool>& contended) {
    if (const Expr* place = placeOf(node)) {
      const bool ordered = contended.at(places_.bufferOf(*place));
      if (!ordered && !isAtomic(node.op())) return node;
      Expr value = out_.bind("old", node);
      if (ordered) out_.add(leaf(Op::Barrier));
      return value;
    }
    if (node.is(Op::Index) && node.type().isValue()) return indexTile(node);
    if (node.is(Op::Reshape) && !reshapesInPlace(node[0].shape(), node.shape())) {
      const Expr flat =
          out_.declare(shared("flat", Type::shared(node.element(), {cellCount(node.shape())})));
      out_.add(assign(index(flat, {rowOrder(node[0].shape())}), node[0]));
      return read(index(flat, {rowOrder(node.shape())}));
    }
    return node.type().isScalar() && node.holdsTile() ? out_.bind("total", node) : node;
  }

  Expr indexTile(const Expr& indexed) {
    if (takesAllElements(indexed)) return reshape(indexed[0], indexed.shape());
    const Expr place = indexed.withOperand(0, out_.stage("indexed", indexed[0]));
    if (indexed.type().isTile()) return read(place);
    // Loading it as a tile keeps it uniform.
    std::vector<Node> operands = place.operands();
    operands.push_back(leaf(Op::NewAxis));
    return out_.bind("element", Expr(Op::Reinterpret, {read(place.withOperands(operands))}));
  }

  void assignPart(const Expr& target, const Expr& value) {
    const Expr copy = out_.stage("parts", target[0]);
    // The new axis keeps this a tile statement when it sets a single element.
    std::vector<Node> operands = target.operands();
    operands[0] = copy;
    if (target.type().isScalar()) operands.push_back(leaf(Op::NewAxis));
    const Expr place = withFixedParts(target.withOperands(std::move(operands)));
    const Expr computed = bind("part", value);
    out_.add(assign(place, computed));
    out_.add(assign(target[0], read(copy)));
  }

  Places places_;
  Sequence out_;
};

Kernel isolateTiles(const Kernel& kernel) {
  Isolator isolator(kernel);
  return rewrite(kernel, [&](const Node& node) {
    return node.isStatement() && !node.is(Op::Block) ? isolator.isolate(node) : node;
  });
}

}  // namespace

const Pass kIsolateTiles = {.name = "isolate-tiles", .twin = isolateTiles};

}  // namespace tilefuzz::compiler
