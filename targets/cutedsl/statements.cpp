#include "targets/cutedsl/statements.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "ir/build.h"
#include "targets/cutedsl/fragments.h"
#include "targets/cutedsl/memory.h"

namespace tilefuzz::targets::cutedsl {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr int64_t kMostCopies = 8;

// Of a loop with constant bounds, or a little more.
std::optional<Integer> tripCount(const Stmt& loop) {
  const auto from = loop[0].integer();
  const auto to = loop[1].integer();
  const auto step = loop[2].integer();
  if (!from || !to || !step) return std::nullopt;
  return std::max<Integer>((*to - *from + *step - (*step > 0 ? 1 : -1)) / *step, 1);
}

}  // namespace

void Statements::function(const Stmt& function) {
  std::vector<std::string> arguments;
  for (const ir::Variable& argument : function.variable().arguments())
    arguments.push_back(module_.names().of(argument) + ": " + module_.type(argument.type()));
  code_.line("@cute.jit");
  code_.block(fmt::format("def {}({})", module_.names().of(function.variable()),
                          fmt::join(arguments, ", ")),
              [&] {
                write(function[0]);
                code_.line("return {}", expressions_.value(function[1]).text);
              });
}

Expr Statements::pin(const Expr& expr) {
  if (expr.is(Op::Literal) || expr.is(Op::All)) return expr;
  if (expr.is(Op::Slice)) return expr.withOperand(0, pin(expr[0]));
  const Stmt let = ir::let("t", expr);
  write(let);
  return ir::ref(let.variable());
}

Expr Statements::pinIndices(const Expr& target) {
  if (!target.is(Op::Index)) return target;
  std::vector<Expr> operands = target.operands();
  for (size_t position = 1; position < operands.size(); ++position)
    operands[position] = pin(operands[position]);
  return target.withOperands(std::move(operands));
}

void Statements::assign(const Expr& target, const Expr& value) {
  if (target.type().isPlace()) {
    const bool isBool = target.element() == ElementType::Bool;
    code_.line("{} = {}", expressions_.cell(target),
               expressions_.value(isBool ? ir::cast(value, ElementType::U8) : value).text);
  } else if (target.is(Op::Field)) {
    code_.line("{0} = dataclasses.replace({0}, {1}={2})", expressions_.value(target[0]).text,
               module_.field(target[0].type(), target.ints().front()),
               expressions_.value(value).text);
  } else {
    code_.line("{} = {}", module_.names().of(target.variable()), expressions_.value(value).text);
  }
}

// Python evaluates a target's indices last, and not at all under a mask that fails. Only an atomic
// can show that.
void Statements::store(const Stmt& statement) {
  const bool hasAtomic = std::ranges::any_of(statement.operands(), writesMemory);
  const Expr target = hasAtomic ? pinIndices(statement[0]) : statement[0];
  if (statement.is(Op::Assign)) return assign(target, statement[1]);
  if (statement.is(Op::MaskedStore)) {
    const Expr value = hasAtomic ? pin(statement[1]) : statement[1];
    return code_.block("if " + expressions_.condition(statement[2]).text,
                       [&] { assign(target, value); });
  }
  const Expr combined(statement.attributes().combiner, {ir::read(target), statement[1]});
  const std::optional<Operator> infix = expressions_.operatorOf(combined);
  const bool isPlainCell = target.type().isPlace() && target.element() != ElementType::Bool &&
                           style_.stages.elementTypes;
  if (!infix || !(isPlainCell || (target.is(Op::Ref) && !target.type().isPlace())))
    return assign(target, combined);
  code_.line("{} {}= {}", expressions_.value(combined[0]).text, infix->symbol,
             expressions_.operand(Expressions::rightOperand(combined)).text);
}

void Statements::branch(const Stmt& statement, std::string_view keyword) {
  code_.block(fmt::format("{} {}", keyword, expressions_.condition(statement[0]).text),
              [&] { write(statement[1]); });
  const Stmt& otherwise = statement[2];
  if (otherwise.size() == 1 && otherwise[0].is(Op::If))
    branch(otherwise[0], "elif");
  else if (otherwise.size() > 0)
    code_.block("else", [&] { write(otherwise); });
}

