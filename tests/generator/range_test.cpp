// The reasoning on ranges, by example and against the interpreter.
#include <gtest/gtest.h>

#include <string>

#include "generator/drafts.h"
#include "generator/facts.h"
#include "generator/repair.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "oracle/interpreter.h"

namespace tilefuzz::generator {
namespace {

ir::Kernel withBody(const std::string& body) {
  const Result<ir::Kernel> kernel = ir::parse(
      {"test.tile",
       "kernel test(a: in i32[32] = random(1, -8, 8), h: in f16[32] = random(2, -100, 100), "
       "n: i32 = 4, o: out i32[32]) grid(1) threads(32) { " +
           body + " }"});
  EXPECT_TRUE(kernel) << kernel.error().message;
  return kernel.value_or(ir::Kernel{});
}

TEST(Facts, DoubtsWhatMayBeUndefined) {
  const std::pair<std::string, bool> cases[] = {
      {"o[thread] = a[thread] * 1000;", false},
      {"o[thread] = a[thread] * 1000000000;", true},
      {"o[thread] = 100 / (a[thread] + 9);", false},
      {"o[thread] = 100 / a[thread];", true},
      {"let d = a[thread]; o[thread] = d > 0 ? 100 / d : 0;", false},
      {"o[thread] = 1 << thread % 8;", false},
      {"o[thread] = 1 << a[thread];", true},
      {"o[thread] = i32(u8(a[thread]) * 200);", false},
      {"o[thread] = i32(h[thread] * 4.0);", false},
      {"o[thread] = i32(h[thread] * h[thread]);", true},
      {"o[thread] = i32(sqrt(abs(h[thread])));", true},
      {"o[0] = i32(sum(f32(h), 0));", false},
      {"o[0] = i32(sum(h, 0));", true},
      {"o[thread] = a[thread - 1];", true},
      {"if thread >= 1 { o[thread] = a[thread - 1]; }", false},
      {"shared s: i32[32]; o[thread] = s[thread];", true},
      {"var x = 1; for i in 0..n { x *= 100; } o[thread] = x;", false},
      {"var x = 1; for i in 0..n + 1 { x *= 100; } o[thread] = x;", true},
      {"for i in n..0 { o[thread] = a[-1]; }", false},
  };
  for (const auto& [body, doubtful] : cases) {
    const ir::Kernel kernel = withBody(body);
    EXPECT_EQ(Facts(kernel).run(kernel.body) > 0, doubtful) << body;
  }
}

TEST(Facts, RangesHoldAllThatTheInterpreterComputes) {
  int checked = 0;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    // In the text, no two places share a node, whose observations would be pooled.
    const Result<ir::Kernel> parsed = ir::parse({"draft.tile", ir::print(draft(random, {}))});
    ASSERT_TRUE(parsed) << parsed.error().message;
    const ir::Kernel& kernel = *parsed;
    oracle::Observations observations;
    Facts facts(kernel);
    if (!oracle::interpret(kernel, {.observations = &observations}) || facts.run(kernel.body) > 0)
      continue;
    for (const Stmt& statement : kernel.body.operands()) {
      const auto seen =
          observations.find(statement.is(Op::Let) ? statement[0].identity() : nullptr);
      if (seen == observations.end()) continue;
      const Range range = facts.rangeOf(ir::ref(statement.variable()));
      if (!range.isExact()) continue;
      EXPECT_TRUE(range.contains(toDouble(seen->second.least)) &&
                  range.contains(toDouble(seen->second.greatest)))
          << "seed " << seed << ": " << ir::print(statement);
      ++checked;
    }
  }
  EXPECT_GT(checked, 500);
}

TEST(Repair, EnlargesABufferAndKeepsWhatItsOtherAccessesMean) {
  const ir::Kernel kernel = enlargeBuffers(withBody("o = a + a[n +: 32];"));
  EXPECT_EQ(kernel.parameters[0].variable.type().shape, Shape{36});
  EXPECT_EQ(ir::print(kernel.body[0][1]), "a[0 +: 32] + a[n +: 32]");
  EXPECT_TRUE(accept(kernel, {}));
}

TEST(Repair, LeavesAGuardedAccessOutsideItsBuffer) {
  const ir::Kernel kernel =
      enlargeBuffers(withBody("o[thread] = thread + n < 32 ? a[thread + n] : 0;"));
  EXPECT_EQ(kernel.parameters[0].variable.type().shape, Shape{32});
}

TEST(Repair, DropsUnusedParameters) {
  const ir::Kernel kernel = dropUnused(withBody("o = a;"));
  ASSERT_EQ(kernel.parameters.size(), 2);
  EXPECT_EQ(kernel.parameters[1].variable.name(), "o");
}

}  // namespace
}  // namespace tilefuzz::generator
