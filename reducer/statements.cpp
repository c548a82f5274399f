// Steps that remove or replace whole statements.
#include <algorithm>
#include <map>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

// A name goes once nothing uses it, so only what does something is offered.
ir::Stmt deleteFrom(const ir::Stmt& block, Edits& edits) {
  std::vector<ir::Stmt> statements = block.operands();
  for (size_t position = statements.size(); position-- > 0;) {
    ir::Stmt& statement = statements[position];
    const bool onlyNames = statement.declares() && !statement.is(Op::For);
    if (!onlyNames && edits.takeNext()) statement = ir::block({});
    for (size_t i = statement.size(); i-- > 0;)
      if (statement[i].is(Op::Block))
        statement = statement.withOperand(i, deleteFrom(statement[i], edits));
  }
  return ir::block(std::move(statements));
}

// Adds an output with a cell for each element or thread that runs a statement, and gives the place
// to store a value of this type.
ir::Expr addOutput(ir::Kernel& kernel, const ir::Type& type, bool inTileStatement) {
  ir::Shape shape;
  std::vector<ir::Expr> parts;
  const auto addAxis = [&](int64_t extent, Op part) {
    shape.push_back(extent);
    parts.push_back(ir::leaf(part));
  };
  for (const auto& [extent, id] : {std::pair(kernel.grid.x, Op::BlockX),
                                   {kernel.grid.y, Op::BlockY},
                                   {kernel.grid.z, Op::BlockZ},
                                   {kernel.subblocks, Op::Subblock}})
    if (extent > 1) addAxis(extent, id);
  const bool whole = parts.empty() && inTileStatement;
  for (const int64_t extent : type.shape) addAxis(extent, Op::All);
  if (!inTileStatement) addAxis(kernel.threads, Op::Thread);
  if (shape.empty()) shape = {1};

  const ir::Variable output("o", ir::Role::Parameter,
                            ir::Type::global(type.element, shape, launch::Access::Out));
  kernel.parameters.push_back({output});
  return whole ? ir::ref(output) : ir::index(ir::ref(output), parts);
}

// The values that a statement computes at its top, their operands, and all that its indices are
// made of.
std::vector<ir::Expr> valuesOf(const ir::Stmt& statement) {
  std::vector<ir::Expr> values;
  const auto consider = [&](const ir::Node& node) {
    if (node.type().isValue() && node.size() > 0) values.push_back(node);
  };
  for (const ir::Node& operand : statement.operands()) {
    if (operand.isStatement()) continue;
    std::ranges::for_each(operand.operands(), consider);
    consider(operand);
    ir::visit(operand, [&](const ir::Node& inner) {
      for (size_t part = 1; inner.is(Op::Index) && part < inner.size(); ++part)
        ir::visit(inner[part], [&](const ir::Node& piece) {
          if (piece.type().isValue() && (piece.size() > 0 || piece.is(Op::Ref)))
            values.push_back(piece);
        });
    });
  }
  // A variable that is only passed on shows as well by itself.
  if (statement.info().rule == ir::Rule::Assign && statement[1].is(Op::Ref) &&
      statement[1].type().isValue())
    values.push_back(statement[1]);
  return values;
}

// Whether the statement stores to a buffer parameter that nothing reads.
bool onlyOutputs(const ir::Kernel& kernel, const ir::Stmt& statement) {
  if (!(statement.is(Op::Assign) || statement.is(Op::MaskedStore)) ||
      !statement[0].type().isGlobal())
    return false;
  return !ir::contains(kernel.body, [&](const ir::Node& node) {
    return hasAny(node.info().effects, ir::Effects::Read) &&
           ir::baseOf(node[0]) == ir::baseOf(statement[0]);
  });
}

}  // namespace

ir::Kernel deleteStatements(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel.withBody(deleteFrom(subject.kernel.body, edits));
  for (ir::Stmt& function : result.functions)
    function = function.withOperand(0, deleteFrom(function[0], edits));
  return result;
}

