#include "executor/pipes/tiles.h"

#include <algorithm>

namespace tilefuzz::executor::pipes {
namespace {

constexpr int64_t kRunTime = -1;
constexpr int64_t kMostExtent = int64_t{1} << 31;
constexpr int64_t kMostRows = int64_t{1} << 15;
constexpr int64_t kBoxSide = 16;
constexpr int64_t kBlockBytes = 32;

// Hands out the numbers of a template, with the constructor's arguments for those it leaves open.
class Numbers {
 public:
  explicit Numbers(std::span<const Value> arguments) : left_(arguments) {}

  int64_t take(const Type& argument) {
    if (!argument.name.empty()) refuse("'{}' as an extent", argument.name);
    if (argument.number != kRunTime) return argument.number;
    if (left_.empty()) refuse("a run-time extent that is not given");
    const int64_t number = decisive(as<Number>(left_.front()));
    if (number <= -kMostExtent || number >= kMostExtent) refuse("an extent of {}", number);
    left_ = left_.subspan(1);
    return number;
  }

  void finish() const {
    if (!left_.empty()) refuse("more extents than the type leaves open");
  }

 private:
  std::span<const Value> left_;
};

ElementType elementOf(const Type& type) {
  if (!type.scalar || type.isPointer) refuse("cells of {}", type.name);
  return *type.scalar;
}

Extents makeExtents(const Type& type, std::span<const Value> arguments) {
  Extents extents{};
  if (type.arguments.size() != extents.size()) refuse("a {} without five axes", type.name);
  // The code gives either all five, or only those that are open.
  const bool givesAll = arguments.size() == extents.size();
  Numbers numbers(arguments);
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const Type& stated = type.arguments[axis];
    const int64_t given = numbers.take(givesAll ? Type{.number = kRunTime} : stated);
    extents[axis] = stated.number == kRunTime ? given : stated.number;
  }
  numbers.finish();
  return extents;
}

Tensor makeTensor(const Type& type, std::span<const Value> arguments) {
  const std::vector<Type>& parts = type.arguments;
  if (parts.size() < 3 || (arguments.size() != 1 && arguments.size() != 3))
    refuse("this form of GlobalTensor");
  if (parts.size() > 3 && parts[3].name != "Layout::ND" && parts[3].name != "Layout::DN")
    refuse("a tensor in {}", parts[3].name);
  const auto extents = [&](size_t at) {
    return arguments.size() == 1 ? makeExtents(parts[at], {}) : as<Extents>(arguments[at]);
  };
  Tensor tensor{as<Pointer>(arguments[0]), extents(1), extents(2)};
  tensor.base.element = elementOf(parts[0]);
  if (!tensor.base.memory->isGlobal()) refuse("a tensor outside global memory");
  int64_t rows = 1;
  for (const int64_t extent : std::span(tensor.shape).first(4)) {
    rows *= extent;
    if (extent < 0 || rows >= kMostExtent) refuse("a tensor with an extent of {}", extent);
  }
  return tensor;
}

void setBoxes(Tile& tile, std::string_view layout, int64_t fractalBytes) {
  if (layout == "SLayout::NoneBox") return;
  tile.cellsByRow = layout == "SLayout::RowMajor";
  const int64_t block = kBlockBytes / byteSize(tile.element);
  if (fractalBytes != 512 && fractalBytes != 1024) refuse("boxes of {} bytes", fractalBytes);
  tile.boxRows = fractalBytes == 1024 || tile.cellsByRow ? kBoxSide : block;
  tile.boxColumns = fractalBytes == 1024 || !tile.cellsByRow ? kBoxSide : block;
  if (tile.rows % tile.boxRows != 0 || tile.columns % tile.boxColumns != 0)
    refuse("a tile that is no whole number of boxes");
}

Tile makeTile(const Type& type, std::span<const Value> arguments) {
  const std::vector<Type>& parts = type.arguments;
  if (parts.size() < 4) refuse("this form of Tile");
  const auto* space = std::ranges::find(kSpaces, parts[0].name, &SpaceInfo::tileType);
  if (space == kSpaces.end()) refuse("a tile of {}", parts[0].name);
  Tile tile{static_cast<Space>(space - kSpaces.begin()), elementOf(parts[1]), parts[2].number,
            parts[3].number};
  if (std::min(tile.rows, tile.columns) < 1 || tile.rows > kMostRows ||
      tile.rows * tile.columns > space->bytes)
    refuse("a tile of {} by {}", tile.rows, tile.columns);
  tile.boxesByRow = parts.size() <= 4 || parts[4].name == "BLayout::RowMajor";
  Numbers numbers(arguments);
  const int64_t validRows = parts.size() > 5 ? numbers.take(parts[5]) : tile.rows;
  tile.setValid(validRows, parts.size() > 6 ? numbers.take(parts[6]) : tile.columns);
  numbers.finish();
  if (parts.size() > 7) setBoxes(tile, parts[7].name, parts.size() > 8 ? parts[8].number : 512);
  for (size_t at = 9; at < parts.size(); ++at)
    if (!parts[at].name.ends_with("::Null")) refuse("a tile with {}", parts[at].name);
  return tile;
}

}  // namespace

int64_t Tensor::addressOf(int64_t row, int64_t column) const {
  int64_t cell = column * strides[4];
  for (int axis = 3; axis >= 0; row /= shape[axis--]) cell += row % shape[axis] * strides[axis];
  return base.address + cell * byteSize(base.element);
}

const Pointer& Tile::data() const {
  if (!base) refuse("a tile that no TASSIGN has placed");
  return *base;
}

int64_t Tile::addressOf(int64_t row, int64_t column) const {
  if (row < 0 || column < 0 || row >= rows || column >= columns)
    refuse("cell [{}, {}] of a tile of {} by {}", row, column, rows, columns);
  const auto position = [](bool byRow, int64_t i, int64_t j, int64_t height, int64_t width) {
    return byRow ? i * width + j : j * height + i;
  };
  const int64_t cell =
      isPlain() ? position(boxesByRow, row, column, rows, columns)
                : position(boxesByRow, row / boxRows, column / boxColumns, rows / boxRows,
                           columns / boxColumns) *
                          boxRows * boxColumns +
                      position(cellsByRow, row % boxRows, column % boxColumns, boxRows, boxColumns);
  return data().address + cell * byteSize(element);
}

void Tile::setValid(int64_t newRows, int64_t newColumns) {
  if (newRows < 0 || newColumns < 0 || newRows > rows || newColumns > columns)
    refuse("{} by {} valid cells in a tile of {} by {}", newRows, newColumns, rows, columns);
  validRows = newRows;
  validColumns = newColumns;
}

Value construct(const Type& type, std::span<const Value> arguments) {
  if (type.name == "Tile") return makeTile(type, arguments);
  if (type.name == "GlobalTensor") return makeTensor(type, arguments);
  if (type.name == "Shape" || type.name == "Stride") return makeExtents(type, arguments);
  refuse("a value of {}", type.name);
}

}  // namespace tilefuzz::executor::pipes
