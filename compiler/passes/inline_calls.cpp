// Replaces each call by the body of its function, and removes the functions.
//
//   fn twice(x: i32) -> i32 { let y = x + x; return y; }
//   o[0] = twice(a[0]);   =>   let x = a[0]; let y = x + x; o[0] = y;
//
// A function touches no memory and none of its caller's variables, so its body may run ahead of the
// rest of the statement. An argument is still evaluated once, in order: only an atom, or a pure
// expression that is used once, goes in unbound. A call in the arm of a lazy op stays in that arm.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/splitter.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kShareArgumentWithLocal{
    "share-argument-with-local",
    "a function's `var` that starts as a copy of an argument reuses the caller's variable",
    "function, var in a function, var as argument"};
constexpr Fault kMatchArgumentsByType{
    "match-arguments-by-type",
    "the temporaries for arguments are cached by type, so two arguments of a call share one",
    "function, two computed arguments of one type"};
constexpr std::array kFaults{kShareArgumentWithLocal, kMatchArgumentsByType};

using Arguments = std::map<Variable, Node>;
// Gives the parameters of a function the operands of a call, and returns the function's copy.
using Instantiate = std::function<Node(const Node& function, const Expr& call, Splitter&)>;

Kernel inlineAll(const Kernel& kernel, const Instantiate& instantiate) {
  Kernel result = kernel;
  const Splitter::Expand expand = [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
    if (node.is(Op::Eval) && node[0].is(Op::Call)) {
      splitter.emit(let("unused", splitter.splitOperands(node)[0]));
      return Stmt();
    }
    if (!node.is(Op::Call)) return std::nullopt;
    const Node function = freshCopy(result.function(node.variable()));
    const Node instance = instantiate(function, splitter.splitOperands(node), splitter);
    if (instance[0].size() != 0) splitter.emit(instance[0]);
    return instance[1];
  };
  for (Node& function : result.functions) {
    std::vector<Stmt> body =
        Splitter::run(block({function[0], let("result", function[1])}), expand).operands();
    const Expr returned = body.back()[0];
    body.pop_back();
    function = function.withOperands({block(std::move(body)), returned});
  }
  result = withSimplifiedBody(result, Splitter::run(kernel.body, expand));
  result.functions.clear();
  return result;
}

int countUses(const Node& function, const Variable& parameter) {
  int count = 0;
  visit(function, [&](const Node& node) { count += node.variable() == parameter; });
  return count;
}

Node shareCopiedArguments(const Node& function, Arguments& values) {
  return rewrite(function, [&](const Node& node) {
    const auto copied = node.is(Op::Var) ? values.find(node[0].variable()) : values.end();
    if (copied == values.end() || !copied->second.is(Op::Ref) || isFixed(copied->second) ||
        copied->second.type() != node.variable().type())
      return node;
    values.emplace(node.variable(), copied->second);
    return Stmt();
  });
}

Node passArguments(const Node& function, const Expr& call, Splitter& splitter,
                   const Faults& faults) {
  Arguments values;
  std::vector<Expr> temporaries;
  for (size_t i = 0; i < call.size(); ++i) {
    const Variable& parameter = function.variable().arguments()[i];
    Expr value = call[i];
    if (!isAtom(value) &&
        (value.effects() != Effects::Pure || countUses(function, parameter) > 1)) {
      const auto cached = std::ranges::find(temporaries, value.type(), &Node::type);
      if (faults.has(kMatchArgumentsByType) && cached != temporaries.end())
        value = *cached;
      else
        value = temporaries.emplace_back(splitter.bind(parameter.name(), value));
    }
    values.emplace(parameter, value);
  }
  if (!faults.has(kShareArgumentWithLocal)) return substitute(function, values);
  const Node shared = shareCopiedArguments(function, values);
  return substitute(shared, values);
}

Kernel inlineCalls(const Kernel& kernel, const Faults& faults) {
  if (kernel.functions.empty()) return kernel;
  return inlineAll(kernel, [&](const Node& function, const Expr& call, Splitter& splitter) {
    return passArguments(function, call, splitter, faults);
  });
}

Kernel bindEveryArgument(const Kernel& kernel) {
  return inlineAll(kernel, [](const Node& function, const Expr& call, Splitter& splitter) {
    Arguments values;
    for (const Variable& parameter : function.variable().arguments())
      values.emplace(parameter, splitter.bind(parameter.name(), call[values.size()]));
    return substitute(function, values);
  });
}

}  // namespace

const Pass kInlineCalls{"inline-calls", inlineCalls, bindEveryArgument, kFaults};

}  // namespace tilefuzz::compiler
