#include "targets/cutedsl/vector_loop.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "compiler/lowering/places.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::targets::cutedsl {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr int64_t kMostTurns = 32;
// Each is copied to its uses.
constexpr size_t kMostLets = 6;
constexpr int64_t kLargestFactor = 1 << 20;

// An i32 that is `step` more with each turn, and starts at a multiple of `multiple`.
struct Progression {
  int64_t step = 0;
  int64_t multiple = 1;
};

std::optional<Progression> quotientOrRemainder(Op op, Progression a, int64_t divisor,
                                               int64_t turns) {
  const bool isQuotient = op == Op::Div;
  if (a.step % divisor == 0) return Progression{isQuotient ? a.step / divisor : 0};
  // An aligned run does not cross a multiple of the divisor.
  if (a.step == 1 && a.multiple % turns == 0 && divisor % turns == 0)
    return isQuotient ? Progression{} : Progression{1, turns};
  return std::nullopt;
}

std::optional<Progression> progressionOf(const Expr& expr, const VectorLoop& loop,
                                         const Expressions& expressions) {
  const std::optional<Progression> otherwise =
      loop.varies(expr) ? std::nullopt : std::optional(Progression{});
  if (!expr.type().isScalar() || expr.element() != ElementType::I32) return otherwise;
  if (const auto constant = expr.integer()) return Progression{0, static_cast<int64_t>(*constant)};
  if (expr.is(Op::Ref) && expr.variable() == loop.turn) return Progression{1, 0};
  if (expr.size() != 2 || expr.info().syntax != ir::Syntax::Infix) return otherwise;
  const auto a = progressionOf(expr[0], loop, expressions);
  const auto b = progressionOf(expr[1], loop, expressions);
  if (!a || !b || std::max(std::abs(a->step), std::abs(a->multiple)) > kLargestFactor)
    return otherwise;
  if (expr.is(Op::Add) || expr.is(Op::Sub))
    return Progression{expr.is(Op::Add) ? a->step + b->step : a->step - b->step,
                       std::gcd(a->multiple, b->multiple)};
  if (!expr[1].is(Op::Literal)) return otherwise;
  const int64_t constant = b->multiple;
  if (expr.is(Op::Mul)) return Progression{a->step * constant, a->multiple * constant};
  if ((expr.is(Op::Div) || expr.is(Op::Rem)) && constant > 0 && expressions.isNonNegative(expr[0]))
    return quotientOrRemainder(expr.op(), *a, constant, loop.turns);
  return otherwise;
}

ir::Variable bufferOf(const Expr& place, const ir::Kernel& kernel) {
  ir::Variable buffer = ir::baseOf(place);
  ir::visit(kernel.body, [&](const ir::Node& node) {
    if (node.is(Op::View) && node.variable() == ir::baseOf(place))
      buffer = bufferOf(node[0], kernel);
  });
  return buffer;
}

// Whether no turn reads what another writes.
bool storesApart(const VectorLoop& loop, const ir::Kernel& kernel, const Expressions& expressions) {
  const ir::Variable written = bufferOf(loop.target, kernel);
  const bool moves = loop.stepsOf(loop.target, expressions).has_value();
  const auto conflicts = [&](const ir::Node& node) {
    return (node.is(Op::Load) || node.is(Op::MaskedLoad)) && !(moves && node[0] == loop.target) &&
           bufferOf(node[0], kernel) == written;
  };
  return !ir::contains(loop.value, conflicts) && !ir::contains(loop.target, conflicts);
}

// The DSL takes a minimum or maximum only of floats.
bool becomesReduction(VectorLoop& loop) {
  const Op op = loop.value.op();
  const ElementType type = loop.value.element();
  if (op != Op::Add && !((op == Op::Min || op == Op::Max) && isFloat(type))) return false;
  if (!loop.target.is(Op::Ref) || loop.value[0] != loop.target) return false;
  loop.combiner = op;
  loop.value = Expr(loop.value[1]);
  return !ir::uses(loop.value, loop.target.variable());
}

}  // namespace

bool VectorLoop::varies(const Expr& expr) const { return ir::uses(expr, turn); }

Expr VectorLoop::atFirstTurn(const Expr& expr) const {
  return ir::rewrite(ir::substitute(expr, {{turn, ir::i32(0)}}), [](const Expr& node) {
    const bool folds = (node.is(Op::Add) || node.is(Op::Mul)) && node.element() == ElementType::I32;
    if (!folds || (node[0].integer() != 0 && node[1].integer() != 0)) return node;
    return node.is(Op::Mul) ? ir::i32(0) : node[node[0].integer() == 0 ? 1 : 0];
  });
}

std::optional<std::vector<int64_t>> VectorLoop::stepsOf(const Expr& place,
                                                        const Expressions& expressions) const {
  if (!place.is(Op::Index)) return std::nullopt;
  std::vector<int64_t> steps;
  for (const Expr& part : std::span(place.operands()).subspan(1)) {
    const auto progression = progressionOf(part, *this, expressions);
    if (!progression || std::abs(progression->step) > kLargestFactor) return std::nullopt;
    steps.push_back(progression->step);
  }
  return std::ranges::count(steps, 0) < std::ssize(steps) ? std::optional(steps) : std::nullopt;
}

std::optional<VectorLoop> asVectorLoop(const Stmt& loop, const ir::Kernel& kernel,
                                       Expressions& expressions) {
  const std::vector<Stmt>& body = loop[3].operands();
  const bool fromThread = loop[0].is(Op::Thread) && loop[2].integer() == kernel.threads;
  const auto from = fromThread ? 0 : loop[0].integer();
  const auto to = loop[1].integer();
  const Integer step = loop[2].integer().value_or(0);
  if (!from || !to || step <= 0 || loop[0].element() != ElementType::I32 || body.empty() ||
      body.size() > kMostLets + 1)
    return std::nullopt;

  VectorLoop result{ir::counter("j"),
                    static_cast<int64_t>((*to - *from + (fromThread ? 0 : step - 1)) / step)};
  if (result.turns < 2 || result.turns > kMostTurns) return std::nullopt;
  expressions.learn(ir::forLoop(result.turn, ir::i32(0), ir::i32(result.turns), ir::i32(1), {}));
  if (fromThread && *to % step != 0)
    result.rest =
        loop.withOperand(0, compiler::plus(loop[0], ir::i32(result.turns * kernel.threads)));

  std::map<ir::Variable, Expr> values = {
      {loop.variable(), compiler::plus(loop[0], compiler::times(ir::ref(result.turn), loop[2]))}};
  for (const Stmt& let : std::span(body).first(body.size() - 1)) {
    if (!let.is(Op::Let) || writesMemory(let)) return std::nullopt;
    values.emplace(let.variable(), ir::substitute(let[0], values));
  }
  const Stmt last = ir::substitute(body.back(), values);
  if (!last.is(Op::Assign) && !last.is(Op::Update)) return std::nullopt;
  if (std::ranges::any_of(last.operands(), writesMemory)) return std::nullopt;
  result.target = last[0];
  result.value = last.is(Op::Update)
                     ? Expr(last.attributes().combiner, {ir::read(last[0]), last[1]})
                     : last[1];
  const bool fits = result.target.type().isPlace() ? storesApart(result, kernel, expressions)
                                                   : becomesReduction(result);
  return fits ? std::optional(result) : std::nullopt;
}

}  // namespace tilefuzz::targets::cutedsl
