// A `.pto` function that is being written, and the values in it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "launch/element_type.h"

namespace tilefuzz::targets::pto {

// What the printer cannot write. It is thrown, and becomes `unsupported`.
struct Unprintable {
  std::string what;
};

// The name of the op that takes part of a tile. It also decides how the part's type is written.
enum class ViewOp : uint8_t { Subset, Subview };

struct Style {
  ViewOp viewOp = ViewOp::Subview;
  bool tilesAtTop = false;
  bool tightMemory = false;
  bool keepsBarriers = false;
  bool inSection = false;
  bool viewsByAxis = false;
  bool viewsOfRows = false;
  bool rangesByCell = false;
};

struct Scalar {
  std::string name;
  ElementType element = ElementType::I32;
};

// A value of MLIR's type `index`.
struct Index {
  std::string name;      // Empty for a constant.
  int64_t multiple = 0;  // The constant, or else a number that surely divides it.

  [[nodiscard]] bool isConstant() const { return name.empty(); }
  [[nodiscard]] bool is(int64_t value) const { return isConstant() && multiple == value; }
};

[[nodiscard]] inline Index constant(int64_t value) { return {"", value}; }

enum class Space : uint8_t { Vec, Mat, Left, Right, Acc };

// The start of a vector tile and the length of its rows are multiples of this.
inline constexpr int64_t kAlignmentBytes = 32;
inline constexpr int64_t kVectorMemoryBytes = 192 << 10;

struct Tile {
  std::string name;
  ElementType element = ElementType::F32;
  int64_t rows = 1;  // The valid ones.
  int64_t columns = 1;
  int64_t height = 1;  // With padding.
  int64_t width = 1;
  Space space = Space::Vec;
  // Whether the type leaves the valid extent to run time.
  bool openRows = false;
  bool openColumns = false;
};

[[nodiscard]] std::string_view scalarType(ElementType element);
// In memory, a bool is a byte.
[[nodiscard]] ElementType storedAs(ElementType element);
[[nodiscard]] std::string_view cellType(ElementType element);
[[nodiscard]] int64_t paddedWidth(ElementType element, int64_t columns);
[[nodiscard]] int64_t roundUp(int64_t value, int64_t multiple);

class Writer {
 public:
  explicit Writer(const Style& style) : style_(style) {}

  [[nodiscard]] const Style& style() const { return style_; }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    append(fmt::format(format, std::forward<Args>(args)...));
  }
  // Writes an op with one result, and gives its name.
  template <class... Args>
  std::string define(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fresh();
    line("{} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }
  // Writes `head`, and what `body` adds in braces.
  void region(std::string_view head, const std::function<void()>& body);
  // Likewise, as the `else` of the region that has just ended.
  void otherwise(const std::function<void()>& body);
  [[nodiscard]] std::string fresh(std::string_view stem = "");

  // Constants stand once, at the top.
  [[nodiscard]] std::string literal(std::string_view text, std::string_view type);
  [[nodiscard]] std::string nameOf(const Index& index);
  [[nodiscard]] std::string namesOf(const std::vector<Index>& indices);
  [[nodiscard]] Index add(const Index& a, const Index& b);
  [[nodiscard]] Index multiply(const Index& a, const Index& b);
  // Runs `body` for each index below `count`.
  void repeat(int64_t count, const std::function<void(const Index&)>& body);

  // The alias of its type.
  [[nodiscard]] std::string typeOf(const Tile& tile);
  // A vector tile whose rows are padded to the alignment.
  [[nodiscard]] Tile allocate(ElementType element, int64_t rows, int64_t columns);
  [[nodiscard]] Tile allocate(Tile tile);
  // `pto.NAME ins(…) outs(…)`. The scalar, if there is one, is the last input.
  void instruction(std::string_view name, const std::vector<Tile>& inputs, const Tile& result,
                   const std::optional<Scalar>& scalar = {});

  // The whole file, with what has been written as the function's body.
  [[nodiscard]] std::string module(std::string_view signature) const;

 private:
  void append(std::string_view text);

  Style style_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, std::string> literals_;
  std::vector<std::string> top_;
  std::vector<std::string> body_;
  size_t depth_ = 0;
  int names_ = 0;
};

}  // namespace tilefuzz::targets::pto
