// What a variable of the code may hold. Tiles and tensors only say where their cells lie.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "executor/pipes/memory.h"
#include "executor/pipes/stop.h"
#include "executor/pipes/syntax.h"

namespace tilefuzz::executor::pipes {

// A constant of an enumeration.
struct Symbol {
  std::string_view name;
};

struct Pointer {
  Memory* memory = nullptr;
  int64_t address = 0;
  ElementType element = ElementType::U8;
};

// A shape, or strides in cells.
using Extents = std::array<int64_t, 5>;

// Part of global memory. Its rows run over the first four axes.
struct Tensor {
  Pointer base;
  Extents shape{};
  Extents strides{};

  [[nodiscard]] int64_t rows() const { return shape[0] * shape[1] * shape[2] * shape[3]; }
  [[nodiscard]] int64_t addressOf(int64_t row, int64_t column) const;
};

enum class Space : uint8_t { Vec, Mat, Left, Right, Acc };

struct SpaceInfo {
  std::string_view tileType;
  std::string_view name;
  int64_t bytes;
};

// The sizes are those of the A3 chips.
inline constexpr std::array<SpaceInfo, 5> kSpaces = {{{"TileType::Vec", "UB", 192 << 10},
                                                      {"TileType::Mat", "L1", 512 << 10},
                                                      {"TileType::Left", "L0A", 64 << 10},
                                                      {"TileType::Right", "L0B", 64 << 10},
                                                      {"TileType::Acc", "L0C", 128 << 10}}};

// A grid of boxes, each a grid of cells. A plain tile's boxes are single cells.
struct Tile {
  Space space = Space::Vec;
  ElementType element = ElementType::F32;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t validRows = 0;
  int64_t validColumns = 0;
  bool boxesByRow = true;
  bool cellsByRow = true;
  int64_t boxRows = 1;
  int64_t boxColumns = 1;
  std::optional<Pointer> base;  // From `TASSIGN` on.

  [[nodiscard]] bool isPlain() const { return boxRows * boxColumns == 1; }
  [[nodiscard]] const Pointer& data() const;
  [[nodiscard]] int64_t addressOf(int64_t row, int64_t column) const;
  void setValid(int64_t newRows, int64_t newColumns);
};

using Value = std::variant<std::monostate, Number, Symbol, Pointer, Extents, Tensor, Tile>;

template <class T>
[[nodiscard]] const T& as(const Value& value) {
  const T* held = std::get_if<T>(&value);
  if (held == nullptr) refuse("an operand of this kind here");
  return *held;
}

// A `Tile`, `GlobalTensor`, `Shape` or `Stride`. The arguments give what the type leaves as -1.
[[nodiscard]] Value construct(const Type& type, std::span<const Value> arguments);

}  // namespace tilefuzz::executor::pipes
