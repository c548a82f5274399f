// A defined program has one answer, so the order in which the interpreter runs it cannot matter.
#include <gtest/gtest.h>

#include "generator/generator.h"
#include "ir/build.h"
#include "ir/rewrite.h"
#include "oracle/compare.h"
#include "tests/oracle/programs.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

// Each thread and block takes the part of its opposite, so they come in the reverse order.
ir::Kernel reversed(const ir::Kernel& kernel) {
  const std::map<Op, int64_t> counts = {{Op::Thread, kernel.threads},
                                        {Op::BlockX, kernel.grid.x},
                                        {Op::BlockY, kernel.grid.y},
                                        {Op::BlockZ, kernel.grid.z},
                                        {Op::Subblock, kernel.subblocks}};
  return ir::rewrite(kernel, [&](const ir::Node& node) {
    const auto count = counts.find(node.op());
    return count == counts.end() ? node : ir::Node(Op::Sub, {ir::i32(count->second - 1), node});
  });
}

TEST(Order, ReversingThreadsAndBlocksKeepsTheAnswer) {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const auto [kernel, expectation] = generator::generateTest(seed);
    const Judged<Expectation> other = interpret(reversed(kernel));
    ASSERT_TRUE(other) << "seed " << seed << ": " << other.error().summary;
    const Judgement judgement = compare(expectation, resultsOf(*other));
    ASSERT_EQ(judgement.verdict, Verdict::Match) << "seed " << seed << ": " << judgement.summary;
  }
}

}  // namespace
}  // namespace tilefuzz::oracle
