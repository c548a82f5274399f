// A program that is being written, from top to bottom.
//
// Those who write into it need not be sure of what they write. The builder checks each statement
// against the plan and the ranges, and `attempt` takes back all of a try in which one failed.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "generator/facts.h"
#include "generator/plan.h"
#include "generator/pool.h"

namespace tilefuzz::generator {

// An i32 from 0 that tells apart the times that a statement runs: an id, or a loop's iteration.
struct Coordinate {
  Expr index;
  int64_t extent = 1;
};

// What holds throughout the body of a branch or loop.
struct Scope {
  std::optional<Expr> condition;
  std::optional<Coordinate> iteration;
  bool divergent = false;
  bool mayNotRun = false;
  bool neverRuns = false;
};

// A row of a table of ways to write something.
template <class Way>
struct Choice {
  Way* way;
  int weight;
  double share = 1;  // Of the programs that may take it.
  std::optional<ir::Form> needs;
};

class Builder {
 public:
  using Action = std::function<void()>;

  // Writes a new body for the kernel. `facts` may know its old one.
  Builder(Random& random, Plan plan, const ir::Kernel& kernel, Facts facts);

  [[nodiscard]] Random& random() { return random_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const ir::Kernel& kernel() const { return state_.kernel; }
  [[nodiscard]] Facts& facts() { return state_.facts; }
  [[nodiscard]] Pool& pool() { return state_.pool; }
  [[nodiscard]] ir::Kernel finish() const;

  [[nodiscard]] bool has(ir::Form form) const { return plan_.limits.has(form); }
  [[nodiscard]] bool chance(Odds odds);
  // Null if the plan has none of the table's rows.
  template <class Way, size_t Size>
  [[nodiscard]] Way* choose(const std::array<Choice<Way>, Size>& table) {
    const auto* row = random_.row(table, [&](const Choice<Way>& each) {
      const auto key = static_cast<uint64_t>(&each - table.data()) + Size * Size;
      return (!each.needs || has(*each.needs)) && plan_.includes(key, each.share) ? each.weight : 0;
    });
    return row == nullptr ? nullptr : row->way;
  }

  // Where the next statement will stand.
  [[nodiscard]] size_t depth() const { return state_.blocks.size() - 1; }
  [[nodiscard]] const Scope& scope() const { return state_.blocks.back().scope; }
  [[nodiscard]] size_t position() const { return state_.blocks.back().statements.size(); }
  [[nodiscard]] std::vector<Coordinate> blockIds() const;
  [[nodiscard]] std::vector<Coordinate> iterations() const;
  // The most times that it runs in one thread.
  [[nodiscard]] int64_t repeats() const;
  [[nodiscard]] bool allowsTiles() const { return has(Feature::Rank1) && !scope().divergent; }
  [[nodiscard]] bool allowsThread() const { return has(Op::Thread) && !uniformOnly_; }
  // Whether the program is long or costly enough, or the current attempt has failed.
  [[nodiscard]] bool isFull() const;

  [[nodiscard]] Range rangeOf(const Expr& value) { return facts().rangeOf(value); }
  [[nodiscard]] bool isUniform(const ir::Node& node) const;
  // Whether the value is well typed, within the plan, defined, and uniform if it has to be.
  [[nodiscard]] bool admits(const Expr& value);
  // Runs the function, with only uniform values admitted if `wanted`.
  template <class Function>
  auto uniformIf(bool wanted, Function function) {
    const bool before = std::exchange(uniformOnly_, uniformOnly_ || wanted);
    auto result = function();
    uniformOnly_ = before;
    return result;
  }

  [[nodiscard]] std::string name(std::string_view stem);
  void addParameter(const ir::Parameter& parameter);
  void addFunction(const ir::Node& function);
  void addRecord(std::shared_ptr<const ir::Record> record);
  void addValue(const Expr& target, bool assignable, bool pending = true);
  void addMemory(Memory memory);
  void markVarying(const Variable& variable) { state_.varying.insert(variable); }

  // Adds a statement that has no body, to the scope at the given depth if one is given.
  void emit(const Stmt& statement, std::optional<size_t> atDepth = {});
  // Adds a declaration at the start of the kernel.
  void emitFirst(const Stmt& declaration);
  // Emits a `let`, and offers it to later statements.
  Expr let(const Expr& value, std::string_view stem = {});

  // A branch or loop is written in three steps: its conditions or bounds, its bodies, and itself.
  void useInHeader(const Expr& value);
  [[nodiscard]] Stmt nest(Scope inner, const Action& writeBody);
  void emitCompound(const Stmt& statement);
  // Moves a statement of the current scope down to stand right before the last.
  void moveDown(size_t position);
  // Adds a statement of a given program as it is.
  void adopt(const Stmt& statement) { state_.blocks.back().statements.push_back(statement); }

  // The body of a function, which has only these forms and sees nothing that is in scope now.
  [[nodiscard]] Stmt isolate(const ir::Forms& forms, const Action& writeBody);

  // Whether the action went through. If not, the program is as before.
  bool attempt(const Action& action);
  void fail() { state_.failed = true; }
  [[nodiscard]] bool hasFailed() const { return state_.failed; }

 private:
  struct Block {
    Scope scope;
    std::vector<Stmt> statements;
  };
  struct State {
    ir::Kernel kernel;
    Facts facts;
    Pool pool;
    std::vector<Block> blocks = {{}};
    std::vector<Stmt> firstDeclarations;
    std::set<Variable> varying;
    int names = 0;
    int statements = 0;
    int64_t instructions = 0;
    int64_t steps = 0;
    bool failed = false;
  };

  [[nodiscard]] bool isWithinPlan(const ir::Node& node) const;
  [[nodiscard]] bool keepsUniformity(const ir::Node& node) const;
  void record(const ir::Node& node);

  Random& random_;
  Plan plan_;
  State state_;
  bool uniformOnly_ = false;
};

}  // namespace tilefuzz::generator
