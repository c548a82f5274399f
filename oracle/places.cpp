#include "oracle/places.h"

#include <algorithm>

namespace tilefuzz::oracle {
namespace {

// A cell is the sum of one term for each axis. A term for a position that is out of bounds is so
// far below zero that the sum still tells which kind it was.
constexpr int64_t kFar = int64_t{1} << 40;
constexpr int64_t kPadding = -kFar;
constexpr int64_t kForbidden = -(kFar << 16);

bool isForbidden(int64_t term) { return term < kForbidden / 2; }

bool isWithin(int64_t position, int64_t extent) {
  return static_cast<uint64_t>(position) < static_cast<uint64_t>(extent);
}

std::vector<Coordinate> toParent(const Region& view, std::vector<Coordinate> coordinates,
                                 std::span<const int64_t> threads) {
  std::vector<Coordinate> outer;
  outer.reserve(view.windows.size());
  size_t axis = 0;
  for (const Region::Window& window : view.windows) {
    const Indices offsets = pick(window.offset, threads).words;
    if (!window.isKept) {
      outer.push_back({offsets});
      continue;
    }
    Indices& positions = outer.emplace_back(std::move(coordinates[axis])).positions;
    if (offsets.size() > positions.size()) positions.resize(offsets.size(), positions.front());
    const size_t step = offsets.size() == 1 ? 0 : 1;
    for (size_t i = 0; i < positions.size(); ++i)
      positions[i] =
          isWithin(positions[i], view.shape[axis]) ? positions[i] + offsets[i * step] : kForbidden;
    ++axis;
  }
  return outer;
}

}  // namespace

Indices toPositions(std::vector<Word> words, ElementType type) {
  if (byteSize(type) == 8)
    for (Word& word : words)
      word = static_cast<Word>(std::clamp<Integer>(integerOf(word, type), -kFar, kFar));
  return words;
}

void Places::findCells(size_t lanes) {
  const Region* root = region;
  std::vector<Coordinate> throughViews;
  if (root->parent != nullptr) throughViews = coordinates;
  for (; root->parent != nullptr; root = root->parent)
    throughViews = toParent(*root, std::move(throughViews), *threads);
  const std::vector<Coordinate>& inRoot = root == region ? coordinates : throughViews;

  for (const Coordinate& coordinate : inRoot) lanes = std::max(lanes, coordinate.positions.size());
  cells.assign(lanes, 0);
  for (size_t axis = 0; axis < inRoot.size(); ++axis) {
    const auto termOf = [extent = root->shape[axis], stride = root->strides[axis],
                         padded = root->padding.has_value()](int64_t position) {
      if (isWithin(position, extent)) return position * stride;
      return padded && !isForbidden(position) ? kPadding : kForbidden;
    };
    const Indices& positions = inRoot[axis].positions;
    if (positions.size() == lanes) {
      for (size_t i = 0; i < lanes; ++i) cells[i] += termOf(positions[i]);
    } else if (positions.size() == 1) {
      const int64_t term = termOf(positions.front());
      for (int64_t& cell : cells) cell += term;
    } else {
      Indices terms(positions.size());
      std::ranges::transform(positions, terms.begin(), termOf);
      forEachStrided(shape, broadcastStrides(inRoot[axis].shape, shape.size()),
                     [&](int64_t i, int64_t from) { cells[i] += terms[from]; });
    }
  }
}

void Places::applyMask(const Value& mask) {
  for (size_t i = 0; i < cells.size(); ++i)
    if (mask.words[i] == 0) cells[i] = kMaskedOff;
}

bool Places::isPadding(size_t lane) const {
  return cells[lane] < kMaskedOff && !isForbidden(cells[lane]);
}

void Places::requireInBounds(bool allowPadding) const {
  forEachLane(cells.size(), [&](size_t lane) {
    if (cells[lane] < kMaskedOff && !(allowPadding && isPadding(lane))) outOfBounds(lane);
  });
}

void Places::outOfBounds(size_t lane) const {
  std::vector<Coordinate> point;
  point.reserve(coordinates.size());
  for (const Coordinate& coordinate : coordinates)
    point.push_back(
        {{spread({coordinate.positions}, coordinate.shape, shape, cells.size()).words[lane]}});
  const int64_t thread = (*threads)[std::min(lane, threads->size() - 1)];
  std::string path;
  for (const Region* level = region;; level = level->parent) {
    Indices index;
    for (const Coordinate& coordinate : point) index.push_back(coordinate.positions.front());
    path += fmt::format("{}{}", level->name, showIndex(index));
    if (!std::ranges::equal(index, level->shape, isWithin) || level->parent == nullptr)
      fail(kind::kOutOfBounds, "{} is out of bounds: the shape of {} is {}", path, level->name,
           showIndex(level->shape));
    path += " = ";
    point = toParent(*level, std::move(point), {&thread, 1});
  }
}

}  // namespace tilefuzz::oracle
