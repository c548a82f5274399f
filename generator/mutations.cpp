#include "generator/mutations.h"

#include <algorithm>
#include <array>
#include <utility>

#include "generator/hints.h"
#include "generator/terms.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using ir::Node;
using ir::Rule;
using Test = std::function<bool(const Node&)>;

// Replaces one of the nodes that pass the test.
std::optional<ir::Kernel> changeOne(const Subject& subject, const Test& suits,
                                    const ir::After& change) {
  int64_t count = 0;
  ir::visit(subject.kernel, [&](const Node& node) { count += suits(node) ? 1 : 0; });
  if (count == 0) return std::nullopt;
  int64_t left = subject.random.between(1, count);
  return ir::rewrite(subject.kernel, {}, [&](const Node& node) -> std::optional<Node> {
    return suits(node) && --left == 0 ? std::optional(change(node)) : std::nullopt;
  });
}

// Ops of one family can stand in for each other, if the types allow it.
Rule familyOf(Op op) {
  const Rule rule = ir::infoOf(op).rule;
  if (rule == Rule::Integer2 || rule == Rule::Bitwise || rule == Rule::Shift) return Rule::Numeric2;
  if (rule == Rule::Integer1 || rule == Rule::Float1) return Rule::Numeric1;
  return rule == Rule::Equality ? Rule::Order : rule;
}

bool hasRelatives(const Node& node) {
  const Rule family = familyOf(node.op());
  return family == Rule::Numeric1 || family == Rule::Numeric2 || family == Rule::Order ||
         family == Rule::Logical || family == Rule::Reduce || family == Rule::Scan ||
         family == Rule::Atomic || node.is(Op::Update);
}

std::optional<ir::Kernel> swapOperator(const Subject& subject) {
  return changeOne(subject, hasRelatives, [&](const Node& node) {
    const auto with = [&](Op op) {
      if (!node.is(Op::Update)) return Node(op, node.operands(), node.attributes());
      return ir::isCombiner(op) ? ir::update(op, node[0], node[1]) : node;
    };
    const Rule family = familyOf(node.is(Op::Update) ? node.attributes().combiner : node.op());
    const ir::OpInfo* other = subject.random.row(ir::allOps(), [&](const ir::OpInfo& info) {
      return familyOf(info.op) == family && with(info.op).type().isValid() && with(info.op) != node;
    });
    return other == nullptr ? node : with(other->op);
  });
}

std::optional<ir::Kernel> swapOperands(const Subject& subject) {
  const auto suits = [](const Node& node) {
    return node.is(Op::Sub) || node.is(Op::Select) || node.is(Op::Ternary) ||
           node.info().rule == Rule::Order || (node.is(Op::If) && node[2].size() > 0);
  };
  return changeOne(subject, suits, [](const Node& node) {
    std::vector<Node> operands = node.operands();
    std::swap(operands[operands.size() - 2], operands.back());
    return node.withOperands(operands);
  });
}

std::optional<ir::Kernel> nudgeLiteral(const Subject& subject) {
  const auto suits = [](const Node& node) { return node.is(Op::Literal) && !isBool(node); };
  return changeOne(subject, suits, [&](const Node& node) {
    const double value = toDouble(node.attributes().number);
    return constant(subject.random.pick({value + 1, value - 1, -value, -value - 2, value * 2}),
                    node.element());
  });
}

// An access to a global buffer starts further on. Enlarging the buffer is left to the caller.
std::optional<ir::Kernel> shiftAccess(const Subject& subject) {
  const auto suits = [](const Node& node) { return node.is(Op::Index) && node.type().isGlobal(); };
  return changeOne(subject, suits, [&](const Node& node) {
    const size_t position =
        subject.random.coin() ? node.size() - 1 : subject.random.between(1, node.size() - 1);
    const Node& part = node[position];
    const int64_t shift = subject.random.pick({1, 1, 2, 3, 4});
    if (part.is(Op::Slice))
      return node.withOperand(position, part.withOperand(0, plus(part[0], shift)));
    if (part.is(Op::All) && std::cmp_equal(node.size() - 1, node[0].type().rank()))
      return node.withOperand(position, ir::slice(ir::i32(shift), node[0].shape()[position - 1]));
    return part.type().isValue() ? node.withOperand(position, plus(part, shift)) : node;
  });
}

