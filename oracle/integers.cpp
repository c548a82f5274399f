#include "oracle/integers.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "oracle/violation.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

[[noreturn]] void overflow(Op op, Integer x, Integer y, ElementType type) {
  const ir::OpInfo& info = ir::infoOf(op);
  if (info.syntax == ir::Syntax::Infix)
    fail(kind::kSignedOverflow, "{} {} {} overflows {}", x, info.spelling, y, nameOf(type));
  fail(kind::kSignedOverflow, "{}({}, {}) overflows {}", info.spelling, x, y, nameOf(type));
}

// Computes each exact result in `Wide`, which has twice the bits of the type or more.
template <class Wide>
class BinaryOperation {
 public:
  BinaryOperation(Op op, ElementType type, std::span<Word> left, std::span<const Word> right)
      : op_(op), type_(type), left_(left), right_(right) {}

  void run() const {
    switch (op_) {
      case Op::Add: return checked([](Wide x, Wide y) { return x + y; });
      case Op::Sub: return checked([](Wide x, Wide y) { return x - y; });
      case Op::Mul: return checked([](Wide x, Wide y) { return product(x, y); });
      case Op::Div: return dividing([](Wide q, Wide, Wide) { return q; });
      case Op::Rem: return dividing([](Wide, Wide r, Wide) { return r; });
      case Op::FloorDiv: return dividing([](Wide q, Wide r, Wide y) { return q - below(r, y); });
      case Op::FloorMod:
        return dividing([](Wide, Wide r, Wide y) { return below(r, y) ? r + y : r; });
      case Op::CeilDiv: return dividing([](Wide q, Wide r, Wide y) { return q + below(r, -y); });
      case Op::Shl: return checked([&](Wide x, Wide y) { return x << shiftCount(y); });
      case Op::Shr: return each([&](Wide x, Wide y) { return x >> shiftCount(y); });
      case Op::Min: return each([](Wide x, Wide y) { return std::min(x, y); });
      case Op::Max: return each([](Wide x, Wide y) { return std::max(x, y); });
      case Op::And: return each(std::bit_and());
      case Op::Or: return each(std::bit_or());
      case Op::Xor: return each(std::bit_xor());
      case Op::Eq: return each(std::equal_to());
      case Op::Ne: return each(std::not_equal_to());
      case Op::Lt: return each(std::less());
      case Op::Le: return each(std::less_equal());
      case Op::Gt: return each(std::greater());
      case Op::Ge: return each(std::greater_equal());
      default: std::unreachable();
    }
  }

 private:
  static constexpr bool kNarrow = std::is_same_v<Wide, Word>;

  // Two unsigned operands can fill all of `Wide`, its sign bit too.
  static Wide product(Wide x, Wide y) {
    using Unsigned = std::conditional_t<kNarrow, uint64_t, __uint128_t>;
    return static_cast<Wide>(static_cast<Unsigned>(x) * static_cast<Unsigned>(y));
  }

  // Whether the exact quotient lies below the truncated one.
  static bool below(Wide remainder, Wide divisor) {
    return remainder != 0 && (remainder < 0) != (divisor < 0);
  }

  [[nodiscard]] int shiftCount(Wide count) const {
    if (count < 0 || count >= bitWidth(type_))
      fail(kind::kShiftCount, "{} cannot be shifted by {}", nameOf(type_),
           static_cast<Word>(count));
    return static_cast<int>(count);
  }

  template <class Function>
  void each(Function function) const {
    Word* left = left_.data();
    const Word* right = right_.data();
    const ElementType type = kNarrow ? ElementType::I64 : type_;
    forEachLane(left_.size(), [&](size_t i) {
      left[i] = static_cast<Word>(function(static_cast<Wide>(integerOf(left[i], type)),
                                           static_cast<Wide>(integerOf(right[i], type))));
    });
  }

  template <class Function>
  void checked(Function function) const {
    const auto least = static_cast<Wide>(lowest(type_));
    const auto greatest = static_cast<Wide>(highest(type_));
    if (!isSigned(type_)) return each([&](Wide x, Wide y) { return function(x, y) & greatest; });
    each([&](Wide x, Wide y) {
      const Wide exact = function(x, y);
      if (exact < least || exact > greatest) overflow(op_, x, y, type_);
      return exact;
    });
  }

  // `function` takes the truncated quotient, its remainder and the divisor.
  template <class Function>
  void dividing(Function function) const {
    const auto least = static_cast<Wide>(lowest(type_));
    each([&](Wide x, Wide y) {
      if (y == 0) fail(kind::kDivisionByZero, "{} is divided by zero", x);
      if (y == -1 && x == least) overflow(op_, x, y, type_);
      return function(x / y, x % y, y);
    });
  }

  Op op_;
  ElementType type_;
  std::span<Word> left_;
  std::span<const Word> right_;
};

}  // namespace

void integerUnary(Op op, ElementType type, std::span<Word> words) {
  const auto least = static_cast<Word>(lowest(type));
  forEachLane(words.size(), [&](size_t i) {
    Word& word = words[i];
    if (op == Op::Not) {
      word ^= 1;
    } else if (op == Op::BitNot) {
      word = wrap(~word, type);
    } else if (op == Op::Neg || (isSigned(type) && word < 0)) {
      if (isSigned(type) && word == least)
        fail(kind::kSignedOverflow, "{}({}) overflows {}", ir::infoOf(op).spelling, word,
             nameOf(type));
      word = wrap(static_cast<Word>(-static_cast<uint64_t>(word)), type);
    }
  });
}

void integerBinary(Op op, ElementType type, std::span<Word> left, std::span<const Word> right) {
  if (byteSize(type) < 8)
    BinaryOperation<Word>(op, type, left, right).run();
  else
    BinaryOperation<Integer>(op, type, left, right).run();
}

Word IntegerSum::result(ElementType type) const {
  if (isSigned(type) && (negatives_ < lowest(type) || positives_ > highest(type)))
    fail(kind::kSignedOverflow, "in some order a sum reaches {}, which overflows {}",
         negatives_ < lowest(type) ? negatives_ : positives_, nameOf(type));
  return wrap(static_cast<Word>(negatives_ + positives_), type);
}

}  // namespace tilefuzz::oracle
