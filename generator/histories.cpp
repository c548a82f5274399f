#include "generator/histories.h"

#include <array>

#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/loops.h"
#include "generator/operands.h"
#include "generator/statements.h"
#include "generator/variables.h"

namespace tilefuzz::generator {
namespace {

struct History {
  Expr target;
  Expr repeated;  // An expression over it, which most uses share.
};

using Event = void(Builder&, const History&);

void writeEvents(Builder& b, const History& history, int64_t count);

void use(Builder& b, const History& history) {
  const bool repeats = b.random().mostly() && b.admits(history.repeated);
  keep(b, repeats ? history.repeated : readState(b, {ir::read(history.target)}));
}

void set(Builder& b, const History& history) { overwriteValue(b, history.target); }

void update(Builder& b, const History& history) { assignTo(b, history.target); }

// A running offset, or a toggle.
void step(Builder& b, const History& history) {
  const Expr& target = history.target;
  const Expr amount = smallLiteral(b.random(), target.element());
  b.emit(b.random().mostly() ? ir::update(Op::Add, target, amount)
                             : ir::assign(target, binary(Op::Sub, amount, ir::read(target))));
}

void underBranch(Builder& b, const History& history) {
  if (!mayNest(b)) return;
  const Expr value = ir::read(history.target);
  const Expr condition = value.type().isScalar() && b.random().coin() ? test(b, value)
                         : b.isUniform(value)                         ? drawUniformCondition(b)
                                                                      : drawCondition(b);
  const Builder::Action arm = [&] { writeEvents(b, history, b.random().pick({1, 1, 2})); };
  emitIf(b, condition, arm, b.random().sometimes() ? arm : nullptr);
}

void inLoop(Builder& b, const History& history) {
  if (!mayNest(b)) return;
  emitUniformLoop(b, [&] {
    b.random().coin() ? use(b, history) : underBranch(b, history);
    b.random().pick({set, update, step})(b, history);
    writeEvents(b, history, b.random().pick({0, 0, 1}));
  });
}

constexpr auto kEvents = std::to_array<Choice<Event>>({
    {use, 8},
    {set, 5},
    {update, 2},
    {step, 2},
    {underBranch, 4, 0.8, Op::If},
    {inLoop, 4, 0.7, Op::For},
});

void writeEvents(Builder& b, const History& history, int64_t count) {
  for (; count > 0; --count) {
    Event* event = b.isFull() ? b.random().pick({use, set}) : b.choose(kEvents);
    b.attempt([&] { event(b, history); });
  }
}

}  // namespace

void repeatAroundWrite(Builder& b) {
  const State state = drawState(b);
  const Expr repeated = readState(b, state);
  const Expr first = b.let(repeated);
  if (b.hasFailed()) return;
  const auto write = [&] { disturb(b, state); };
  const bool needsUniform = state.memory || b.isUniform(state.value);
  // The first value must outlive the write.
  b.pool().values.back().pending = false;
  if (!b.chance(Odds::Disturb))
    writeMotif(b);
  else if (b.random().coin())
    write();
  else if (b.random().coin())
    emitIf(b, needsUniform ? drawUniformCondition(b) : drawCondition(b), write);
  else
    emitUniformLoop(b, write);
  if (!b.admits(repeated)) return b.fail();
  if (const std::optional<Expr> merged = merge(b, first, repeated); merged && b.random().coin()) {
    b.let(*merged);
  } else {
    b.let(repeated);
    b.addValue(first, false);
  }
}

void followVariable(Builder& b) {
  const Expr target = anyAssignable(b);
  if (b.hasFailed()) return;
  const History history{target, readState(b, {ir::read(target)})};
  writeEvents(b, history, b.random().between(2, 4));
  if (b.random().mostly()) return;
  // The variable is needed only inside a last loop, which carries it round.
  if (!b.attempt([&] { inLoop(b, history); })) return;
  for (Named& named : b.pool().values) named.pending &= named.target != target;
}

}  // namespace tilefuzz::generator