std::optional<ir::Kernel> changeHint(const Subject& subject) {
  const auto suits = [](const Node& node) {
    return node.is(Op::For) || node.is(Op::Shared) ||
           (node.is(Op::Var) && node.variable().type().isTile());
  };
  return changeOne(subject, suits, [&](const Node& node) {
    const ir::Hint hint = drawHintFor(subject.random, node);
    return node.hint(hint.kind) == hint.value ? node.withoutHint(hint.kind) : node.withHint(hint);
  });
}

// Changes the statements of one block, given the position of one that passes the test.
std::optional<ir::Kernel> changeBlock(
    const Subject& subject, const Test& suits,
    const std::function<void(std::vector<Stmt>&, size_t position)>& change) {
  const auto holdsOne = [&](const Node& node) {
    return node.is(Op::Block) && std::ranges::any_of(node.operands(), suits);
  };
  return changeOne(subject, holdsOne, [&](const Node& block) {
    std::vector<Stmt> statements = block.operands();
    change(statements, subject.random.row(statements, suits) - statements.data());
    return ir::block(statements);
  });
}

bool declaresNoName(const Stmt& statement) {
  return !statement.declares() || statement.is(Op::For);
}

std::optional<ir::Kernel> swapStatements(const Subject& subject) {
  return changeBlock(subject, &Node::isStatement, [&](std::vector<Stmt>& statements, size_t at) {
    std::swap(statements[at], statements[at == 0 ? statements.size() - 1 : at - 1]);
  });
}

std::optional<ir::Kernel> repeatStatement(const Subject& subject) {
  return changeBlock(subject, declaresNoName, [](std::vector<Stmt>& statements, size_t at) {
    statements[at] = ir::block({statements[at], ir::freshCopy(statements[at])});
  });
}

std::optional<ir::Kernel> dropStatement(const Subject& subject) {
  return changeBlock(subject, declaresNoName,
                     [](std::vector<Stmt>& statements, size_t at) { statements[at] = {}; });
}

void replaceUses(std::vector<Stmt>& statements, const Variable& variable, const Expr& value) {
  for (Stmt& statement : statements) statement = ir::substitute(statement, {{variable, value}});
}

// Compilers treat a named value and an inline expression differently.
std::optional<ir::Kernel> inlineLet(const Subject& subject) {
  const auto suits = [](const Stmt& statement) { return statement.is(Op::Let); };
  return changeBlock(subject, suits, [](std::vector<Stmt>& statements, size_t at) {
    const Stmt let = std::exchange(statements[at], {});
    replaceUses(statements, let.variable(), let[0]);
  });
}

// A named tile goes through a shared buffer, which is declared at the start of the kernel.
std::optional<ir::Kernel> stageInShared(const Subject& subject) {
  const auto suits = [](const Stmt& each) { return each.is(Op::Let) && each[0].type().isTile(); };
  Stmt declaration;
  const std::optional<ir::Kernel> result =
      changeBlock(subject, suits, [&](std::vector<Stmt>& statements, size_t at) {
        const Stmt let = statements[at];
        declaration =
            ir::shared(let.variable().name(), Type::shared(let[0].element(), let[0].shape()));
        const Expr buffer = ir::ref(declaration.variable());
        statements[at] = ir::assign(buffer, let[0]);
        for (Stmt& statement : statements)
          statement = ir::rewrite(statement, [&](const Node& node) {
            if (node.is(Op::Ref) && node.variable() == let.variable()) return ir::read(buffer);
            // An index of the tile becomes one of the buffer.
            const bool indexesIt = node.is(Op::Index) && node[0] == ir::read(buffer);
            return indexesIt ? ir::read(node.withOperand(0, buffer)) : node;
          });
      });
  if (!result) return std::nullopt;
  return result->withBody(ir::block({declaration, result->body}));
}

// clang-format off
constexpr auto kMutations = std::to_array<Weighted<Mutation*>>({
    {resizeExtent, 14}, {changeElementType, 7}, {changeLaunch, 7}, {changeContents, 5},
    {changeStrides, 2},
    {graftMotif, 12}, {regrowValue, 9}, {guardStatement, 4}, {changeTrips, 9},
    {swapOperator, 7}, {swapOperands, 2}, {nudgeLiteral, 4}, {shiftAccess, 4}, {changeHint, 8},
    {swapStatements, 6}, {repeatStatement, 2}, {dropStatement, 1}, {inlineLet, 3},
    {stageInShared, 12}});
// clang-format on

}  // namespace

std::optional<ir::Kernel> mutateOnce(const Subject& subject) {
  return subject.random.draw(kMutations)(subject);
}

}  // namespace tilefuzz::generator
