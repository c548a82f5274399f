// Runs a program on ranges instead of values, to show cheaply that its arithmetic is defined and
// its accesses are in bounds.
//
// A variable or buffer has one range, which holds all that was ever written to it. What cannot be
// shown is a doubt. Races and unwritten cells are not its business, it trusts masks, and it follows
// a `while` only so far: the interpreter has the last word.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "generator/range.h"
#include "generator/terms.h"
#include "ir/kernel.h"

namespace tilefuzz::generator {

// No `while` that the generator writes runs more often.
inline constexpr int64_t kMaxWhileTrips = 6;

class Facts {
 public:
  // Knows the launch, the parameters and the functions, and has run nothing.
  explicit Facts(const ir::Kernel& kernel);
  void declare(const ir::Kernel& kernel, const ir::Parameter& parameter);
  void define(const ir::Node& function);
  // Gives a function's argument what is known of a value.
  void bind(const Variable& variable, const Expr& value);
  // Takes in that a variable or buffer may also hold this. Only a record has fields other than 0.
  void widen(const Variable& variable, int field, const Range& range);

  // Where an operation is in doubt, all of its type.
  [[nodiscard]] Range rangeOf(const Expr& value);
  [[nodiscard]] bool isDefined(const Expr& value);
  // Takes in a statement's effects, and returns the number of doubts. Overrunning a buffer that
  // can be enlarged is none: see `demands`.
  int run(const Stmt& statement);

  // Gives the counter of a `for` its range, and returns the most trips that the loop makes.
  int64_t enter(const Stmt& loop);
  // Narrows what the condition compares, until `retract` is given the result.
  [[nodiscard]] size_t assume(const Expr& condition, bool holds = true);
  void retract(size_t mark) { assumptions_.resize(mark); }

  // The buffer under a view; any other variable is its own.
  [[nodiscard]] Variable rootOf(const Variable& variable) const;
  // The extents that buffer parameters would need, where they have less.
  [[nodiscard]] const std::map<Variable, Shape>& demands() const { return demands_; }

 private:
  struct Buffer {
    Shape extents;
    bool padded = false;
    bool enlargeable = false;
  };
  struct Assumption {
    Expr value;
    Range bounds;
  };

  Range evaluate(const Expr& value, int field = 0);
  Range compute(const Expr& value, int field);
  Range computeElementwise(const Expr& value, int field);
  Range evaluateIf(const Expr& condition, bool holds, const Expr& value, int field);
  Range call(const Expr& value, int field);
  Range atomic(const Expr& value);
  Range lookUp(const Variable& variable, int field);
  Range orDoubt(const std::optional<Range>& range, ElementType element);
  void checkIndex(const Expr& place, bool masked = false);
  void overrun(const Expr& base, size_t axis, double last);

  void execute(const Stmt& statement);
  void executeIf(const Expr& condition, bool holds, const Stmt& body);
  void executeLoop(const Stmt& loop);
  void store(const Stmt& statement);
  void bound(const Expr& low, const Expr& high, double gap);

  launch::Dim3 grid_;
  int threads_;
  int subblocks_;
  std::map<Variable, Buffer> buffers_;
  std::map<Variable, ir::Node> functions_;
  std::map<Variable, Variable> roots_;
  std::map<std::pair<Variable, int>, Range> known_;
  std::vector<Assumption> assumptions_;
  std::map<Variable, Shape> demands_;

  bool running_ = false;  // Otherwise only a question is being answered, which changes nothing.
  int doubts_ = 0;
  int64_t widenings_ = 0;
  int64_t tripsLeft_ = 0;
};

}  // namespace tilefuzz::generator
