#include "ir/verifier.h"

#include <algorithm>
#include <unordered_set>

#include "ir/literals.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "ir/signature_verifier.h"
#include "ir/type_rules.h"
#include "ir/uniformity.h"

namespace tilefuzz::ir {
namespace {

template <class... Args>
Problem problemAt(const Node& node, fmt::format_string<Args...> format, Args&&... args) {
  return {node.location(), fmt::format(format, std::forward<Args>(args)...)};
}

// Each variable is declared once, and used only where it is in scope, with its declared type.
class ScopeChecker {
 public:
  std::optional<Problem> check(const Kernel& kernel) {
    for (const Node& function : kernel.functions) walk(function);
    for (const Parameter& parameter : kernel.parameters) declare(parameter.variable, kernel.body);
    walk(kernel.body);
    return problem_;
  }

 private:
  void report(const Node& node, const Variable& variable, std::string_view what) {
    if (!problem_) problem_ = problemAt(node, "'{}' {}", variable.name(), what);
  }

  void declare(const Variable& variable, const Node& node) {
    if (!declared_.insert(variable).second) report(node, variable, "is declared twice");
    visible_.insert(variable);
    stack_.push_back(variable);
  }

  void use(const Node& node) {
    const auto found = visible_.find(node.variable());
    if (found == visible_.end()) return report(node, node.variable(), "is not declared here");
    if (found->type() != node.variable().type() ||
        found->arguments() != node.variable().arguments())
      report(node, node.variable(), "is used with another type than it is declared with");
  }

  void walk(const Node& node) {
    const size_t outer = stack_.size();
    if (node.is(Op::Function)) {
      for (const Variable& argument : node.variable().arguments()) declare(argument, node);
      for (const Stmt& statement : node[0].operands()) walk(statement);
      walk(node[1]);
    } else {
      for (const Node& operand : node.operands()) {
        if (node.is(Op::For) && operand.is(Op::Block)) declare(node.variable(), node);
        walk(operand);
      }
    }
    for (; stack_.size() > outer; stack_.pop_back()) visible_.erase(stack_.back());
    if (!node.variable() || node.is(Op::For)) return;
    node.declares() ? declare(node.variable(), node) : use(node);
  }

