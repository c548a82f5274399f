#include "oracle/tiles.h"

#include <algorithm>

#include "oracle/float_sum.h"
#include "oracle/floats.h"
#include "oracle/integers.h"
#include "oracle/violation.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

constexpr int kTf32Precision = 11;
// Hopper's tensor cores add products of 8-bit floats in about this many bits.
constexpr int kFloat8DotPrecision = 13;

// Folds each line of a tile along one axis. `add(state, i)` takes element i into a state, and
// `result(state)` gives a lane.
template <class State, class Add, class Finish>
Value fold(const ir::Expr& node, const State& empty, Add add, Finish result) {
  const ir::Shape& shape = node[0].shape();
  const int64_t length = shape[node.ints()[0]];
  const int64_t stride = denseStrides(shape)[node.ints()[0]];
  const bool scans = node.info().rule == ir::Rule::Scan;
  Value folded = Value::of({}, ir::cellCount(node.shape()));
  for (int64_t line = 0; line < ir::cellCount(shape) / length; ++line) {
    const int64_t first = line / stride * stride * length + line % stride;
    State state = empty;
    for (int64_t i = first; i < first + length * stride; i += stride) {
      add(state, i);
      if (scans) folded.set(i, result(state));
    }
    if (!scans) folded.set(line, result(state));
  }
  return folded;
}

Value sums(const ir::Expr& node, const Value& tile) {
  const ElementType type = node.element();
  if (isFloat(type))
    return fold(
        node, FloatSum(), [&](FloatSum& sum, int64_t i) { sum.add(tile[i]); },
        [&](const FloatSum& sum) { return sum.result(FloatType::of(type)); });
  return fold(
      node, IntegerSum(),
      [&](IntegerSum& sum, int64_t i) { sum.add(integerOf(tile.words[i], type)); },
      [&](const IntegerSum& sum) { return Lane{sum.result(type)}; });
}

Value extremes(const ir::Expr& node, const Value& tile) {
  const ElementType type = node.element();
  const Op op = node.is(Op::ReduceMin) ? Op::Min : Op::Max;
  if (isFloat(type) && !tile.notes.empty())
    return fold(
        node, std::optional<Lane>(),
        [&](std::optional<Lane>& best, int64_t i) {
          best = floatBinary(op, FloatType::of(type), best.value_or(tile[i]), tile[i]);
        },
        [](const std::optional<Lane>& best) { return *best; });
  return fold(
      node, std::optional<Word>(),
      [&](std::optional<Word>& best, int64_t i) {
        const Word word = tile.words[i];
        if (!best || (op == Op::Min ? isLess(word, *best, type) : isLess(*best, word, type)))
          best = word;
      },
      [](const std::optional<Word>& best) { return Lane{*best}; });
}

// An operand of `dot`, split into the matrices whose products bound the result.
struct Factor {
  std::vector<double> values;
  std::vector<double> magnitudes;
  std::vector<double> ceilings;  // The magnitudes with their errors.
  std::vector<int16_t> grains;
  std::vector<Accuracy>
      lines;  // The worst in each row of the left operand, or column of the right.
  bool exact = true;

  Factor(const ir::Expr& operand, const Value& tile, int outerAxis)
      : values(tile.size()),
        magnitudes(tile.size()),
        ceilings(tile.size()),
        grains(tile.size()),
        lines(operand.shape()[outerAxis]) {
    const ElementType type = operand.element();
    for (size_t i = 0; i < tile.size(); ++i) {
      const double value = isFloat(type) ? realOf(tile.words[i]) : tile.words[i];
      values[i] = value;
      ceilings[i] = magnitudes[i] = std::abs(value);
      grains[i] = grainOf(value);
      const Accuracy accuracy = tile.note(i).accuracy;
      if (type == ElementType::F32 && !std::isinf(value)) requireTf32(value, accuracy);
      if (accuracy == Accuracy::Exact && !std::isinf(value)) continue;
      requireOrdinary(tile[i]);
      ceilings[i] += std::max(tile.note(i).range.high - value, value - tile.note(i).range.low);
      Accuracy& line = lines[outerAxis == 0 ? i / operand.shape()[1] : i % operand.shape()[1]];
      line = std::max(line, accuracy);
      exact = false;
    }
  }

