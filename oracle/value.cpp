#include "oracle/value.h"

#include <algorithm>
#include <numeric>

#include "oracle/violation.h"

namespace tilefuzz::oracle {

Lane Lane::given(Word word, ElementType type) {
  const double real = realOf(word);
  const bool special =
      isFloat(type) && real != 0 && !(std::abs(real) >= FloatType::of(type).leastNormal());
  return {word, {.accuracy = special ? Accuracy::Special : Accuracy::Exact}};
}

double Lane::tolerance() const {
  if (note.accuracy != Accuracy::Bounded || std::isinf(real())) return 0;
  return std::max(note.range.high - real(), real() - note.range.low);
}

Value Value::of(const Lane& lane, size_t count) {
  return {std::vector<Word>(count, lane.word),
          std::vector<Note>(lane.note.isBlank() ? 0 : count, lane.note)};
}

bool Value::dependsOnOrder() const {
  return std::ranges::any_of(notes, [](const Note& note) { return note.order != Order::Fixed; });
}

void requireFixed(const Note& note, std::string_view use) {
  switch (note.order) {
    case Order::Fixed: return;
    case Order::Arbitrary:
      fail(kind::kAtomicOrder, "the result of a contended atomic may not {}", use);
    case Order::Ticket: fail(kind::kTicketUse, "a ticket may not {}", use);
    case Order::Capacity: fail(kind::kTicketUse, "the comparison of a ticket may not {}", use);
    case Order::Listed: fail(kind::kUnorderedUse, "a cell of an unordered buffer may not {}", use);
  }
}

void requireFixed(const Value& value, std::string_view use) {
  forEachLane(value.notes.size(), [&](size_t lane) { requireFixed(value.notes[lane], use); });
}

bool interchangeable(const Lane& a, const Lane& b, ElementType type) {
  const bool equal = a.word == b.word || (isFloat(type) && a.real() == b.real());
  const bool bounded = a.note.accuracy == Accuracy::Bounded || b.note.accuracy == Accuracy::Bounded;
  return equal && a.note.source == b.note.source && a.note.position == b.note.position &&
         (!bounded || (a.note.accuracy == b.note.accuracy && a.note.range == b.note.range));
}

Value pick(const Value& value, std::span<const int64_t> indices) {
  if (value.size() == 1) return value;
  Value result;
  for (const Value& field : value.fields) result.fields.push_back(pick(field, indices));
  const auto gather = [&](auto& into, const auto& from) {
    if (from.empty()) return;
    into.resize(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) into[i] = from[indices[i]];
  };
  gather(result.words, value.words);
  gather(result.notes, value.notes);
  return result;
}

void scatter(Value& into, size_t count, std::span<const int64_t> indices, const Value& from) {
  into.fields.resize(from.fields.size());
  for (size_t i = 0; i < from.fields.size(); ++i)
    scatter(into.fields[i], count, indices, from.fields[i]);
  if (from.words.empty()) return;
  if (into.size() != count) into = Value::of(into.words.empty() ? Lane{} : into[0], count);
  const size_t step = from.size() == 1 ? 0 : 1;
  if (into.notes.empty() && from.notes.empty())
    for (size_t i = 0; i < indices.size(); ++i) into.words[indices[i]] = from.words[i * step];
  else
    for (size_t i = 0; i < indices.size(); ++i) into.set(indices[i], from[i * step]);
}

Value spread(Value value, const ir::Shape& from, const ir::Shape& to, size_t count) {
  if (value.size() == count || value.words.empty()) return value;
  if (value.size() == 1) return Value::of(value[0], count);
  return pick(value, stridedOffsets(to, broadcastStrides(from, to.size())));
}

Indices denseStrides(const ir::Shape& shape) {
  Indices strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1},
                      std::multiplies());
  return strides;
}

Indices broadcastStrides(const ir::Shape& from, size_t rank) {
  Indices strides = denseStrides(from);
  for (size_t axis = 0; axis < from.size(); ++axis)
    if (from[axis] == 1) strides[axis] = 0;
  strides.insert(strides.begin(), rank - from.size(), 0);
  return strides;
}

Indices stridedOffsets(const ir::Shape& shape, const Indices& strides) {
  Indices offsets(ir::cellCount(shape));
  forEachStrided(shape, strides, [&](int64_t i, int64_t offset) { offsets[i] = offset; });
  return offsets;
}

Indices coordinatesOf(int64_t offset, const ir::Shape& shape, const Indices& strides) {
  std::vector<size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, std::greater(), [&](size_t axis) { return strides[axis]; });
  Indices coordinates(shape.size());
  for (const size_t axis : axes) {
    if (shape[axis] == 1) continue;
    coordinates[axis] = offset / strides[axis];
    offset %= strides[axis];
  }
  return coordinates;
}

std::string showIndex(const Indices& coordinates) {
  std::string text;
  for (const int64_t coordinate : coordinates)
    text += fmt::format("{}{}", text.empty() ? "[" : ", ", coordinate);
  return text + "]";
}

}  // namespace tilefuzz::oracle
