// The right answer of a program, with all the freedom that the language leaves in it.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/kernel.h"
#include "launch/buffer.h"

namespace tilefuzz::oracle {

// An encoding, and how far from its value a right result may lie.
struct Candidate {
  uint64_t bits = 0;
  double tolerance = 0;

  bool operator==(const Candidate&) const = default;
};

// Cells of one row whose order is free. Each must hold a different one of the candidates, of which
// there are more than cells where a capacity cut the row short.
struct UnorderedRow {
  std::vector<int64_t> cells;
  std::vector<Candidate> candidates;
  // Each ticket that was not used for a store lets one cell keep what it held before.
  size_t unusedTickets = 0;
  std::vector<Candidate> before;  // For each cell. Empty if every ticket was used.
};

// What a buffer must hold after the run. Cells are numbered as they lie in memory.
struct ExpectedBuffer {
  size_t argument = 0;  // Its place among the arguments.
  ir::Geometry geometry;
  launch::Buffer contents;         // One right answer, laid out like the argument.
  std::vector<bool> written;       // Empty if no cell is. The others must keep their bits.
  std::vector<double> tolerances;  // Empty if all cells are exact.
  std::vector<UnorderedRow> unorderedRows;

  // The contents in the shape that the program declares, without the gaps between strides.
  [[nodiscard]] launch::Buffer logical() const;
};

struct Expectation {
  std::vector<launch::Argument> inputs;  // What to launch with.
  std::vector<ExpectedBuffer> buffers;   // One for each buffer parameter, in order.
  int64_t steps = 0;                     // What the run cost, in the unit of Options::stepLimit.
};

}  // namespace tilefuzz::oracle
