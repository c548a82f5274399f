#include "generator/positions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "generator/conversions.h"
#include "generator/parameters.h"

namespace tilefuzz::generator {
namespace {

using Permutation = Expr(Builder&, const Expr& index, int64_t count);

Expr unchanged(Builder& /*b*/, const Expr& index, int64_t /*count*/) { return index; }

Expr reversed(Builder& /*b*/, const Expr& index, int64_t count) {
  return binary(Op::Sub, ir::i32(count - 1), index);
}

Expr rotated(Builder& b, const Expr& index, int64_t count) {
  const int64_t by = b.random().pick({int64_t{1}, count / 2, b.random().between(1, count - 1)});
  const Expr shift =
      b.random().coin() ? number(b, by) : b.uniformIf(true, [&] { return indexBelow(b, count); });
  return binary(Op::Rem, plus(index, shift), count);
}

Expr flipped(Builder& b, const Expr& index, int64_t count) {
  if (!isPowerOfTwo(count)) return reversed(b, index, count);
  const int64_t bits = b.random().pick({int64_t{1}, count / 2, b.random().between(1, count - 1)});
  return binary(Op::Xor, index, bits);
}

Expr strided(Builder& b, const Expr& index, int64_t count) {
  int64_t factor = b.random().pick({3, 5, 7, 9, 33});
  while (std::gcd(factor, count) != 1) ++factor;
  return binary(Op::Rem, times(index, factor), count);
}

Expr interleaved(Builder& b, const Expr& index, int64_t count) {
  const int64_t ways = b.random().pick({2, 4, 8});
  if (count % ways != 0) return rotated(b, index, count);
  return plus(times(binary(Op::Rem, index, ways), count / ways), over(index, ways));
}

constexpr auto kPermutations = std::to_array<Choice<Permutation>>({
    {unchanged, 2},
    {reversed, 5},
    {rotated, 4},
    {flipped, 2, 0.7, Op::Xor},
    {strided, 1, 0.6},
    {interleaved, 1, 0.6},
});

enum class Part : uint8_t { Whole, Slice, Position };
constexpr auto kParts =
    std::to_array<Weighted<Part>>({{Part::Whole, 4}, {Part::Slice, 5}, {Part::Position, 2}});

enum class Index : uint8_t { Literal, Parameter, Id, Value };
constexpr auto kIndices = std::to_array<Weighted<Index>>(
    {{Index::Literal, 3}, {Index::Parameter, 2}, {Index::Id, 5}, {Index::Value, 2}});

std::optional<Expr> anyScalar(Builder& b) {
  if (b.pool().values.empty()) return std::nullopt;
  const Expr value = b.random().pick(b.pool().values).value();
  return value.type().isScalar() ? std::optional(value) : std::nullopt;
}

// Where a slice starts: at a multiple of its size, or anywhere.
Expr drawSlice(Builder& b, int64_t size, int64_t extent) {
  const Expr offset = extent >= 2 * size && b.random().coin()
                          ? times(indexBelow(b, extent / size), size)
                          : indexBelow(b, extent - size + 1);
  return sliceOf(offset, size, extent);
}

int64_t drawSliceSize(Builder& b, int64_t extent) {
  const auto half = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(extent)) / 2);
  const int64_t size = b.has(Feature::RaggedTile) && b.random().coin()
                           ? b.random().pick({extent - 1, b.random().between(1, extent)})
                           : b.random().pick({half, half, half / 2});
  return std::max<int64_t>(size, 1);
}

Expr anyCell(Builder& b, const Memory& memory) {
  const int64_t cells = ir::cellCount(memory.shape);
  if (b.allowsThread() && cells > 1 && b.random().mostly()) {
    const Expr thread = permute(b, ir::leaf(Op::Thread), b.kernel().threads);
    const int64_t spare = cells - b.kernel().threads;
    const std::optional<Expr> cell =
        spare >= 0 ? plus(thread, indexBelow(b, spare + 1)) : asIndex(b, thread, cells);
    if (cell) return memory.at(unflatten(*cell, memory.shape));
  }
  std::vector<Expr> parts;
  for (const int64_t extent : memory.shape) parts.push_back(indexBelow(b, extent));
  return memory.at(parts);
}

}  // namespace

