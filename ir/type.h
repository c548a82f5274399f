// The type of a node: a scalar, a tile, a record, or a place in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "launch/buffer.h"
#include "launch/element_type.h"

namespace tilefuzz::ir {

using Shape = std::vector<int64_t>;

inline constexpr int kMaxRank = 4;
// An extent that a scalar parameter gives. Only a buffer parameter's own type has one.
inline constexpr int64_t kRunTimeExtent = -1;

[[nodiscard]] int64_t cellCount(const Shape& shape);
// NumPy's rule.
[[nodiscard]] std::optional<Shape> broadcast(const Shape& a, const Shape& b);

struct Record {
  struct Field {
    std::string name;
    ElementType element;
  };
  std::string name;
  std::vector<Field> fields;
};

// One bit of one coordinate of an element. Axis -1 stands for no bit at all.
struct CoordinateBit {
  int axis = -1;
  int bit = 0;

  auto operator<=>(const CoordinateBit&) const = default;
};

// Where the compiler has put the elements. It is empty in source programs.
struct Layout {
  // Of a tile: the coordinate bit that each bit of the thread id gives. The rest number a thread's
  // registers. Threads that differ only in bits that give nothing hold copies.
  std::vector<CoordinateBit> threadBits;
  // Of a shared buffer: rows are `rowPadding` cells longer, and the 16-byte chunks of row r are
  // permuted by an exclusive or with r / rowsPerPhase % phases.
  int rowPadding = 0;
  int rowsPerPhase = 1;
  int phases = 1;

  bool operator==(const Layout&) const = default;
};

struct Type {
  // `None` is the type of statements and of the parts of an index that are not integers.
  // `Invalid` marks a node that breaks its type rule, and all nodes above it.
  enum class Kind : uint8_t { Invalid, None, Value, Record, Global, Shared };

  Kind kind = Kind::None;
  ElementType element = ElementType::I32;
  Shape shape;
  launch::Access access = launch::Access::InOut;  // Of a place.
  bool unordered = false;                         // Of a place.
  std::shared_ptr<const Record> record;
  Layout layout;

  [[nodiscard]] static Type value(ElementType element, Shape shape = {});
  [[nodiscard]] static Type global(ElementType element, Shape shape, launch::Access access);
  [[nodiscard]] static Type shared(ElementType element, Shape shape);
  [[nodiscard]] static Type of(std::shared_ptr<const Record> record);

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] bool isValid() const { return kind != Kind::Invalid; }
  [[nodiscard]] bool isValue() const { return kind == Kind::Value; }
  [[nodiscard]] bool isScalar() const { return isValue() && shape.empty(); }
  [[nodiscard]] bool isTile() const { return isValue() && !shape.empty(); }
  [[nodiscard]] bool isRecord() const { return kind == Kind::Record; }
  [[nodiscard]] bool isGlobal() const { return kind == Kind::Global; }
  [[nodiscard]] bool isShared() const { return kind == Kind::Shared; }
  [[nodiscard]] bool isPlace() const { return isGlobal() || isShared(); }

  // Records are equal when they are the same declaration.
  bool operator==(const Type&) const = default;
};

// As programs spell it, such as "f32[4, 100]".
[[nodiscard]] std::string toString(const Type& type);
[[nodiscard]] std::string toString(const Shape& shape);

}  // namespace tilefuzz::ir
