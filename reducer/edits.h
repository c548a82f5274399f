// What a reduction step is: a function that offers edits in a stable order and makes those that the
// driver takes. It need not keep a program valid or defined, since the driver checks that for free.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "ir/kernel.h"
#include "oracle/interpreter.h"

namespace tilefuzz::reducer {

// Takes `count` edits in a row, after passing over the `first`.
class Edits {
 public:
  Edits(size_t first, size_t count) : first_(first), count_(count) {}

  [[nodiscard]] bool takeNext() {
    const size_t number = offered_++;
    return number >= first_ && number - first_ < count_;
  }
  [[nodiscard]] size_t taken() const {
    return offered_ <= first_ ? 0 : std::min(offered_ - first_, count_);
  }

 private:
  size_t first_;
  size_t count_;
  size_t offered_ = 0;
};

// The best program so far, and the values that its expressions took.
struct Subject {
  ir::Kernel kernel;
  oracle::Observations observations;
};

using Step = ir::Kernel (*)(const Subject& subject, Edits& edits);

using Alternatives = std::function<std::vector<ir::Node>(const ir::Node&)>;

// Offers each alternative of each node, and those of a node before those of its operands.
[[nodiscard]] ir::Kernel replaceNodes(const ir::Kernel& kernel, Edits& edits,
                                      const Alternatives& alternativesOf);

// Adds those of the parameters that the edits that were taken refer to.
[[nodiscard]] ir::Kernel withThoseUsed(ir::Kernel kernel,
                                       const std::vector<ir::Parameter>& offered);

// Changes the type of each parameter, shared buffer, `var` and function. The driver carries the new
// types to the uses.
[[nodiscard]] ir::Kernel redeclare(const ir::Kernel& kernel,
                                   const std::function<ir::Type(const ir::Variable&)>& typeOf);

}  // namespace tilefuzz::reducer
