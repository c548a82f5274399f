// One run of a kernel. Blocks take turns, and each statement runs for all active threads at once.
//
// Nothing is restored while a violation unwinds, so afterwards the machine still knows where it
// was.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/indexing.h"
#include "ir/kernel.h"
#include "ir/uniformity.h"
#include "oracle/atomics.h"
#include "oracle/dependences.h"
#include "oracle/interpreter.h"
#include "oracle/places.h"
#include "oracle/stages.h"
#include "oracle/tickets.h"
#include "oracle/unordered.h"

namespace tilefuzz::oracle {

class Machine {
 public:
  // See atomics.h for the census.
  Machine(const ir::Kernel& kernel, const Options& options, const Census* census);

  // Both may throw a Violation. The answer lacks the inputs.
  void run(const std::vector<launch::Argument>& inputs);
  [[nodiscard]] Expectation answer(const std::vector<launch::Argument>& inputs) const;

  [[nodiscard]] Judgement explain(const Violation& violation) const;
  [[nodiscard]] Atomics& atomics() { return atomics_; }

 private:
  // What a variable stands for. A scalar has one lane, or one for each thread of the block.
  struct Binding {
    Value value;
    Region region;
    std::unique_ptr<Storage> storage;
  };
  // The lanes in which a condition holds, and those in which it fails.
  struct Split {
    Indices taken;
    Indices skipped;
  };

  // machine.cpp
  // Empty for a scalar within a tile statement.
  [[nodiscard]] std::string describeLane(size_t lane) const;
  void bindParameter(const ir::Parameter& parameter, const launch::Argument& argument);
  void allocate(const ir::Variable& buffer, ir::Geometry geometry, Value contents);
  [[nodiscard]] const Binding& lookUp(const ir::Variable& variable);
  void declare(const ir::Variable& variable, Value value);
  [[nodiscard]] Value forWholeBlock(Value value) const;
  [[nodiscard]] bool allActive() const { return std::ssize(active_) == kernel_.threads; }
  [[nodiscard]] static Split split(const Value& condition);
  // Runs `body` for just these lanes, which may not be none.
  template <class Body>
  void inLanes(const Indices& lanes, size_t count, Body body) {
    if (lanes.size() == count) return body();
    Indices outer = std::exchange(active_, pick({active_}, lanes).words);
    body();
    active_ = std::move(outer);
  }

  // statements.cpp
  void execute(const ir::Stmt& statement);
  void begin(const ir::Stmt& statement);
  void dispatch(const ir::Stmt& statement);
  void declareView(const ir::Stmt& statement);
  void assign(const ir::Stmt& statement);
  void assignElements(const ir::Stmt& statement);
  void assignVariable(const ir::Stmt& statement);
  [[nodiscard]] Value assignedValue(const ir::Stmt& statement, const std::function<Value()>& old);
  void branch(const ir::Stmt& statement);
  void branchOnCapacity(const ir::Stmt& statement, const Value& condition);
  void countedLoop(const ir::Stmt& loop);
  void conditionalLoop(const ir::Stmt& loop);
  // Notes whether what follows stands under uniform conditions, and gives the earlier state.
  [[nodiscard]] bool enterControl(const ir::Stmt& control);

  // expressions.cpp
  [[nodiscard]] Value evaluate(const ir::Expr& expr);
  // For an operand whose elements do not line up with those of the statement.
  [[nodiscard]] Value evaluateMixed(const ir::Expr& expr);
  [[nodiscard]] Value compute(const ir::Expr& expr);
  [[nodiscard]] Value unary(const ir::Expr& expr);
  // Either of an expression, or of a statement such as `+=`.
  [[nodiscard]] Value binary(const ir::Node& node, ir::Op op, Value left, Value right);
  [[nodiscard]] Value logical(const ir::Expr& expr);
  [[nodiscard]] Value ternary(const ir::Expr& expr);
  [[nodiscard]] Value select(const ir::Expr& expr);
  [[nodiscard]] Value acrossElements(const ir::Expr& expr);
  [[nodiscard]] Value call(const ir::Expr& expr);
  [[nodiscard]] Value noteComputedZeros(Value value, ElementType type) const;
  void observe(const ir::Expr& expr, const Value& value) const;

  // accesses.cpp
  [[nodiscard]] Places locate(const ir::Expr& place, bool allowTickets = false);
  [[nodiscard]] Places locateIn(const Region& region, const ir::Expr& place, bool allowTickets);
  [[nodiscard]] Places locateInTile(Region& region, const ir::Expr& index);
  void evaluateIndex(const ir::Expr& index, bool allowTickets, Places& places);
  [[nodiscard]] const ir::Indexing& indexingOf(const ir::Expr& index);
  [[nodiscard]] Indices positionsOf(const ir::Expr& integer);
  [[nodiscard]] Value evaluateFor(const Places& places, const ir::Expr& expr);
  [[nodiscard]] Access beginAccess(const Storage& storage, ir::Op op, size_t lanes);
  void track(const Storage& storage, const Indices& cells, const Access& access);
  [[nodiscard]] Value load(const ir::Expr& expr);
  [[nodiscard]] Value loadFrom(const Places& places, Value other);
  void store(const ir::Stmt& statement);
  void storeTo(Places& places, const Value& values, const Value& guard);
  [[nodiscard]] Value atomic(const ir::Expr& expr);

  const ir::Kernel& kernel_;
  const Options& options_;
  const ir::Uniformity uniformity_;
  const bool watchesZeros_;     // The sign of a zero shows only in a bitcast.
  const bool watchesProducts_;  // That a value is a product matters only after a narrowing cast.

  Steps steps_;
  Timeline timeline_;
  Atomics atomics_;
  Tickets tickets_;
  UnorderedRows unordered_;
  std::vector<StagedLoop> stagedLoops_;
  std::optional<Dependences> dependences_;
  std::unordered_map<uint64_t, Binding> bindings_;  // By variable.
  std::unordered_map<const void*, ir::Indexing> indexings_;
  int storages_ = 0;

  BlockId block_;
  Indices active_;
  bool underUniformConditions_ = true;
  int callDepth_ = 0;
  Value guard_;  // The condition of the enclosing branch, if that compares a ticket.

  // Of the running statement in the kernel's body.
  const ir::Stmt* statement_ = nullptr;
  const ir::Node* node_ = nullptr;
  size_t elementCount_ = 0;  // 0 in a scalar statement.
  Actors elements_;
  bool aligned_ = true;  // Whether lane i of the current operand goes to element i alone.
};

}  // namespace tilefuzz::oracle
