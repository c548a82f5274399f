// Runs a model's variables, branches and loops on one trial. What its other statements do is left
// to a subclass.
#pragma once

#include <random>
#include <vector>

#include "prover/model.h"
#include "prover/trials.h"

namespace tilefuzz::prover {

class Runner {
 public:
  // `Impossible` is a run that breaks an assumption, or divides by zero.
  enum class Ending : uint8_t { Finished, Stopped, Impossible };

  // No term may be made while it lives.
  // NOLINTNEXTLINE(bugprone-random-generator-seed): each run seeds it anew.
  explicit Runner(const Model& model) : model_(model), cells_(model.terms.size()) {}
  virtual ~Runner() = default;

  // It stops after so many trips of all loops together.
  Ending run(const Block& body, const Trial& trial, int64_t mostTrips);

 protected:
  virtual void perform(const Statement& statement) = 0;
  virtual void atHead(const Statement& loop, int64_t trip) = 0;
  virtual void afterLoop() {}
  // A value that is not modelled is about to steer this branch or loop.
  virtual void beforeGuess(const Statement& /*control*/) {}
  [[nodiscard]] virtual bool variesLoads() const { return false; }

  [[nodiscard]] const Model& model() const { return model_; }
  Integer valueOf(Term term) { return evaluate(term).value; }
  // Whether it, or reaching this statement, depends on a value that is not modelled.
  bool isGuess(Term term) { return guessedControls_ > 0 || evaluate(term).isGuess; }
  void set(Term variable, Integer value, bool isGuess = false);
  void stop() { end(Ending::Stopped); }
  // From the counter's own trip on.
  Integer tripsLeft(const Range& range);

 private:
  struct Cell {
    Integer value = 0;
    uint64_t epoch = 0;  // A value holds until the next assignment.
    bool isGuess = false;
  };

  const Cell& evaluate(Term term);
  void end(Ending ending);
  void execute(const Block& block);
  void assign(const Assign& assign);
  void choose(const Choose& choose);
  void repeat(const Statement& statement, const Loop& loop);
  void under(const Statement& control, bool isGuess, const Block& block);

  const Model& model_;
  std::vector<Cell> cells_;
  std::vector<Cell> assigned_;
  uint64_t epoch_ = 1;
  std::minstd_rand random_;
  Integer memory_ = 0;
  int64_t tripsAllowed_ = 0;
  int guessedControls_ = 0;
  std::optional<Ending> ending_;
};

}  // namespace tilefuzz::prover
