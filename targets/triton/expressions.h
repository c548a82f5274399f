// Expressions of our language as those of Triton.
#pragma once

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

// It may write lines first, among them each atomic, so the text itself changes nothing. A record
// is a tuple of tensors.
[[nodiscard]] Value evaluate(Writer& writer, const ir::Node& node);

// `left OP node`, with `left` evaluated already.
[[nodiscard]] Value combine(Writer& writer, ir::Op op, const Value& left, const ir::Node& node);

[[nodiscard]] Value fieldOf(const Value& record, const ir::Record& type, size_t position);
[[nodiscard]] Value tupleOf(const std::vector<Value>& fields);

}  // namespace tilefuzz::targets::triton
