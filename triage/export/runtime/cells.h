// ---- The buffers, and what counts as a right answer.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace repro {

struct Type {
  int bytes;
  bool isSigned;
  int fractionBits;  // 0 for an integer.
  bool hasInfinity;
};

// A list is words with spaces between. "7*3" is 7 7 7, "2..5" is 2 3 4, and "#cd" is an encoding.
using List = std::string;

// Cells whose order is free. Each must hold a different one of the values, except that each unused
// ticket lets one cell keep what it held before.
struct Row {
  List cells;
  List values;
  List tolerances;
  size_t unusedTickets;
  List before;
  List beforeTolerances;
};

// Its lists follow the cells as they lie in memory.
struct Buffer {
  std::string name;
  Type type;
  std::vector<size_t> shape;  // Empty if the buffer has gaps, whose cells are named by number.
  List input;                 // An output starts as poison, whose bytes are 0xcd.
  List expected;              // "_" is a cell that nothing may write. Empty if all are.
  List tolerances;            // Empty if all cells are exact.
  std::vector<Row> rows;
};

using Bytes = std::vector<uint8_t>;
using Value = long double;  // It holds any integer.
using Range = std::pair<Value, Value>;

inline std::vector<std::string> expand(const List& list) {
  std::vector<std::string> words;
  std::istringstream stream(list);
  for (std::string word; stream >> word;) {
    const size_t star = word.find('*');
    const size_t dots = word.find("..");
    if (star != std::string::npos) {
      words.insert(words.end(), std::stoul(word.substr(star + 1)), word.substr(0, star));
    } else if (dots != std::string::npos) {
      const long long end = std::stoll(word.substr(dots + 2));
      for (long long n = std::stoll(word); n < end; ++n) words.push_back(std::to_string(n));
    } else {
      words.push_back(word);
    }
  }
  return words;
}

inline Value parse(const std::string& word, bool isFloat) {
  return isFloat ? std::strtod(word.c_str(), nullptr) : std::strtold(word.c_str(), nullptr);
}

inline int biasOf(Type type) { return (1 << (8 * type.bytes - type.fractionBits - 2)) - 1; }

inline Value decode(uint64_t bits, Type type) {
  const uint64_t sign = uint64_t{1} << (8 * type.bytes - 1);
  if (type.fractionBits == 0)
    return Value(bits) - (type.isSigned && bits >= sign ? 2.0L * sign : 0);
  const uint64_t one = uint64_t{1} << type.fractionBits;
  const int exponent = int(bits % sign / one);
  Value size = std::ldexp(Value(bits % one + (exponent > 0 ? one : 0)),
                          std::max(exponent, 1) - biasOf(type) - type.fractionBits);
  if (type.hasInfinity && exponent > 2 * biasOf(type)) size = bits % one == 0 ? INFINITY : NAN;
  if (bits % sign == sign - 1) size = NAN;
  return bits >= sign ? -size : size;
}

// The type has the value exactly.
inline uint64_t encode(const std::string& word, Type type) {
  if (word[0] == '#') return std::stoull(word.substr(1), nullptr, 16);
  if (type.fractionBits == 0) return std::stoull(word);
  const Value size = std::fabs(parse(word, true));
  const uint64_t sign = uint64_t{word[0] == '-'} << (8 * type.bytes - 1);
  if (std::isinf(size)) return sign | uint64_t(2 * biasOf(type) + 1) << type.fractionBits;
  const int exponent = std::max(std::ilogb(size), 1 - biasOf(type));
  return sign + (uint64_t(exponent + biasOf(type) - 1) << type.fractionBits) +
         uint64_t(std::ldexp(size, type.fractionBits - exponent));
}

inline Bytes inputOf(const Buffer& buffer) {
  Bytes bytes;
  for (const std::string& word : expand(buffer.input)) {
    const uint64_t bits = encode(word, buffer.type);
    for (int i = 0; i < buffer.type.bytes; ++i) bytes.push_back(uint8_t(bits >> 8 * i));
  }
  return bytes;
}

class Comparison {
 public:
  Comparison(const Buffer& buffer, Bytes actual)
      : buffer_(buffer), input_(inputOf(buffer)), actual_(std::move(actual)) {}

