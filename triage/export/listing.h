// A program's inputs and its right answer as lists of words, for the forms that stand alone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/expectation.h"

namespace tilefuzz::triage {

// A word is a number, "inf", "-inf" or "nan"; or "#" and an encoding in hexadecimal; or "_" for a
// cell that has no value of its own.
using Words = std::vector<std::string>;

// A list of tolerances is empty if all are 0.
struct RowListing {
  Words cells;
  Words values;
  Words tolerances;
  size_t unusedTickets = 0;
  Words before;
  Words beforeTolerances;
};

struct BufferListing {
  std::string name;
  ElementType element = ElementType::I32;
  ir::Geometry geometry;
  Words input;
  Words expected;  // Empty if no cell has a value of its own.
  Words tolerances;
  std::vector<RowListing> rows;
};

[[nodiscard]] std::vector<BufferListing> listBuffers(const oracle::Expectation& expectation);

[[nodiscard]] std::string wordOf(uint64_t bits, ElementType element);

// A word some times over, or the integers from it on.
struct WordRun {
  std::string word;
  int64_t count = 1;
  bool ascends = false;
};

[[nodiscard]] std::vector<WordRun> runsOf(const Words& words);

// The runs as runtime/cells.h reads them: "7*3" or "2..5".
[[nodiscard]] Words abridged(const Words& words);

// Joins the items into lines of about that width.
[[nodiscard]] std::vector<std::string> fillLines(const Words& items, std::string_view separator,
                                                 size_t width);

}  // namespace tilefuzz::triage
