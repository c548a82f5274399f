// One whole test: a kernel, its launch and its inputs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "launch/launch.h"

namespace tilefuzz::ir {

// The first contents of a parameter. No compiler may look at it.
struct Initializer {
  enum class Kind : uint8_t { Poison, Zeros, Iota, Fill, Random, List, File };

  Kind kind = Kind::Poison;
  // `Fill` has one, and is also what a scalar has. `Random` has the integers seed, lo and hi.
  // Those of `Fill` and `List` are doubles for a float type and integers for any other.
  std::vector<Number> numbers;
  std::string path;  // Of `File`, as written: relative to Kernel::folder.
};

struct Parameter {
  Variable variable;  // A global buffer or a scalar.
  Initializer initializer;
  // Where a buffer has a run-time extent: a literal or a scalar parameter for each axis.
  std::vector<Node> extents;
  // Where a buffer is not dense: likewise, the distance in cells between neighbours.
  std::vector<Node> strides;
  // Of a padded buffer: the literal that a read outside its bounds gives.
  std::optional<Node> padding;
  Location location;

  [[nodiscard]] bool isBuffer() const { return variable.type().isGlobal(); }
  // An i32 expression, for a constant extent too.
  [[nodiscard]] Node extent(int axis) const;
};

struct Kernel {
  std::string name = "kernel0";
  std::vector<std::shared_ptr<const Record>> records;
  std::vector<Node> functions;  // Each may call those before it.
  std::vector<Parameter> parameters;
  launch::Dim3 grid;
  int threads = 32;
  int subblocks = 1;
  std::vector<std::pair<std::string, std::string>> options;
  Node body;
  std::string folder;  // Of the file that it was read from.
  Location launchLocation;

  [[nodiscard]] Kernel withBody(Node newBody) const;
  // Null if the variable is no parameter.
  [[nodiscard]] const Parameter* findParameter(const Variable& variable) const;
  [[nodiscard]] const Node& function(const Variable& variable) const;
  [[nodiscard]] std::optional<std::string> option(std::string_view key) const;
};

// How a buffer parameter lies in memory, given the scalar parameters. Not for compilers.
struct Geometry {
  Shape shape;
  std::vector<int64_t> strides;

  // The cells from the first to the last, gaps included.
  [[nodiscard]] int64_t span() const;
};

[[nodiscard]] Geometry geometryOf(const Kernel& kernel, const Parameter& buffer);

// Nested statements and declarations count; blocks do not.
[[nodiscard]] int countStatements(const Kernel& kernel);
[[nodiscard]] int countNodes(const Kernel& kernel);

}  // namespace tilefuzz::ir
