// What an expression evaluates to: a row of lanes, which are the elements of a tile or the active
// threads of a scalar statement. A scalar that is the same in all threads has one lane.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/type.h"
#include "oracle/number.h"

namespace tilefuzz::oracle {

// How well a float is known. An operation's result is known no better than its operands.
enum class Accuracy : uint8_t {
  Exact,
  Rounded,  // Its rounded value is certain, but a compiler may hold it with extra precision.
  Bounded,  // It comes from an approximate operation, and may be anywhere in its range.
  Special,  // A NaN or subnormal that was given. It may only be moved.
};

// Whether an exact float holds a product. A compiler may do the arithmetic under a narrowing cast
// in the narrow type, and fuse it there. The note's range then says what it may hold.
enum class Product : uint8_t {
  None,
  Wide,      // Nothing is fused in this type.
  Narrowed,  // A cast has just narrowed it, so it may be fused into an addition.
};

// How a value depends on the order of atomics.
enum class Order : uint8_t {
  Fixed,
  Arbitrary,  // The result of a contended atomic that is no ticket.
  Ticket,
  Capacity,  // Whether a ticket is below a capacity.
  Listed,    // A cell of an unordered buffer.
};

struct Interval {
  double low = 0;
  double high = 0;

  bool operator==(const Interval&) const = default;
};

// What is known of a lane beside its word. For most lanes there is nothing to note.
struct Note {
  Interval range;  // Of a rounded or bounded float, or a product: all that a compiler may hold.

  // A float sum remembers its terms, since a compiler may fold what is added later in among them.
  double magnitudes = 0;
  int32_t terms = 0;
  int16_t grain = 0;  // Each term is a multiple of 2^grain.
  uint8_t precision = 0;

  Accuracy accuracy = Accuracy::Exact;
  bool signUnknown = false;  // Of a zero that was computed.
  Product product = Product::None;

  Order order = Order::Fixed;
  int32_t source = -1;   // The pool of a ticket, or the feed of a listed cell if it has one.
  int32_t position = 0;  // Which of the source's tickets.
  int32_t passing = 0;   // Of a capacity: how many of the pool's tickets are below it.

  [[nodiscard]] bool isBlank() const {
    return accuracy == Accuracy::Exact && order == Order::Fixed && terms == 0 && !signUnknown &&
           product == Product::None;
  }
  bool operator==(const Note&) const = default;
};

inline constexpr Note kBlankNote;

struct Lane {
  Word word = 0;
  Note note;

  // A number from a literal or an input.
  [[nodiscard]] static Lane given(Word word, ElementType type);

  [[nodiscard]] double real() const { return realOf(word); }
  [[nodiscard]] Interval range() const {
    return note.accuracy == Accuracy::Exact ? Interval{real(), real()} : note.range;
  }
  // How far from its word a right result in memory may lie.
  [[nodiscard]] double tolerance() const;
};

using Indices = std::vector<int64_t>;

struct Value {
  std::vector<Word> words;
  std::vector<Note> notes;    // One for each word, or none while all are blank.
  std::vector<Value> fields;  // A record has these and no words.

  [[nodiscard]] static Value of(const Lane& lane, size_t count = 1);

  [[nodiscard]] size_t size() const { return words.size(); }
  [[nodiscard]] const Note& note(size_t lane) const {
    return notes.empty() ? kBlankNote : notes[lane];
  }
  [[nodiscard]] Lane operator[](size_t lane) const { return {words[lane], note(lane)}; }
  void set(size_t lane, const Lane& value) {
    words[lane] = value.word;
    if (notes.empty() && value.note.isBlank()) return;
    if (notes.empty()) notes.resize(size());
    notes[lane] = value.note;
  }
  [[nodiscard]] bool dependsOnOrder() const;
};

// Fails if the order of atomics can change the value. `use` completes "a ticket may not …".
void requireFixed(const Note& note, std::string_view use);
void requireFixed(const Value& value, std::string_view use);

// Whether it cannot matter which of two writes comes last.
[[nodiscard]] bool interchangeable(const Lane& a, const Lane& b, ElementType type);

// The lanes at these indices. A value with one lane stays as it is.
[[nodiscard]] Value pick(const Value& value, std::span<const int64_t> indices);
// Writes lane i of `from` at indices[i] of `into`, which is first widened to `count` lanes.
void scatter(Value& into, size_t count, std::span<const int64_t> indices, const Value& from);
// Broadcasts to `count` lanes. The shapes are those of tiles, and empty for scalars.
[[nodiscard]] Value spread(Value value, const ir::Shape& from, const ir::Shape& to, size_t count);

[[nodiscard]] Indices denseStrides(const ir::Shape& shape);
// The strides with which a tile of shape `from` is read when it is broadcast to `rank` axes.
[[nodiscard]] Indices broadcastStrides(const ir::Shape& from, size_t rank);

// Calls body(i, offset) for each element i of a shape, in row order.
template <class Body>
void forEachStrided(const ir::Shape& shape, const Indices& strides, Body body) {
  std::array<int64_t, ir::kMaxRank> extent = {1, 1, 1, 1};
  std::array<int64_t, ir::kMaxRank> stride = {};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    extent[ir::kMaxRank - shape.size() + axis] = shape[axis];
    stride[ir::kMaxRank - shape.size() + axis] = strides[axis];
  }
  int64_t element = 0;
  for (int64_t a = 0; a < extent[0]; ++a)
    for (int64_t b = 0; b < extent[1]; ++b)
      for (int64_t c = 0; c < extent[2]; ++c)
        for (int64_t d = 0; d < extent[3]; ++d)
          body(element++, a * stride[0] + b * stride[1] + c * stride[2] + d * stride[3]);
}

// The offset of each element of a shape, in row order.
[[nodiscard]] Indices stridedOffsets(const ir::Shape& shape, const Indices& strides);
// The coordinates of the element at this offset, which must not lie in a gap.
[[nodiscard]] Indices coordinatesOf(int64_t offset, const ir::Shape& shape, const Indices& strides);
// Such as "[3, -1]".
[[nodiscard]] std::string showIndex(const Indices& coordinates);

}  // namespace tilefuzz::oracle
