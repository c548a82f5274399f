// The comparison accepts every right result, and no other.
#include "oracle/compare.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <optional>

#include "tests/oracle/programs.h"

namespace tilefuzz::oracle {
namespace {

// Nothing stands for a cell that keeps what it had.
using Cells = std::vector<std::optional<double>>;
constexpr std::nullopt_t kKept = std::nullopt;

// Judges a run that is right, except that the first buffer ends with these cells.
Judgement judge(const std::string& program, const Cells& cells) {
  const Expectation answer = answerOf(parsed(program));
  std::vector<launch::Argument> actual = resultsOf(answer);
  actual.front() = answer.inputs.front();
  auto& first = std::get<launch::Buffer>(actual.front());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i]) continue;
    const Word word = isFloat(first.element) ? wordOf(*cells[i]) : static_cast<Word>(*cells[i]);
    first.setBitsAt(i, encode(word, first.element));
  }
  return compare(answer, actual);
}

// The kind of the mismatch, or nothing for a match.
std::string kindOf(const std::string& program, const Cells& cells) {
  const Judgement judgement = judge(program, cells);
  EXPECT_EQ(judgement.verdict, judgement.kind.empty() ? Verdict::Match : Verdict::Mismatch);
  return judgement.kind;
}

std::string kernel(const std::string& first, const std::string& body, int blocks = 1) {
  return fmt::format("kernel k(o: {}, c: inout i32[1] = zeros) grid({}) threads(3) {{ {} }}", first,
                     blocks, body);
}

TEST(Compare, NamesEachKindOfMismatch) {
  const std::string program = kernel("out i32[4]", "o[thread] = thread;");
  EXPECT_EQ(kindOf(program, {0, 1, 2}), "");
  EXPECT_EQ(kindOf(program, {0, 1, kKept}), "missing-write");
  EXPECT_EQ(kindOf(program, {0, 1, 2, 3}), "stray-write");
  EXPECT_EQ(kindOf(program, {0, 7, 7}), "wrong-value");
  EXPECT_EQ(judge(program, {0, 7, 7}).summary, "o[1] is 7, expected 1; 2 of 4 cells are wrong");
  EXPECT_EQ(kindOf(kernel("in i32[2] = iota", ""), {0, 2}), "changed-input");
  EXPECT_EQ(kindOf(kernel("out bool[1]", "o[0] = true;"), {255}), "wrong-value");
}

TEST(Compare, GapsBetweenStridesMustStay) {
  const std::string program = kernel("out i32[2] strides(2)", "o = 1;");
  EXPECT_EQ(kindOf(program, {1, kKept, 1}), "");
  EXPECT_THAT(judge(program, {1, 1, 1}).summary, testing::HasSubstr("between its strides"));
}

TEST(Compare, ZerosAreAlikeOnlyWhereWritten) {
  const std::string program = kernel("inout f32[2] = zeros", "o[0] = 0.0;");
  EXPECT_EQ(kindOf(program, {-0.0}), "");
  EXPECT_EQ(kindOf(program, {kKept, -0.0}), "stray-write");
}

TEST(Compare, OnlyApproximateResultsHaveATolerance) {
  constexpr double kUnit = 0x1p-23;
  EXPECT_EQ(kindOf(kernel("out f32[1]", "o[0] = 3.0 * 0.5;"), {1.5 + kUnit}), "wrong-value");
  const std::string quotient = kernel("out f32[1]", "o[0] = 3.0 / 2.0;");
  EXPECT_EQ(kindOf(quotient, {1.5 + 2 * kUnit}), "");
  EXPECT_EQ(kindOf(quotient, {1.5 + 16 * kUnit}), "wrong-value");
  // Cancellation keeps the absolute error.
  const std::string cancelled = kernel("out f32[1]", "o[0] = (3.0 / 2.0 - 1.5) * 1024.0;");
  EXPECT_EQ(kindOf(cancelled, {2048 * kUnit}), "");
  EXPECT_EQ(kindOf(cancelled, {0.01}), "wrong-value");
}

TEST(Compare, BoundsFollowSumsCastsAndDots) {
  const std::string softmax =
      kernel("out f32[2]", "let e = exp2(f32(arange(2))); o = e / sum(e, 0);");
  EXPECT_EQ(kindOf(softmax, {0.3333334F, 0.6666665F}), "");
  EXPECT_EQ(kindOf(softmax, {0.33334F, 0.6666667F}), "wrong-value");
  // The quotient is a tie in f16, so its error decides the rounding.
  const std::string product =
      kernel("out f32[1, 1]",
             "let p = f16(f32(arange(1) + 4098)[:, none] / 2.0); o = dot(p, p * 0.0 + 1.0);");
  EXPECT_EQ(kindOf(product, {2048}), "");
  EXPECT_EQ(kindOf(product, {2050}), "");
  EXPECT_EQ(kindOf(product, {2054}), "wrong-value");
}

TEST(Compare, UnorderedRowIsAMultiset) {
  const std::string program =
      kernel("out i32[7] unordered", "o[atomic_add(c[0], 1)] = thread / 2 + block.x * 5;", 2);
  EXPECT_EQ(kindOf(program, {6, 0, 5, 1, 5, 0}), "");
  EXPECT_EQ(kindOf(program, {6, 0, 5, 1, 5, 5}), "wrong-row");
  EXPECT_EQ(kindOf(program, {6, 0, 5, 1, 5, kKept}), "wrong-row");
  EXPECT_EQ(kindOf(program, {6, 0, 5, 1, 5, 0, 0}), "stray-write");
}

TEST(Compare, CapacityLeavesASubset) {
  for (const std::string& program :
       {kernel("out i32[3] unordered", "let t = atomic_add(c[0], 1); if t < 2 { o[t] = thread; }"),
        kernel("out i32[3] unordered",
               "let t = atomic_add(c[arange(3) * 0], 1); store(o[t], arange(3), t < 2);"),
        kernel("out i32[2] padded(0) unordered", "o[atomic_add(c[0], 1)] = thread;"),
        kernel("out i32[3] unordered",
               "shared s: i32[2] unordered; let t = atomic_add(c[0], 1);"
               "if t < 2 { s[t] = thread; } o[0 +: 2] = s;")}) {
    SCOPED_TRACE(program);
    EXPECT_EQ(kindOf(program, {2, 0}), "");
    EXPECT_EQ(kindOf(program, {2, 2}), "wrong-row");
    EXPECT_EQ(kindOf(program, {2, kKept}), "wrong-row");
  }
}

TEST(Compare, UnusedTicketLeavesAnyOneCell) {
  const std::string program =
      kernel("inout i32[3] unordered = [7, 8, 9]",
             "let t = atomic_add(c[0], 1); if thread > 0 { o[t] = thread; }");
  EXPECT_EQ(kindOf(program, {2, kKept, 1}), "");
  EXPECT_EQ(kindOf(program, {1, 2, kKept}), "");
  EXPECT_EQ(kindOf(program, {1, kKept, kKept}), "wrong-row");
  EXPECT_EQ(kindOf(program, {1, 2, 7}), "wrong-row");
}

TEST(Compare, UnorderedCellsKeepTheirTolerances) {
  const std::string program =
      kernel("out f32[3] unordered", "o[atomic_add(c[0], 1)] = f32(thread) / 3.0;");
  EXPECT_EQ(kindOf(program, {0.6666666F, 0.3333334F, 0}), "");
  EXPECT_EQ(kindOf(program, {0.6666666F, 0.3334F, 0}), "wrong-row");
}

}  // namespace
}  // namespace tilefuzz::oracle