ir::Kernel unwrapControl(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, [](const ir::Node& node) -> std::vector<ir::Node> {
    if (node.is(Op::While)) return {node[1], ir::ifElse(node[0], node[1])};
    if (node.is(Op::For)) return {ir::substitute(node[3], {{node.variable(), node[0]}})};
    if (!node.is(Op::If)) return {};
    if (node[2].size() == 0) return {node[1]};
    if (node[1].size() == 0) return {node[2], ir::ifElse(node[0], node[2])};
    return {node[1], node[2], ir::block({node[1], node[2]})};
  });
}

ir::Kernel keepOneTrip(const Subject& subject, Edits& edits) {
  constexpr int kTripsToTry = 4;
  std::vector<ir::Parameter> counters;
  const ir::Kernel result = replaceNodes(subject.kernel, edits, [&](const ir::Node& node) {
    std::vector<ir::Stmt> trips;
    if (!node.is(Op::For) || !ir::uses(node[3], node.variable())) return trips;
    const auto start = subject.observations.find(node[0].identity());
    const std::optional<Integer> step = node[2].integer();
    if (start == subject.observations.end() || !step) return trips;
    for (int trip = 0; trip < kTripsToTry; ++trip) {
      const Integer value = std::get<Integer>(start->second.first) + trip * *step;
      const ir::Variable counter("n", ir::Role::Parameter, node.variable().type());
      counters.push_back({counter, {ir::Initializer::Kind::Fill, {value}}});
      trips.push_back(ir::substitute(node[3], {{node.variable(), ir::ref(counter)}}));
    }
    return trips;
  });
  return withThoseUsed(result, counters);
}

ir::Kernel simplifyStatements(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, [](const ir::Node& node) -> std::vector<ir::Node> {
    if (node.is(Op::Update) || node.is(Op::MaskedStore)) return {ir::assign(node[0], node[1])};
    if (node.is(Op::Eval) && ir::isAtomic(node[0].op()))
      return {ir::assign(node[0][0], node[0].operands().back()),
              ir::update(Op::Add, node[0][0], node[0].operands().back())};
    if (node.is(Op::For) && node[2].integer() != 1)
      return {node.withOperand(2, ir::literal(1, node[2].element()))};
    std::vector<ir::Stmt> atomics;
    if (node.is(Op::Let) || node.is(Op::Var) || node.is(Op::Assign))
      ir::visit(node, [&](const ir::Node& inner) {
        if (ir::isAtomic(inner.op())) atomics.emplace_back(Op::Eval, std::vector{inner});
      });
    return atomics;
  });
}

ir::Kernel exposeValues(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  bool exposed = false;
  const auto expose = [&](const ir::Node& node) -> std::optional<ir::Node> {
    if (!node.isStatement()) return node;
    if (node.is(Op::Block)) return std::nullopt;
    if (exposed) return ir::block({});
    for (const ir::Expr& value : valuesOf(node)) {
      if (!edits.takeNext()) continue;
      exposed = true;
      return ir::assign(addOutput(result, value.type(), value.holdsTile()), value);
    }
    return onlyOutputs(subject.kernel, node) ? std::optional(ir::block({})) : std::nullopt;
  };
  result.body = ir::rewrite(result.body, nullptr, expose);
  return result;
}

ir::Kernel exposeVariables(const Subject& subject, Edits& edits) {
  ir::Kernel result = subject.kernel;
  std::map<ir::Variable, ir::Expr> places;
  std::map<ir::Variable, ir::Expr> firstValues;
  const auto redirect = [&](const ir::Node& node) {
    if (node.is(Op::Var) && node.variable().type().isValue() && edits.takeNext()) {
      places.emplace(node.variable(), addOutput(result, node.variable().type(), node.holdsTile()));
      firstValues.emplace(node.variable(), node[0]);
      return ir::block({});
    }
    if (node.info().rule != ir::Rule::Assign) return node;
    if (node[0].is(Op::Ref) && places.contains(node[0].variable()))
      return ir::assign(places.at(node[0].variable()), node[1]);
    const bool passesOn = node[1].is(Op::Ref) && places.contains(node[1].variable());
    return passesOn && onlyOutputs(subject.kernel, node) ? ir::block({}) : node;
  };
  result.body = ir::substitute(ir::rewrite(result.body, redirect), firstValues);
  return result;
}

}  // namespace tilefuzz::reducer
