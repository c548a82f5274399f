#include "targets/tilelang/prepare.h"

#include <algorithm>
#include <map>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/splitter.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "targets/tilelang/elements.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;
using compiler::Splitter;

// Of a formula that is repeated at each use of its name.
constexpr int kMostRepeatedNodes = 24;

// Whether no statement can change it.
bool isStable(const Expr& value) {
  return !contains(value, [](const Node& node) {
    if (node.is(Op::Ref)) return node.variable().role() == Role::Var;
    return compiler::isAccess(node) && node[0].type().access != launch::Access::In;
  });
}

// TileLang names part of a buffer by slicing it wherever it is used.
class ViewResolver {
 public:
  Node resolve(const Node& root) {
    return rewrite(root, nullptr, [&](const Node& node) -> std::optional<Node> {
      if (node.is(Op::View)) return declare(node);
      if (isView(node)) return places_.at(node.variable());
      if (node.is(Op::Index) && isView(node[0])) return compose(node);
      return std::nullopt;
    });
  }

 private:
  static bool isView(const Node& node) {
    return node.is(Op::Ref) && node.variable().role() == Role::View;
  }

  Stmt declare(const Stmt& view) {
    const Node place = resolve(view[0]);
    std::vector<Stmt> offsets;
    const auto settle = [&](const Expr& offset) {
      if (offset.effects() == Effects::Pure && isStable(offset) && !offset.holdsTile())
        return offset;
      return ref(offsets.emplace_back(let(view.variable().name() + "_start", offset)).variable());
    };
    std::vector<Node> operands = place.operands();
    for (Node& part : operands) {
      if (part.is(Op::Slice))
        part = part.withOperand(0, settle(part[0]));
      else if (part.type().isScalar())
        part = settle(part);
    }
    places_.emplace(view.variable(), place.withOperands(std::move(operands)));
    return block(std::move(offsets));
  }

  Node compose(const Node& access) {
    const Node outer = places_.at(access[0].variable());
    std::vector<Node> inner;
    for (size_t i = 1; i < access.size(); ++i) inner.push_back(resolve(access[i]));
    if (outer.is(Op::Ref)) return index(outer, inner);

    std::vector<Node> parts;
    auto next = inner.begin();
    for (size_t i = 1; i < outer.size(); ++i) {
      const Node& part = outer[i];
      if (part.type().isScalar()) {
        parts.push_back(part);
        continue;
      }
      while (next->is(Op::NewAxis)) parts.push_back(*next++);
      const Node& within = *next++;
      if (within.is(Op::All))
        parts.push_back(part);
      else if (part.is(Op::All))
        parts.push_back(within);
      else if (within.is(Op::Slice))
        parts.push_back(slice(shifted(part[0], within[0]), within.ints()[0]));
      else
        parts.push_back(shifted(part[0], within));
    }
    parts.insert(parts.end(), next, inner.end());
    return index(outer[0], parts);
  }

  std::map<Variable, Node> places_;
};

// A user of TileLang writes index arithmetic inside the loop that needs it, and stores no range.
Stmt repeatRanges(const Stmt& body) {
  std::map<Variable, Node> formulas;
  const auto isData = [](const Node& node) {
    return isCollective(node) || node.is(Op::Call) || (node.is(Op::Ref) && node.holdsTile());
  };
  return rewrite(body, [&](const Node& node) {
    if (node.is(Op::Ref) && formulas.contains(node.variable())) return formulas.at(node.variable());
    if (!node.is(Op::Let) || !node[0].type().isTile() || node[0].effects() != Effects::Pure ||
        !isStable(node[0]) || contains(node[0], isData) ||
        compiler::sizeOf(node[0]) > kMostRepeatedNodes)
      return node;
    formulas.emplace(node.variable(), node[0]);
    return Stmt();
  });
}

bool needsStatement(const Node& node) {
  return isCollective(node) || isAtomic(node.op()) || node.is(Op::Call) ||
         (node.is(Op::Index) && node.type().isScalar());
}

std::string nameFor(const Expr& value) {
  if (isAtomic(value.op())) return "old";
  if (value.is(Op::Call)) return value.variable().name() + "_result";
  if (value.is(Op::Index)) return "element";
  if (value.is(Op::Dot)) return "product";
  return value.info().rule == Rule::Scan ? "scanned" : "reduced";
}

bool touchesShared(const Node& node, Effects how) {
  return contains(node, [&](const Node& each) {
    return hasAny(each.info().effects, how) && each[0].type().isShared();
  });
}

