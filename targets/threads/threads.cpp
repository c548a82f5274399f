#include "targets/threads/threads.h"

#include <algorithm>

#include "compiler/analysis/editing.h"
#include "compiler/lowering/accesses.h"
#include "compiler/lowering/lowering_passes.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"
#include "targets/threads/copies.h"
#include "targets/threads/isolate.h"
#include "targets/threads/loops.h"

namespace tilefuzz::targets {
namespace threads {
namespace {

using namespace ir;

// In nodes for each element. Without a limit, chains of `let` would grow exponentially.
constexpr int kMostFusedCost = 24;
// Each element of an operand of `dot` is used many times.
constexpr int kMostFactorCost = 10;

bool touchesShared(const Node& root) {
  return contains(root, [](const Node& node) { return node.type().isShared(); });
}

bool fitsTensorCores(const Expr& value) {
  const auto isWhole = [](int64_t extent) { return extent % 16 == 0; };
  return value.is(Op::Dot) && isFloat(value.element()) && byteSize(value[0].element()) == 2 &&
         std::ranges::all_of(value[0].shape(), isWhole) && isWhole(value.shape()[1]);
}

// Whether each element of the value reads the target's variable only where it will be written.
bool readsOnlyInPlace(const Expr& value, const Expr& target) {
  if (!uses(value, baseOf(target))) return true;
  if (value == target) return !isGather(target);
  return isElementwise(value.op()) && std::ranges::all_of(value.operands(), [&](const Expr& part) {
           return readsOnlyInPlace(part, target);
         });
}

class Lowerer {
 public:
  Lowerer(const Kernel& kernel, const ThreadOptions& options)
      : options_(options),
        wholeWarps_(kernel.threads % 32 == 0),
        copies_(kernel),
        uniformity_(kernel),
        elements_(kernel),
        loops_(kernel.threads, options, elements_) {}

  // Of a block that all threads enter.
  Stmt lowerBlock(const Stmt& block) {
    Body out;
    for (const Stmt& statement : block.operands()) lower(statement, out);
    return out.block();
  }

 private:
  void lower(const Stmt& statement, Body& out) {
    if (compiler::isControl(statement)) return control(statement, out);
    if (!statement.holdsTile()) return out.add(statement);
    if (statement.is(Op::Let)) return bind(statement, out);
    if (statement.is(Op::Var)) return store(statement.variable(), statement[0], out);
    if (statement.is(Op::Eval)) {
      return out.add(loops_.shareOut(statement[0].shape(), [&](const Point& point, Body& body) {
        body.add(statement.withOperand(0, elements_.accessAt(statement[0], point, body)));
      }));
    }
    const int64_t width = options_.vectorCopies ? copies_.widthOf(statement) : 1;
    const bool async = options_.asyncCopies && copies_.isPrefetch(statement) &&
                       width * byteSize(statement[0].element()) >= 4;
    if (async || width > 1) return copy(statement, width, async, out);
    const Stmt write = statement[0].type().isPlace() ? statement : withCopies(statement, out);
    out.add(loops_.shareOut(write[0].shape(), [&](const Point& point, Body& body) {
      body.add(elements_.accessAt(write, point, body));
    }));
  }

  void copy(const Stmt& statement, int64_t width, bool async, Body& out) {
    Shape runs = statement[0].shape();
    if (width > 1) runs.back() /= width;
    out.add(loops_.shareOut(runs, [&](Point point, Body& body) {
      if (width > 1) point.back() = Expr(Op::Mul, {point.back(), i32(width)});
      const Stmt first = elements_.accessAt(statement, point, body);
      const Attributes cells{.ints = {width}};
      body.add(async ? Stmt(Op::AsyncCopy, {first[0], first[1][0]}, cells)
                     : first.withAttributes(cells));
    }));
    if (async) out.add(block({leaf(Op::CommitCopies), Stmt(Op::WaitCopies, {}, {.ints = {0}})}));
  }

