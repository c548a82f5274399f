// Steps that do away with a name, a function or a record.
#include <algorithm>
#include <map>

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {
namespace {

using ir::Op;

bool assigns(const ir::Node& node, const ir::Variable& variable) {
  return node.info().rule == ir::Rule::Assign && ir::baseOf(node[0]) == variable;
}

ir::Expr plus(const ir::Expr& offset, const ir::Expr& position) {
  if (offset.integer() == 0) return position;
  if (position.integer() == 0) return offset;
  if (offset.integer() && position.integer())
    return ir::literal(*offset.integer() + *position.integer(), position.element());
  return {Op::Add, {ir::cast(offset, position.element()), position}};
}

// `s[a +: n][i]`, which inlining a view leaves, becomes `s[a + i]`.
ir::Node joinIndices(const ir::Node& node) {
  if (!node.is(Op::Index) || !node[0].is(Op::Index) || !node[0].type().isPlace()) return node;
  std::vector<ir::Expr> parts;
  size_t next = 1;
  const auto copyNewAxes = [&] {
    while (next < node.size() && node[next].is(Op::NewAxis)) parts.push_back(node[next++]);
  };
  for (size_t i = 1; i < node[0].size(); ++i) {
    const ir::Expr& window = node[0][i];
    if (!window.is(Op::All) && !window.is(Op::Slice)) {
      parts.push_back(window);
      continue;
    }
    copyNewAxes();
    const ir::Expr& part = node[next++];
    if (window.is(Op::All) || part.is(Op::All))
      parts.push_back(part.is(Op::All) ? window : part);
    else if (part.is(Op::Slice))
      parts.push_back(part.withOperand(0, plus(window[0], part[0])));
    else
      parts.push_back(plus(window[0], part));
  }
  copyNewAxes();
  return ir::index(node[0][0], parts);
}

ir::Expr fieldOf(const ir::Expr& record, int position,
                 const std::map<ir::Variable, std::vector<ir::Variable>>& split) {
  if (record.is(Op::MakeRecord)) return record[position];
  if (record.is(Op::Ternary))
    return record.withOperands(
        {record[0], fieldOf(record[1], position, split), fieldOf(record[2], position, split)});
  const auto found = record.is(Op::Ref) ? split.find(record.variable()) : split.end();
  return found == split.end() ? ir::field(record, position) : ir::ref(found->second[position]);
}

}  // namespace

ir::Kernel inlineNames(const Subject& subject, Edits& edits) {
  std::map<ir::Variable, ir::Expr> values;
  return ir::rewrite(subject.kernel, [&](const ir::Node& node) {
    if (node.is(Op::Ref) && values.contains(node.variable())) return values.at(node.variable());
    if (!node.is(Op::Let) && !node.is(Op::View) && !node.is(Op::Var)) return joinIndices(node);
    bool assigned = false;
    if (node.is(Op::Var))
      ir::visit(subject.kernel,
                [&](const ir::Node& n) { assigned |= assigns(n, node.variable()); });
    if (assigned || !edits.takeNext()) return node;
    values.emplace(node.variable(), node[0]);
    return ir::block({});
  });
}

ir::Kernel foldAssignments(const Subject& subject, Edits& edits) {
  return ir::rewrite(subject.kernel, [&](const ir::Node& node) {
    if (!node.is(Op::Block)) return node;
    std::vector<ir::Stmt> statements = node.operands();
    for (auto declaration = statements.begin(); declaration != statements.end(); ++declaration) {
      if (!declaration->is(Op::Var)) continue;
      const ir::Variable variable = declaration->variable();
      const auto first = std::find_if(declaration, statements.end(), [&](const ir::Stmt& later) {
        return ir::uses(later, variable);
      });
      if (first == statements.end() || !assigns(*first, variable) || !edits.takeNext()) continue;
      const ir::Expr value = first->is(Op::Assign)
                                 ? (*first)[1]
                                 : ir::Expr(first->attributes().combiner, first->operands());
      *first = declaration->withOperand(0, ir::substitute(value, {{variable, (*declaration)[0]}}));
      *declaration = ir::block({});
    }
    return ir::block(std::move(statements));
  });
}

ir::Kernel inlineCalls(const Subject& subject, Edits& edits) {
  // The bodies go before the statement that holds the call.
  std::vector<std::vector<ir::Stmt>> bodies;
  const auto before = [&](const ir::Node& node) {
    if (node.isStatement()) bodies.emplace_back();
    return std::nullopt;
  };
  const auto after = [&](const ir::Node& node) {
    if (node.isStatement()) {
      std::vector<ir::Stmt> hoisted = std::move(bodies.back());
      bodies.pop_back();
      if (hoisted.empty()) return node;
      hoisted.insert(node.is(Op::Function) ? hoisted.begin() : hoisted.end(),
                     node.is(Op::Function) ? node[0] : node);
      return node.is(Op::Function) ? node.withOperand(0, ir::block(hoisted)) : ir::block(hoisted);
    }
    if (!node.is(Op::Call) || !edits.takeNext()) return node;
    std::map<ir::Variable, ir::Expr> arguments;
    for (size_t i = 0; i < node.size(); ++i)
      arguments.emplace(node.variable().arguments()[i], node[i]);
    const ir::Stmt function =
        ir::substitute(ir::freshCopy(subject.kernel.function(node.variable())), arguments);
    bodies.back().push_back(function[0]);
    return function[1];
  };
  return ir::rewrite(subject.kernel, after, before);
}

ir::Kernel splitRecords(const Subject& subject, Edits& edits) {
  if (subject.kernel.records.empty() || !edits.takeNext()) return subject.kernel;
  std::map<ir::Variable, std::vector<ir::Variable>> split;
  return ir::rewrite(subject.kernel, [&](const ir::Node& node) {
    if (node.is(Op::Field)) return fieldOf(node[0], node.ints()[0], split);
    const bool binds = node.is(Op::Let) || node.is(Op::Var);
    if (!(binds || node.is(Op::Assign)) || !node[0].type().isRecord()) return node;
    std::vector<ir::Stmt> statements;
    const std::vector<ir::Record::Field>& fields = node[0].type().record->fields;
    for (int i = 0; i < std::ssize(fields); ++i) {
      const ir::Expr value = fieldOf(node.operands().back(), i, split);
      statements.push_back(binds ? ir::var(fields[i].name, value.type(), value)
                                 : ir::assign(fieldOf(node[0], i, split), value));
      if (binds) split[node.variable()].push_back(statements.back().variable());
    }
    return ir::block(std::move(statements));
  });
}

ir::Kernel mergeVariables(const Subject& subject, Edits& edits) {
  std::vector<ir::Variable> variables;
  variables.reserve(subject.kernel.parameters.size());
  for (const ir::Parameter& parameter : subject.kernel.parameters)
    variables.push_back(parameter.variable);
  ir::visit(subject.kernel.body, [&](const ir::Node& node) {
    if (node.declares() && !node.is(Op::For)) variables.push_back(node.variable());
  });
  for (const ir::Variable& dropped : variables)
    for (const ir::Variable& kept : variables) {
      const ir::Type& from = dropped.type();
      const ir::Type& to = kept.type();
      const bool fits = from.kind == to.kind && from.element == to.element &&
                        (from.isPlace() ? from.rank() == to.rank() : from.shape == to.shape);
      if (kept != dropped && fits && (from.isPlace() || kept < dropped) && edits.takeNext())
        return subject.kernel.withBody(
            ir::substitute(subject.kernel.body, {{dropped, ir::ref(kept)}}));
    }
  return subject.kernel;
}

}  // namespace tilefuzz::reducer
