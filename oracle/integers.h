// Arithmetic on integers and bools, a row of lanes at a time.
#pragma once

#include <span>

#include "ir/op.h"
#include "oracle/number.h"

namespace tilefuzz::oracle {

// Both work in place. `type` is that of the first operand.
void integerUnary(ir::Op op, ElementType type, std::span<Word> words);
void integerBinary(ir::Op op, ElementType type, std::span<Word> left, std::span<const Word> right);

// Adds up integers that a compiler may add in any order.
class IntegerSum {
 public:
  void add(Integer term) { (term < 0 ? negatives_ : positives_) += term; }
  void add(const IntegerSum& other) {
    negatives_ += other.negatives_;
    positives_ += other.positives_;
  }
  // Fails if some order overflows.
  [[nodiscard]] Word result(ElementType type) const;

 private:
  Integer negatives_ = 0;
  Integer positives_ = 0;
};

}  // namespace tilefuzz::oracle
