// Accesses to new global buffers, each of which is made to measure for its access.
#pragma once

#include <optional>
#include <vector>

#include "generator/builder.h"

namespace tilefuzz::generator {

struct AccessRequest {
  launch::Access access = launch::Access::In;
  Type value;
  // The access goes to different cells for each combination of these.
  std::vector<Coordinate> coordinates;
  std::optional<ir::Initializer> contents;
  bool mayReachOutside = false;
};

struct Access {
  Expr place;
  std::optional<Expr> guard;  // Where it fails, the place is outside the buffer.
};

[[nodiscard]] Access newAccess(Builder& b, const AccessRequest& request);

// The value of a place, with a literal instead where the guard fails.
[[nodiscard]] Expr readGuarded(Builder& b, const Access& access);
// Values of exactly this type, from a new input.
// Of the request, only the contents and a wish to reach outside count.
[[nodiscard]] Expr loadInput(Builder& b, const Type& type, AccessRequest request = {});
// A place in a new output that belongs to this run of the statement alone.
[[nodiscard]] Expr newOutput(Builder& b, const Type& type);
// Emits a store of the value to a new output.
void storeOutput(Builder& b, const Expr& value);

}  // namespace tilefuzz::generator
