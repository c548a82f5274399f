// Plots over the nights, as SVG for the page.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilefuzz::campaign::report {

struct Series {
  std::string name;
  std::string colour;                         // A class of style.css.
  std::vector<std::optional<double>> values;  // One for each night.
};

struct Plot {
  enum class Kind : uint8_t { Lines, StackedBars };

  std::string title;
  std::string unit;  // Follows each value.
  Kind kind = Kind::Lines;
  std::vector<Series> series;
};

// A `figure` element. Its axis starts at 0.
[[nodiscard]] std::string draw(const Plot& plot, const std::vector<int64_t>& nights);

}  // namespace tilefuzz::campaign::report
