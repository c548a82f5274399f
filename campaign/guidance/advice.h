// What the guide of a campaign and its workers tell each other. docs/guidance.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilefuzz::campaign {

// Something that a program made the compiler do. features.h has the kinds.
using Feature = uint32_t;
using Features = std::vector<Feature>;  // In rising order.

// With none of these, the program is that of an unguided night.
struct Advice {
  std::optional<std::string> replay;  // A program to judge as it is.
  std::vector<std::string> parents;   // One to mutate, or two to cross.
  // For each branch of the compiler, how many programs have taken it.
  std::optional<std::vector<uint32_t>> taken;
  // Whether screening prefers a candidate that the early passes seem to get wrong.
  bool seeksFailures = false;
};

enum class Origin : uint8_t { Fresh, Mutant, Crossed, Replayed };

// A program that was judged, as a corpus would keep it.
struct Specimen {
  std::string program;
  Features features;
  int64_t cost = 0;  // Grows with the time that it takes to compile.
  Origin origin = Origin::Fresh;
};

}  // namespace tilefuzz::campaign
