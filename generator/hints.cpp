#include "generator/hints.h"

#include <array>

namespace tilefuzz::generator {
namespace {

using enum ir::HintKind;

// clang-format off
constexpr auto kHints = std::to_array<Weighted<ir::Hint>>({
    {{Stages, 1}, 1}, {{Stages, 2}, 8}, {{Stages, 3}, 8}, {{Stages, 4}, 3}, {{Stages, 5}, 1},
    {{Unroll, 1}, 1}, {{Unroll, 2}, 6}, {{Unroll, 3}, 3}, {{Unroll, 4}, 2}, {{Unroll, 8}, 1},
    {{Flatten}, 1},
    {{Swizzle}, 5}, {{Pad, 1}, 2}, {{Pad, 2}, 1}, {{Pad, 4}, 1}, {{Pad, 8}, 1},
    {{ColumnMajor}, 4}, {{Vector, 1}, 1}, {{Vector, 2}, 2}, {{Vector, 4}, 2}, {{Vector, 8}, 1}});
// clang-format on

template <class Suits>
ir::Hint drawSuiting(Random& random, Suits suits) {
  return random
      .row(kHints, [&](const auto& row) { return suits(row.value.kind) ? row.weight : 0; })
      ->value;
}

}  // namespace

ir::Hint drawHint(Random& random, ir::HintKind kind) {
  return drawSuiting(random, [&](ir::HintKind each) { return each == kind; });
}

ir::Hint drawHintFor(Random& random, const Stmt& statement) {
  return drawSuiting(random,
                     [&](ir::HintKind each) { return statement.is(ir::infoOf(each).statement); });
}

Stmt withLayoutHint(Builder& b, const Stmt& declaration) {
  if (declaration.variable().type().rank() == 0 || !b.chance(Odds::LayoutHint)) return declaration;
  const ir::Hint hint = drawHintFor(b.random(), declaration);
  return b.has(hint.kind) ? declaration.withHint(hint) : declaration;
}

}  // namespace tilefuzz::generator
