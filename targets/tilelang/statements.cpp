#include "targets/tilelang/statements.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/tilelang/expressions.h"
#include "targets/tilelang/tiles.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;
using llvm::SaveAndRestore;
using Write = void (*)(Writer&, const Stmt&);

void writeAssignment(Writer& w, const Stmt& statement) {
  const Expr& target = statement[0];
  Expr value = statement[1];
  std::string sign = "=";
  if (statement.is(Op::Update)) {
    const Op op = statement.attributes().combiner;
    const bool isPlain = byteSize(target.element()) >= 4 && !guardFor(w, target) &&
                         (op == Op::Add || op == Op::Sub || op == Op::Mul);
    if (isPlain)
      sign = fmt::format("{}=", infoOf(op).spelling);
    else
      value = Expr(op, {read(target), value});
  }
  const auto store = [&] {
    w.code.line("{} {} {}", expression(w, target), sign, expression(w, value));
  };
  if (const std::optional<Expr> guard = guardFor(w, target))
    return w.code.block("if " + expression(w, *guard), store);
  store();
}

void writeAtomic(Writer& w, const Expr& atomic) {
  constexpr std::string_view kKeepsResult = ", return_prev=True)";
  std::string text = expression(w, atomic);
  if (text.ends_with(kKeepsResult))
    text.replace(text.size() - kKeepsResult.size(), text.size(), ")");
  w.code.line("{}", text);
}

void writeBranch(Writer& w, const Stmt& branch, Write write) {
  w.code.block("if " + expression(w, branch[0]), [&] { write(w, branch[1]); });
  if (branch[2].size() != 0) w.code.block("else", [&] { write(w, branch[2]); });
}

// TileLang subtracts a loop's bounds in the counter's type, which must be signed and wide.
Stmt withWideCounter(const Stmt& loop) {
  const ElementType own = loop.variable().type().element;
  const ElementType wide = byteSize(own) < 4 ? ElementType::I32 : ElementType::I64;
  const auto widen = [&](const Expr& bound) {
    return bound.integer() ? literal(*bound.integer(), wide) : cast(bound, wide);
  };
  const Variable count = counter(loop.variable().name() + "_wide", wide);
  const Stmt narrow(Op::Let, {cast(ref(count), own)}, {.variable = loop.variable()});
  return forLoop(count, widen(loop[0]), widen(loop[1]), widen(loop[2]), block({narrow, loop[3]}),
                 loop.attributes().hints);
}

// T.Pipelined takes no step, and T.serial only a constant one.
Stmt countingTrips(const Stmt& loop) {
  const ElementType element = loop.variable().type().element;
  const Expr one = literal(1, element);
  const bool falls = loop[2].integer().value_or(1) < 0;
  const Expr stride = falls ? literal(-*loop[2].integer(), element) : loop[2];
  const Expr& low = loop[falls ? 1 : 0];
  const Expr& high = loop[falls ? 0 : 1];
  const Expr span = low.integer() == 0 ? high : Expr(Op::Sub, {high, low});
  const Variable trip = counter("trip", element);
  Expr position(Op::Mul, {ref(trip), loop[2]});
  if (loop[0].integer() != 0) position = Expr(Op::Add, {loop[0], position});
  const Stmt named(Op::Let, {position}, {.variable = loop.variable()});
  return forLoop(trip, literal(0, element), Expr(Op::CeilDiv, {span, stride}), one,
                 block({named, loop[3]}), loop.attributes().hints);
}

void writeLoop(Writer& w, const Stmt& loop, Write write) {
  const ElementType element = loop.variable().type().element;
  if (element != ElementType::I32 && element != ElementType::I64)
    return writeLoop(w, withWideCounter(loop), write);
  const std::optional<int64_t> stages = loop.hint(HintKind::Stages);
  const bool pipelines = stages && w.uniform && w.settings.uses(feature::kPipelines);
  const bool steps = loop[2].integer() != 1;
  if (steps && (pipelines || !loop[2].integer())) return writeLoop(w, countingTrips(loop), write);

  std::string range = expression(w, loop[1]);
  if (steps || loop[0].integer() != 0) range = expression(w, loop[0]) + ", " + range;
  if (steps) range += ", " + expression(w, loop[2]);
  std::string kind = "serial";
  if (pipelines) {
    kind = "Pipelined";
    range += fmt::format(", num_stages={}", w.settings.number("stages").value_or(*stages));
  } else if (const std::optional<int64_t> factor = loop.hint(HintKind::Unroll)) {
    kind = "unroll";
    const bool isExplicit =
        w.settings.is("unroll", "explicit") && loop[0].integer() && loop[1].integer();
    range += isExplicit ? ", explicit=True" : fmt::format(", unroll_factor={}", *factor);
  }
  w.signs.declare(loop);
  // A barrier would change the pipeline, and so take the blame for its faults.
  const SaveAndRestore converged(w.converged, w.converged && !pipelines);
  const SaveAndRestore pipelined(w.pipelined, stages.has_value() || w.pipelined);
  w.code.block(fmt::format("for {} in T.{}({})", w.names.of(loop.variable()), kind, range),
               [&] { write(w, loop[3]); });
}

// `write` takes the statements inside it.
void writePlain(Writer& w, const Stmt& statement, Write write) {
  switch (statement.op()) {
    case Op::Block:
      for (const Stmt& each : statement.operands()) write(w, each);
      return;
    case Op::Let: {
      w.signs.declare(statement);
      const Expr& value = statement[0];
      const bool isNumber = value.element() == ElementType::I32;
      return w.code.line("{} = {}", w.names.of(statement.variable()),
                         isNumber ? expression(w, value) : typedExpression(w, value));
    }
    case Op::Var:
      w.allocateScalar(statement.variable());
      return writeAssignment(w, assign(ref(statement.variable()), statement[0]));
    case Op::MaskedStore:
      return writePlain(w, ifElse(statement[2], assign(statement[0], statement[1])), write);
    case Op::Eval: return writeAtomic(w, statement[0]);
    case Op::If: return writeBranch(w, statement, write);
    case Op::For: return writeLoop(w, statement, write);
    case Op::While:
      return w.code.block("while " + expression(w, statement[0]), [&] { write(w, statement[1]); });
    case Op::Barrier: return w.code.line("T.sync_threads()");
    default: return writeAssignment(w, statement);
  }
}

}  // namespace

void writeScalarStatement(Writer& writer, const Stmt& statement) {
  const SaveAndRestore uniform(writer.uniform, false);
  writePlain(writer, statement, writeScalarStatement);
}

void writeStatement(Writer& writer, const Stmt& statement) {
  if (statement.is(Op::Shared)) return declareShared(writer, statement);
  const bool nests = statement.is(Op::If) || statement.is(Op::For) || statement.is(Op::While);
  if (statement.is(Op::Block) || (nests && writer.uniformity.hasUniformCondition(statement)))
    return writePlain(writer, statement, writeStatement);
  if (statement.holdsTile() || (statement.declares() && statement.variable().type().isTile()))
    return writeTileStatement(writer, statement);
  writeScalarStatement(writer, statement);
  if (contains(statement, [](const Node& node) { return node.type().isShared(); })) writer.settle();
}

}  // namespace tilefuzz::targets::tilelang