  static void requireTf32(double value, Accuracy accuracy) {
    constexpr Word kDropped =
        (Word{1} << (std::numeric_limits<double>::digits - kTf32Precision)) - 1;
    if ((wordOf(value) & kDropped) != 0 || accuracy == Accuracy::Bounded)
      fail(kind::kDotPrecision, "the operand {} of a dot is not exact in tf32", value);
  }
};

// A matrix product, in which `step(entry, x, y)` takes the place of entry + x * y.
template <class T, class Step>
std::vector<T> product(const ir::Expr& node, const std::vector<T>& left,
                       const std::vector<T>& right, T start, Step step) {
  const int64_t inner = node[0].shape()[1];
  const int64_t columns = node.shape()[1];
  std::vector<T> result(ir::cellCount(node.shape()), start);
  for (int64_t row = 0; row < node.shape()[0]; ++row) {
    T* __restrict entries = &result[row * columns];
    for (int64_t k = 0; k < inner; ++k) {
      const T x = left[row * inner + k];
      const T* ys = &right[k * columns];
      for (int64_t column = 0; column < columns; ++column)
        entries[column] = step(entries[column], x, ys[column]);
    }
  }
  return result;
}

std::vector<double> product(const ir::Expr& node, const std::vector<double>& left,
                            const std::vector<double>& right) {
  return product(node, left, right, 0.0,
                 [](double sum, double x, double y) { return sum + x * y; });
}

}  // namespace

Value transpose(const ir::Expr& node, const Value& tile) {
  const Indices source = denseStrides(node[0].shape());
  Indices strides;
  for (const int64_t axis : node.ints()) strides.push_back(source[axis]);
  return pick(tile, stridedOffsets(node.shape(), strides));
}

Value alongAxis(const ir::Expr& node, const Value& tile) {
  return node.is(Op::Sum) || node.is(Op::Cumsum) ? sums(node, tile) : extremes(node, tile);
}

// Doubles serve for integers too: a sum that they cannot hold exactly overflows i32 anyway.
Value dot(const ir::Expr& node, const Value& left, const Value& right) {
  const Factor a(node[0], left, 0);
  const Factor b(node[1], right, 1);
  const std::vector<double> values = product(node, a.values, b.values);
  const std::vector<double> magnitudes = product(node, a.magnitudes, b.magnitudes);
  Value result = Value::of({}, values.size());
  if (!isFloat(node.element())) {
    forEachLane(result.size(), [&](size_t i) {
      IntegerSum sum;
      sum.add(static_cast<Integer>((values[i] + magnitudes[i]) / 2));
      sum.add(static_cast<Integer>((values[i] - magnitudes[i]) / 2));
      result.words[i] = sum.result(node.element());
    });
    return result;
  }

  const std::vector<double> ceilings =
      a.exact && b.exact ? magnitudes : product(node, a.ceilings, b.ceilings);
  const std::vector<int16_t> grains =
      product(node, a.grains, b.grains, kNoGrain, [](int16_t least, int16_t x, int16_t y) {
        return std::min(least, static_cast<int16_t>(x + y));
      });
  const FloatType& type = FloatType::of(node.element());
  const int precision = byteSize(node[0].element()) == 1 ? kFloat8DotPrecision : type.precision();
  const int64_t terms = node[0].shape()[1];
  const auto columns = static_cast<uint32_t>(node.shape()[1]);
  forEachLane(result.size(), [&](uint32_t i) {
    const double error = ceilings[i] - magnitudes[i];
    const FloatSum sum = {values[i],
                          {values[i] - error, values[i] + error},
                          ceilings[i],
                          terms,
                          grains[i],
                          precision,
                          std::max(a.lines[i / columns], b.lines[i % columns])};
    result.set(i, sum.result(type));
  });
  return result;
}

}  // namespace tilefuzz::oracle
