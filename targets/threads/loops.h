// The loops in which the threads of a block work through a tile together.
#pragma once

#include <functional>

#include "targets/threads/elements.h"
#include "targets/threads/threads.h"

namespace tilefuzz::targets::threads {

// Tells barrier insertion that all threads take one way through this branch or loop.
[[nodiscard]] ir::Stmt markedUniform(const ir::Stmt& control);

class Loops {
 public:
  // Adds what one thread does for one point.
  using Work = std::function<void(const Point&, Body&)>;

  Loops(int threads, const ThreadOptions& options, const Elements& elements)
      : threads_(threads), options_(options), elements_(elements) {}

  // One statement that does the work once for each point. Which thread takes a point depends only
  // on its position in row order and on the number of points.
  [[nodiscard]] ir::Stmt shareOut(const ir::Shape& shape, const Work& work) const;

  // Fills a shared buffer with a tile, which may be a reduction, a scan or a `dot`.
  [[nodiscard]] ir::Stmt fill(const ir::Expr& buffer, const ir::Expr& tile) const;

  // Adds the statements that reduce a tile of rank 1, and gives the result for every thread.
  [[nodiscard]] ir::Expr reduceToScalar(const ir::Expr& reduction, Body& out) const;

 private:
  // A thread's own reduction of the points from `first` on, `step` apart, along the axis. With
  // `scanned`, each partial result is stored there.
  ir::Expr fold(const ir::Expr& reduction, const Point& others, const ir::Expr& first, int step,
                Body& body, const ir::Expr* scanned = nullptr) const;
  ir::Expr multiply(const ir::Expr& dot, const Point& point, Body& body) const;
  ir::Expr reduceByHalving(const ir::Expr& reduction, Body& out) const;
  ir::Expr reduceByShuffles(const ir::Expr& reduction, Body& out) const;

  int threads_;
  ThreadOptions options_;
  const Elements& elements_;
};

}  // namespace tilefuzz::targets::threads