  std::unordered_set<Variable> declared_;
  std::unordered_set<Variable> visible_;
  std::vector<Variable> stack_;
  std::optional<Problem> problem_;
};

std::optional<Problem> checkHints(const Node& node) {
  const std::vector<Hint>& hints = node.attributes().hints;
  for (const Hint& hint : hints) {
    const HintInfo& info = infoOf(hint.kind);
    if (!node.is(info.statement) || (node.is(Op::Var) && !node.variable().type().isTile()))
      return problemAt(node, "the hint '{}' does not apply here", info.spelling);
    if (info.maxValue != 0 && (hint.value < 1 || hint.value > info.maxValue))
      return problemAt(node, "{} takes 1 to {}, got {}", info.spelling, info.maxValue, hint.value);
    if (std::ranges::count(hints, hint.kind, &Hint::kind) > 1)
      return problemAt(node, "the hint '{}' is given twice", info.spelling);
  }
  return std::nullopt;
}

std::optional<Problem> checkSourceNode(const Node& node, bool inFunction) {
  if (node.info().lowered) return problemAt(node, "{} is not in the language", node.info().name);
  if (node.is(Op::Literal) && !fits(node.attributes().number, node.element()))
    return problemAt(node, "{} cannot hold {}", nameOf(node.element()),
                     toString(node.attributes().number));
  if (inFunction && (node.info().rule == Rule::Id || node.is(Op::Shared) || node.is(Op::Barrier)))
    return problemAt(node, "a function sees only its arguments, so it cannot use '{}'",
                     node.info().spelling);
  if (!node.is(Op::Ref))
    if (auto problem = findShapeProblem(node.declares() ? node.variable().type() : node.type()))
      return Problem{node.location(), std::move(*problem)};
  if (auto problem = checkHints(node)) return problem;
  for (const Node& operand : node.operands())
    if (auto problem = checkSourceNode(operand, inFunction)) return problem;
  return std::nullopt;
}

std::optional<Problem> checkFunction(const Node& function) {
  const Variable& signature = function.variable();
  const auto isTile = [](const Variable& variable) { return variable.type().isTile(); };
  if (!isTile(signature) && std::ranges::none_of(signature.arguments(), isTile) &&
      contains(function, &Node::holdsTile))
    return problemAt(function, "a function that holds a tile must take or return one");
  return checkSourceNode(function, true);
}

std::optional<Problem> checkOperandsUniform(const Stmt& statement, const Uniformity& uniformity) {
  // A dropped result is no operand, and nor is a variable that is only assigned.
  const Node& user = statement.is(Op::Eval) ? statement[0] : statement;
  const bool onlyAssigned =
      statement.is(Op::Assign) && !statement[0].type().isPlace() && !statement[0].is(Op::Index);
  for (size_t i = onlyAssigned ? 1 : 0; i < user.size(); ++i) {
    const Node* varying = user[i].isStatement() ? nullptr : uniformity.findVarying(user[i]);
    if (varying != nullptr)
      return problemAt(
          *varying, "a tile statement needs uniform scalars, but '{}' may differ between threads",
          print(*varying));
  }
  return std::nullopt;
}

// `divergence` is the innermost enclosing statement whose condition is not uniform, if any.
std::optional<Problem> checkUniformity(const Stmt& statement, const Uniformity& uniformity,
                                       const Stmt* divergence) {
  const bool tile = statement.holdsTile();
  if (divergence != nullptr && (tile || statement.is(Op::Barrier) || statement.is(Op::Shared))) {
    const int line = divergence->location().line;
    return problemAt(statement, "{} needs uniform conditions, but threads may part at the '{}'{}",
                     tile ? "a tile statement" : fmt::format("'{}'", statement.info().spelling),
                     divergence->info().spelling, line > 0 ? fmt::format(" on line {}", line) : "");
  }
  if (tile)
    if (auto problem = checkOperandsUniform(statement, uniformity)) return problem;
  for (const Node& operand : statement.operands()) {
    if (!operand.isStatement()) continue;
    const bool parts = !statement.is(Op::Block) && !uniformity.hasUniformCondition(statement);
    if (auto problem = checkUniformity(operand, uniformity, parts ? &statement : divergence))
      return problem;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Problem> findTypeProblem(const Node& node) {
  if (node.type().isValid()) return std::nullopt;
  for (const Node& operand : node.operands())
    if (auto problem = findTypeProblem(operand)) return problem;
  const Result<Type> type = inferType(node.op(), node.operands(), node.attributes());
  return Problem{node.location(), type ? "this has no type" : type.error().message};
}

std::optional<std::string> findShapeProblem(const Type& type) {
  if (type.rank() > kMaxRank) return fmt::format("a tile or buffer has rank 1 to {}", kMaxRank);
  if (std::ranges::any_of(type.shape, [](int64_t extent) { return extent < 1; }))
    return "an extent must be at least 1";
  const int64_t limit = type.isGlobal() ? kMaxBufferCells : kMaxTileCells;
  if (cellCount(type.shape) <= limit) return std::nullopt;
  return fmt::format("{} has more than the limit of {} cells", toString(type), limit);
}

std::optional<Problem> verifyStructure(const Kernel& kernel) {
  for (const Node& function : kernel.functions)
    if (auto problem = findTypeProblem(function)) return problem;
  if (auto problem = findTypeProblem(kernel.body)) return problem;
  return ScopeChecker().check(kernel);
}

std::optional<Problem> verify(const Kernel& kernel) {
  if (auto problem = verifySignature(kernel)) return problem;
  if (auto problem = verifyStructure(kernel)) return problem;
  for (const Node& function : kernel.functions)
    if (auto problem = checkFunction(function)) return problem;
  if (auto problem = checkSourceNode(kernel.body, false)) return problem;
  return checkUniformity(kernel.body, Uniformity(kernel), nullptr);
}

}  // namespace tilefuzz::ir