// TileLang evaluates a loop's bounds on each trip, and puts no barrier between a condition and the
// branch under it. Our language evaluates both once, as a statement of their own.
Stmt splitControl(const Stmt& control, Splitter& splitter) {
  std::vector<Node> operands = splitter.splitOperands(control).operands();
  for (Node& operand : operands) {
    if (operand.isStatement()) continue;
    if (control.is(Op::For) && !isStable(operand))
      operand = splitter.bind("bound", operand);
    else if (touchesShared(operand, Effects::Read) && touchesShared(control, Effects::Write))
      operand = splitter.bind("taken", operand);
  }
  return control.withOperands(std::move(operands));
}

Stmt isolate(const Stmt& body) {
  // Set just before the splitter comes to it: the one node that may stay inside its statement.
  const void* stays = nullptr;
  return Splitter::run(body, [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
    if (node.is(Op::For) || node.is(Op::If)) return splitControl(node, splitter);
    if (node.is(Op::Eval) && node[0].is(Op::Call))
      return let("unused", splitter.splitOperands(node[0]));
    if (node.is(Op::Let) || node.is(Op::Eval)) {
      stays = node[0].identity();
    } else if (const std::optional<Collective> whole = collectiveOf(node)) {
      stays = whole->value.identity();
    } else if (node.isStatement()) {
      const bool writesOneElement = node.info().rule == Rule::Assign && node[0].is(Op::Index);
      stays = writesOneElement ? node[0].identity() : nullptr;
    } else if (needsStatement(node)) {
      if (node.identity() != stays)
        return splitter.bind(nameFor(node), splitter.splitOperands(node));
      stays = nullptr;
    }
    return std::nullopt;
  });
}

Node isolateInFunction(const Node& function) {
  std::vector<Stmt> body = isolate(block({function[0], let("result", function[1])})).operands();
  Expr result = ref(body.back().variable());
  if (!needsStatement(body.back()[0])) {
    result = body.back()[0];
    body.pop_back();
  }
  return function.withOperands({block(std::move(body)), result});
}

bool fitsMacros(const Kernel& kernel) {
  const auto isTile = [](const Variable& each) { return each.type().isTile(); };
  return kernel.records.empty() && std::ranges::none_of(kernel.functions, [&](const Node& each) {
           return isTile(each.variable()) ||
                  std::ranges::any_of(each.variable().arguments(), isTile);
         });
}

std::optional<Op> combinerOf(const Expr& value) {
  switch (value.op()) {
    case Op::Sum:
    case Op::Dot: return Op::Add;
    case Op::ReduceMin: return Op::Min;
    case Op::ReduceMax: return Op::Max;
    default: return std::nullopt;
  }
}

}  // namespace

bool isCollective(const Node& node) {
  const Rule rule = node.info().rule;
  return rule == Rule::Reduce || rule == Rule::Scan || rule == Rule::Dot;
}

std::optional<Collective> collectiveOf(const Stmt& statement) {
  if (statement.info().rule == Rule::Bind) {
    const bool fits = statement[0].type() == statement.variable().type() &&
                      (statement.is(Op::Let) || statement[0].type().isTile());
    return fits && isCollective(statement[0]) ? std::optional(Collective{statement[0]})
                                              : std::nullopt;
  }
  if (statement.info().rule != Rule::Assign) return std::nullopt;
  const Node& target = statement[0];
  const Expr& value = statement[1];
  if (statement.is(Op::Assign) && target.type().isShared() && value.info().rule == Rule::Scan &&
      value.shape() == target.shape() && target.effects() == Effects::Pure &&
      !contains(target, needsStatement))
    return Collective{value};
  if (!target.is(Op::Ref) || !target.type().isTile()) return std::nullopt;

  const auto fits = [&](const Expr& each) {
    return isCollective(each) && each.shape() == target.shape() && !uses(each, target.variable());
  };
  if (statement.is(Op::Update))
    return fits(value) && combinerOf(value) == statement.attributes().combiner
               ? std::optional(Collective{value, true})
               : std::nullopt;
  if (fits(value)) return Collective{value};
  for (size_t side = 0; side < 2 && value.size() == 2; ++side)
    if (value[1 - side] == target && fits(value[side]) && combinerOf(value[side]) == value.op())
      return Collective{value[side], true};
  return std::nullopt;
}

Kernel prepare(const Kernel& kernel, const Settings& settings) {
  Kernel result = kernel;
  if (!fitsMacros(kernel) || settings.is("functions", "inline"))
    result = compiler::kSplitRecords.run(compiler::kInlineCalls.run(kernel, {}), {});
  for (Node& function : result.functions) function = isolateInFunction(function);
  result.body = ViewResolver().resolve(result.body);
  if (!settings.is("ranges", "fragment")) result.body = repeatRanges(result.body);
  result.body = isolate(result.body);
  return result;
}

}  // namespace tilefuzz::targets::tilelang