void Statements::whileLoop(const Expr& condition, const Stmt& body) {
  if (style_.stages.whileLoops)
    return code_.block("while " + expressions_.condition(condition).text, [&] { write(body); });
  const Stmt again = ir::var("again", condition.type(), condition);
  write(again);
  code_.block("while " + module_.names().of(again.variable()), [&] {
    write(body);
    assign(ir::ref(again.variable()), condition);
  });
}

void Statements::forAsWhile(const Stmt& loop) {
  const Expr counter = ir::ref(loop.variable());
  assign(counter, loop[0]);
  const Expr end = pin(loop[1]);
  const Expr step = pin(loop[2]);
  whileLoop(Expr(step.integer().value_or(1) > 0 ? Op::Lt : Op::Gt, {counter, end}),
            ir::block({loop[3], ir::update(Op::Add, counter, step)}));
}

void Statements::forLoop(const Stmt& loop) {
  if (const auto vector =
          style_.fragments ? asVectorLoop(loop, module_.kernel(), expressions_) : std::nullopt) {
    Fragments(*vector, module_, expressions_, code_).write();
    return write(vector->rest);
  }
  expressions_.learn(loop);
  const ElementType type = loop[0].element();
  const bool isNarrow = type == ElementType::I32;
  const bool hasRange = isNarrow || (type == ElementType::I64 && style_.version >= kWithWideRanges);
  if (!hasRange || !style_.stages.forLoops) return forAsWhile(loop);

  std::vector<std::string> arguments;
  const bool hasStep = loop[2].integer() != 1;
  for (size_t part = hasStep || loop[0].integer() != 0 ? 0 : 1; part < (hasStep ? 3 : 2); ++part)
    arguments.push_back(
        (isNarrow ? expressions_.coordinate(loop[part]) : expressions_.value(loop[part])).text);
  const Integer copies = copies_ * tripCount(loop).value_or(INT32_MAX);
  const std::optional<int64_t> unroll = loop.hint(ir::HintKind::Unroll);
  const bool inFull =
      !unroll && isNarrow && style_.loops != Style::Loops::Range && copies <= kMostCopies;
  std::string_view range = unroll || inFull ? "cutlass.range" : "range";
  if (unroll) {
    arguments.push_back(fmt::format("unroll={}", *unroll));
  } else if (inFull && style_.loops == Style::Loops::Constexpr && style_.stages.constants) {
    range = "cutlass.range_constexpr";
    expressions_.markAsPython(loop.variable());
  } else if (inFull) {
    arguments.emplace_back("unroll_full=True");
  }
  const llvm::SaveAndRestore scope(copies_, inFull ? static_cast<int64_t>(copies) : copies_);
  code_.block(fmt::format("for {} in {}({})", module_.names().of(loop.variable()), range,
                          fmt::join(arguments, ", ")),
              [&] { write(loop[3]); });
}

void Statements::write(const Stmt& statement) {
  switch (statement.op()) {
    case Op::Block:
      for (const Stmt& each : statement.operands()) write(each);
      return;
    case Op::Let: expressions_.learn(statement); [[fallthrough]];
    case Op::Var: return assign(ir::ref(statement.variable()), statement[0]);
    case Op::View: {
      const Expr place = writesMemory(statement[0]) ? pinIndices(statement[0]) : statement[0];
      return code_.line("{} = {}", module_.names().of(statement.variable()),
                        viewOf(place, module_, expressions_));
    }
    case Op::Assign:
    case Op::Update:
    case Op::MaskedStore: return store(statement);
    case Op::Eval: return code_.line("{}", expressions_.value(statement[0]).text);
    case Op::If: return branch(statement, "if");
    case Op::For: return forLoop(statement);
    case Op::While: return whileLoop(statement[0], statement[1]);
    case Op::Barrier: return code_.line("cute.arch.sync_threads()");
    default: return;  // A shared buffer, which is allocated at the top.
  }
}

}  // namespace tilefuzz::targets::cutedsl