  void control(const Stmt& statement, Body& out) {
    const bool uniform = uniformity_.hasUniformCondition(statement);
    // A condition is a statement of its own, but for that of a `while` at which threads may part.
    const bool bindsHead =
        !statement.is(Op::While) && std::ranges::any_of(statement.operands(), [](const Node& part) {
          return part.isStatement() && touchesShared(part);
        });
    std::vector<Node> operands = statement.operands();
    for (Node& operand : operands) {
      if (operand.isStatement() && uniform)
        operand = lowerBlock(operand);
      else if (!operand.isStatement() && bindsHead && touchesShared(operand))
        operand = out.bind(statement.is(Op::If) ? "taken" : "bound", operand);
    }
    const Stmt lowered = statement.withOperands(std::move(operands));
    out.add(uniform ? markedUniform(lowered) : lowered);
  }

  void bind(const Stmt& binding, Body& out) {
    Expr value = binding[0];
    if (value.type().isScalar()) {
      return out.add(binding.withOperand(0, needsLoop(value) ? loops_.reduceToScalar(value, out)
                                                             : elements_.valueAt(value, {}, out)));
    }
    if (options_.fuseLets && !needsLoop(value) && !canChange(value) &&
        elements_.costOf(value) <= kMostFusedCost)
      return elements_.define(binding.variable(), value);
    if (options_.tensorCores && wholeWarps_ && fitsTensorCores(value)) {
      const Expr a = read(elements_.meaningOf(copyOf(value[0], out)));
      const Expr b = read(elements_.meaningOf(copyOf(value[1], out)));
      return out.add(assign(allocate(binding.variable(), out), value.withOperands({a, b})));
    }
    for (size_t i = 0; value.is(Op::Dot) && i < value.size(); ++i)
      if (elements_.costOf(value[i]) > kMostFactorCost)
        value = value.withOperand(i, copyOf(value[i], out));
    store(binding.variable(), value, out);
  }

  Expr allocate(const Variable& tile, Body& out) {
    const Type type = Type::shared(tile.type().element, tile.type().shape);
    elements_.define(tile, out.declare(shared(tile.name(), type)));
    return elements_.meaningOf(ref(tile));
  }

  void store(const Variable& tile, const Expr& value, Body& out) {
    out.add(loops_.fill(allocate(tile, out), value));
  }

  Expr copyOf(const Expr& tile, Body& out) {
    const Variable copy("copy", Role::Let, tile.type());
    store(copy, tile, out);
    return ref(copy);
  }

  // A `var` tile is read whole before any of it changes.
  Stmt withCopies(const Stmt& assignment, Body& out) {
    const Expr& target = assignment[0];
    std::vector<Node> parts = target.operands();
    for (size_t i = 1; i < parts.size(); ++i)
      if (uses(parts[i], baseOf(target))) parts[i] = copyOf(parts[i], out);
    const Expr& value = assignment[1];
    return assignment.withOperands({target.withOperands(std::move(parts)),
                                    readsOnlyInPlace(value, target) ? value : copyOf(value, out)});
  }

  ThreadOptions options_;
  bool wholeWarps_;
  Copies copies_;
  Uniformity uniformity_;
  Elements elements_;
  Loops loops_;
};

// Drops each barrier before which nothing has happened, since the start or since another.
Stmt withoutIdleBarriers(const Stmt& statements, bool idle) {
  std::vector<Stmt> kept;
  for (const Stmt& statement : statements.operands()) {
    if (!statement.is(Op::Barrier) || !idle) kept.push_back(statement);
    idle = statement.is(Op::Barrier) || (idle && compiler::accessesOf(statement).empty());
  }
  return block(std::move(kept));
}

Kernel withBarriers(const Kernel& kernel) {
  const Stmt body = rewrite(compiler::kInsertBarriers.twin(kernel).body, [](const Node& node) {
    return node.is(Op::Block) ? withoutIdleBarriers(node, false)
                              : node.withoutHint(HintKind::Uniform);
  });
  return kernel.withBody(withoutIdleBarriers(body, true));
}

}  // namespace
}  // namespace threads

ir::Kernel toThreads(const ir::Kernel& kernel, const ThreadOptions& options) {
  using namespace threads;
  const ir::Kernel isolated = isolateTiles(kernel);
  const ir::Stmt body = Lowerer(isolated, options).lowerBlock(isolated.body);
  return withBarriers(guardPadding(isolated.withBody(body), options.keepViews));
}

}  // namespace tilefuzz::targets