std::optional<Expr> anyId(Builder& b) {
  const std::vector<Coordinate> ids = coordinates(b, b.allowsThread());
  if (ids.empty()) return std::nullopt;
  return b.random().coin() ? ids.back().index : b.random().pick(ids).index;
}

std::vector<Coordinate> coordinates(Builder& b, bool ofEachThread) {
  std::vector<Coordinate> result = b.blockIds();
  for (const Coordinate& iteration : b.iterations()) result.push_back(iteration);
  if (ofEachThread) result.push_back({ir::leaf(Op::Thread), b.kernel().threads});
  return result;
}

Coordinate flatten(const std::vector<Coordinate>& coordinates) {
  Coordinate flat{ir::i32(0)};
  for (const auto& [index, extent] : coordinates)
    flat = {plus(times(flat.index, extent), index), flat.extent * extent};
  return flat;
}

Expr permute(Builder& b, const Expr& index, int64_t count) {
  return count == 1 ? index : b.choose(kPermutations)(b, index, count);
}

Expr indexBelow(Builder& b, int64_t extent) {
  if (extent == 1) return ir::i32(0);
  const Index kind = b.random().draw(kIndices);
  const std::optional<Expr> source = kind == Index::Id      ? anyId(b)
                                     : kind == Index::Value ? anyScalar(b)
                                                            : std::nullopt;
  if (source)
    if (const std::optional<Expr> index = asIndex(b, *source, extent)) return *index;
  const int64_t position =
      b.random().pick({int64_t{1}, extent - 1, b.random().between(0, extent - 1)});
  return kind == Index::Literal ? ir::i32(position) : number(b, position);
}

std::vector<Expr> drawParts(Builder& b, const Shape& shape) {
  const int64_t kept = b.random().between(0, std::ssize(shape) - 1);
  std::vector<Expr> parts;
  for (const int64_t extent : shape) {
    const Part part = b.random().draw(kParts);
    if (part == Part::Position && std::ssize(parts) != kept)
      parts.push_back(indexBelow(b, extent));
    else if (part == Part::Whole && shape.size() > 1)
      parts.push_back(ir::leaf(Op::All));
    else
      parts.push_back(drawSlice(b, drawSliceSize(b, extent), extent));
  }
  return parts;
}

std::optional<Expr> placeIn(Builder& b, const Memory& memory, const Shape& shape) {
  if (shape.empty()) return anyCell(b, memory);
  std::vector<Expr> parts(memory.shape.size());
  size_t left = shape.size();
  for (size_t axis = parts.size(); axis-- > 0;) {
    const int64_t extent = memory.shape[axis];
    const bool takes = left > 0 && shape[left - 1] <= extent;
    parts[axis] = takes ? drawSlice(b, shape[--left], extent) : indexBelow(b, extent);
  }
  return left == 0 ? std::optional(memory.at(parts)) : std::nullopt;
}

Expr ownCell(Builder& b, const Memory& memory) {
  const int64_t cells = ir::cellCount(memory.shape);
  const int64_t owners = std::min<int64_t>(cells, b.kernel().threads);
  const Expr thread = ir::leaf(Op::Thread);
  const Expr own = b.random().coin() ? thread : permute(b, thread, owners);
  const Expr first = b.uniformIf(true, [&] { return indexBelow(b, cells - owners + 1); });
  return memory.at(unflatten(cells == 1 ? first : plus(own, first), memory.shape));
}

std::optional<Memory> pickMemory(Builder& b, const std::function<bool(const Memory&)>& test) {
  const Memory* memory = b.random().row(b.pool().memories, [&](const Memory& each) {
    return each.hidden || !test(each) ? 0 : each.pending ? 4 : 1;
  });
  return memory == nullptr ? std::nullopt : std::optional(*memory);
}

}  // namespace tilefuzz::generator
