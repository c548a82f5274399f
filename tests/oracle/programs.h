// Short ways to interpret a program and look at its answer.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "ir/parser.h"
#include "oracle/interpreter.h"
#include "oracle/number.h"

namespace tilefuzz::oracle {

inline ir::Kernel parsed(const std::string& text) {
  Result<ir::Kernel> kernel = ir::parse({"test.tile", text});
  if (!kernel) throw std::runtime_error(kernel.error().message);
  return *kernel;
}

inline Expectation answerOf(const ir::Kernel& kernel, const Options& options = {}) {
  Judged<Expectation> answer = interpret(kernel, options);
  if (!answer) throw std::runtime_error(answer.error().summary);
  return *answer;
}

// The arguments as a right run may leave them.
inline std::vector<launch::Argument> resultsOf(const Expectation& answer) {
  std::vector<launch::Argument> results = answer.inputs;
  for (const ExpectedBuffer& buffer : answer.buffers) results[buffer.argument] = buffer.contents;
  return results;
}

inline std::vector<double> valuesOf(const Expectation& answer, const std::string& name) {
  for (const ExpectedBuffer& expected : answer.buffers) {
    if (expected.contents.name != name) continue;
    const launch::Buffer buffer = expected.logical();
    std::vector<double> values;
    for (int64_t cell = 0; cell < buffer.cellCount(); ++cell) {
      const Word word = decode(buffer.bitsAt(cell), buffer.element);
      values.push_back(isFloat(buffer.element) ? realOf(word) : word);
    }
    return values;
  }
  throw std::runtime_error("no buffer is named " + name);
}

}  // namespace tilefuzz::oracle