  // A line for each wrong cell.
  std::vector<std::string> complaints() const {
    std::vector<std::string> lines;
    std::set<size_t> unordered;
    for (const Row& row : buffer_.rows) {
      for (const std::string& cell : expand(row.cells)) unordered.insert(std::stoul(cell));
      for (const size_t cell : wrongIn(row))
        lines.push_back(describe(cell) +
                        ", which its unordered row should not hold, or not so often");
    }
    const std::vector<std::string> expected = expand(buffer_.expected);
    const std::vector<std::string> tolerances = expand(buffer_.tolerances);
    const std::vector<Range> ranges = rangesOf(buffer_.expected, buffer_.tolerances);
    for (size_t cell = 0; cell < input_.size() / buffer_.type.bytes; ++cell) {
      // NOLINTNEXTLINE(readability-container-contains): nvcc compiles this as C++17.
      if (unordered.count(cell) > 0) continue;
      if (expected.empty() || expected[cell] == "_") {
        if (bitsAt(actual_, cell) != bitsAt(input_, cell))
          lines.push_back(describe(cell) + ", but nothing should write it");
      } else if (!fits(cell, ranges[cell])) {
        const bool isExact = tolerances.empty() || tolerances[cell] == "0";
        lines.push_back(describe(cell) + ", expected " + expected[cell] +
                        (isExact ? "" : " within " + tolerances[cell]));
      }
    }
    return lines;
  }

 private:
  uint64_t bitsAt(const Bytes& bytes, size_t cell) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[cell * buffer_.type.bytes], buffer_.type.bytes);
    return bits;
  }

  // One NaN is as good as another.
  static Value ordered(Value value) {
    return std::isnan(value) ? std::numeric_limits<Value>::max() : value;
  }
  Value valueAt(size_t cell) const { return decode(bitsAt(actual_, cell), buffer_.type); }
  bool fits(size_t cell, Range range) const {
    return range.first <= ordered(valueAt(cell)) && ordered(valueAt(cell)) <= range.second;
  }

  std::vector<Range> rangesOf(const List& values, const List& tolerances) const {
    const std::vector<std::string> slack = expand(tolerances);
    std::vector<Range> ranges;
    for (const std::string& word : expand(values)) {
      const Value middle = ordered(parse(word, buffer_.type.fractionBits > 0));
      const Value radius = slack.empty() ? 0 : parse(slack[ranges.size()], true);
      ranges.emplace_back(middle - radius, middle + radius);
    }
    return ranges;
  }

  // In order of value, each cell takes the range that ends first. These get none.
  std::vector<size_t> unmatched(std::vector<size_t> cells, std::vector<Range> ranges) const {
    std::sort(cells.begin(), cells.end(), [&](size_t a, size_t b) {
      return std::make_pair(ordered(valueAt(a)), a) < std::make_pair(ordered(valueAt(b)), b);
    });
    std::sort(ranges.begin(), ranges.end());
    std::vector<size_t> left;
    std::multiset<Value> ends;
    size_t next = 0;
    for (const size_t cell : cells) {
      const Value value = ordered(valueAt(cell));
      while (next < ranges.size() && ranges[next].first <= value)
        ends.insert(ranges[next++].second);
      const auto end = ends.lower_bound(value);
      if (end == ends.end())
        left.push_back(cell);
      else
        ends.erase(end);
    }
    return left;
  }

  std::vector<size_t> wrongIn(const Row& row) const {
    std::vector<size_t> cells;
    for (const std::string& cell : expand(row.cells)) cells.push_back(std::stoul(cell));
    const std::vector<Range> ranges = rangesOf(row.values, row.tolerances);
    std::vector<size_t> left = unmatched(cells, ranges);
    if (left.empty() || left.size() > row.unusedTickets) return left;
    const std::vector<Range> before = rangesOf(row.before, row.beforeTolerances);
    std::vector<size_t> changed;
    for (size_t i = 0; i < cells.size(); ++i)
      if (!fits(cells[i], before[i])) changed.push_back(cells[i]);
    return unmatched(changed, ranges);
  }

  std::string describe(size_t cell) const {
    std::string index;
    size_t rest = cell;
    for (size_t axis = buffer_.shape.size(); axis-- > 0; rest /= buffer_.shape[axis])
      index.insert(0, (axis > 0 ? ", " : "") + std::to_string(rest % buffer_.shape[axis]));
    std::ostringstream text;
    text.precision(buffer_.type.fractionBits > 0 ? 3 + buffer_.type.fractionBits * 2 / 7 : 20);
    text << buffer_.name << (index.empty() ? " + " + std::to_string(cell) : "[" + index + "]")
         << " is " << valueAt(cell);
    if (bitsAt(actual_, cell) == 0xcdcdcdcdcdcdcdcd >> (64 - 8 * buffer_.type.bytes))
      text << " (poison)";
    return text.str();
  }

  const Buffer& buffer_;
  Bytes input_;
  Bytes actual_;
};

}  // namespace repro
