// Defined programs give the answers that the language says.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "ir/printer.h"
#include "launch/npy.h"
#include "oracle/inputs.h"
#include "tests/oracle/programs.h"

namespace tilefuzz::oracle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<double>;

Expectation example(const std::string& name) {
  return answerOf(ir::parseFile("examples/" + name + ".tile").value());
}

Values tabulate(int count, const std::function<double(int)>& valueAt) {
  Values values(count);
  for (int i = 0; i < count; ++i) values[i] = valueAt(i);
  return values;
}

TEST(Examples, BlockBranch) {
  EXPECT_EQ(valuesOf(example("block_branch"), "o"),
            tabulate(1024, [](int i) { return (127 - i % 128) * (i < 512 ? 1 : 2); }));
}

TEST(Examples, Compact) {
  const Expectation answer = example("compact");
  Values slots = valuesOf(answer, "slots");
  std::ranges::sort(slots);
  EXPECT_EQ(slots, tabulate(4096, [](int i) { return i; }));
  EXPECT_THAT(valuesOf(answer, "count"), ElementsAre(4096));
}

TEST(Examples, NegativeDivision) {
  EXPECT_EQ(valuesOf(example("negative_division"), "o"),
            tabulate(128, [](int i) { return std::trunc((i - 32) / 8.0); }));
}

TEST(Examples, PipelinedMatmul) {
  const Expectation answer = example("pipelined_matmul");
  const Values a = valuesOf(answer, "a");
  const Values b = valuesOf(answer, "b");
  EXPECT_EQ(valuesOf(answer, "c"), tabulate(64 * 64, [&](int i) {
              double sum = 0;
              for (int k = 0; k < 256; ++k) sum += a[i / 64 * 256 + k] * b[k * 64 + i % 64];
              return sum;
            }));
}

TEST(Examples, RunningSum) {
  const Expectation answer = example("running_sum");
  EXPECT_EQ(valuesOf(answer, "before"), tabulate(48, [](int i) { return (i - i % 16) * 16; }));
  EXPECT_EQ(valuesOf(answer, "total"), Values(16, 768));
}

TEST(Examples, Subviews) {
  EXPECT_EQ(valuesOf(example("subviews"), "o"),
            tabulate(64 * 32, [](int i) { return i % 32 < 16 ? 1 : 2; }));
}

TEST(Examples, Ternary) {
  EXPECT_EQ(valuesOf(example("ternary"), "o"),
            tabulate(128, [](int t) { return t < 50 ? 2 * t : (t < 100 ? t + 1 : 0); }));
}

TEST(Examples, ThreadBranch) {
  EXPECT_EQ(valuesOf(example("thread_branch"), "o"), tabulate(128, [](int i) { return i; }));
}

struct Answer {
  std::string output;  // The type of `o`.
  std::string body;
  Values expected;
};

void expectAnswers(const std::vector<Answer>& answers) {
  for (const auto& [output, body, expected] : answers) {
    SCOPED_TRACE(body);
    const ir::Kernel kernel = parsed(fmt::format(R"(
      record Best {{ value: i32, at: i32 }}
      fn better(a: Best, b: Best) -> Best {{ return b.value > a.value ? b : a; }}
      fn triangle(n: i32) -> i32 {{ var s = 0; for i in 0..n {{ s += i + 1; }} return s; }}
      fn doubled(t: i32[4]) -> i32[4] {{ return t + t; }}
      kernel k(a: in i32[2, 3] = [3, -1, 4, 1, -5, 9], p: in i32[2] padded(7) = [1, 2],
               c: inout i32[2] = [10, 20], o: out {}, n: i32 = 1) grid(1) threads(4) {{ {} }})",
                                                 output, body));
    EXPECT_EQ(valuesOf(answerOf(kernel), "o"), expected);
  }
}

TEST(Answers, Integers) {
  expectAnswers({
      {"i32[4]", "o = (arange(4) - 3) * 7 / 4;", {-5, -3, -1, 0}},
      {"i32[4]", "o = (arange(4) - 3) * 7 % 4;", {-1, -2, -3, 0}},
      {"i32[4]", "o = floordiv(arange(4) * 3 - 4, -3);", {1, 0, -1, -2}},
      {"i32[4]", "o = floormod(arange(4) - 2, -3);", {-2, -1, 0, -2}},
      {"i32[4]", "o = ceildiv(arange(4) * 3 - 4, 2);", {-2, 0, 1, 3}},
      {"i32[4]", "o = (arange(4) - 2 << 3) >> 1;", {-8, -4, 0, 4}},
      {"i32[4]", "o = abs(arange(4) - 2) ^ ~arange(4);", {-3, -1, -3, -3}},
      {"u8[4]", "o = u8(arange(4)) * 100 - 1;", {255, 99, 199, 43}},
      {"u8[4]", "o = -u8(arange(4)) >> 1;", {0, 127, 127, 126}},
      {"u32[1]", "o[0] = u32(4294967295) * u32(4294967295);", {1}},
      {"i8[2]", "o = i8(arange(2) * 200);", {0, -56}},
      {"i32[1]", "o[0] = i32(u64(-n) / u64(9223372036854775807));", {2}},
      {"bool[2]", "o = u64(-arange(2)) > u64(1);", {0, 1}},
      {"i32[1]", "o[0] = i32(u64(-n) * u64(-n));", {1}},
  });
}

TEST(Answers, Floats) {
  expectAnswers({
      {"f16[4]", "o = f16(arange(4) + 2048);", {2048, 2048, 2050, 2052}},
      {"f8e4m3[4]", "o = f8e4m3(arange(4) + 16);", {16, 16, 18, 20}},
      {"f32[1]", "o[0] = 0.1 + 0.2;", {0.1F + 0.2F}},
      {"f64[1]", "o[0] = f64(0.1) * 3.0;", {0.1 * 3}},
      {"f32[1]", "o[0] = f32(bf16(257.0 * f32(n))) + 1.0;", {257}},
      {"f32[1]", "o[0] = f32(i64(16777217) * i64(n));", {16777216}},
      {"i32[4]", "o = i32(f32(arange(4)) * 0.75 - 1.5);", {-1, 0, 0, 0}},
      {"u16[2]", "o[0] = bitcast(u16, f16(-2.0)); o[1] = bitcast(u16, f16(-0.0));", {49152, 32768}},
      {"f32[2]", "o = max(select(arange(2) > 0, -inf, 5.0), 1.0);", {5, 1}},
  });
}

TEST(Answers, Tiles) {
  expectAnswers({
      {"i32[3, 2]", "o = transpose(a);", {3, 1, -1, -5, 4, 9}},
      {"i32[2, 1, 3]", "o = transpose(reshape(a, [1, 2, 3]), [1, 0, 2]);", {3, -1, 4, 1, -5, 9}},
      {"i32[2, 2]", "o = arange(2)[:, none] * 10 + arange(2);", {0, 1, 10, 11}},
      {"i32[3]", "o = sum(a, 0);", {4, -6, 13}},
      {"i32[2]", "o = reduce_min(a, 1) * reduce_max(a, 1);", {-4, -45}},
      {"i32[2, 3]", "o = cumsum(a, 1);", {3, 2, 6, 1, -4, 5}},
      {"i32[2, 3]", "o = cummax(a, 0);", {3, -1, 4, 3, -1, 9}},
      {"i32[2, 2]", "o = dot(i8(a), transpose(i8(a)));", {26, 44, 44, 107}},
      {"f32[2, 2]", "o = dot(f16(a), transpose(f16(a))) + 0.5;", {26.5, 44.5, 44.5, 107.5}},
      {"i32[2, 2]", "o = a[:, 2 - arange(2) * 2];", {4, 3, 9, 1}},
      {"i32[2]", "o = a[arange(2), arange(2) + n];", {-1, 9}},
      {"i32[4]", "o[3 - arange(4)] = doubled(arange(4));", {6, 4, 2, 0}},
      {"i32[4]", "var t: i32[4] = 1; t[n +: 2] += arange(2) + 5; t[3] = 0; o = t;", {1, 6, 7, 0}},
      {"i32[4]", "o = load(a[0, n +: 4], arange(4) < 2, 8);", {-1, 4, 8, 8}},
      {"i32[4]", "o = 0; barrier; store(o[2 +: 4], 5, arange(4) < 1);", {0, 0, 5, 0}},
      {"i32[4]", "o = p[-1 +: 4];", {7, 1, 2, 7}},
      {"i32[2]", "view v = a[n, :]; view w = v[n +: 5]; o = w[0 +: 2];", {-5, 9}},
  });
}

TEST(Answers, Threads) {
  expectAnswers({
      {"i32[4]", "o[thread] = triangle(thread);", {0, 1, 3, 6}},
      {"i32[4]", "var x = 0; for i in 5..thread step -2 { x += i; } o[thread] = x;", {9, 8, 8, 5}},
      {"i32[4]", "var x = 1; while x < thread * 3 { x *= 2; } o[thread] = x;", {1, 4, 8, 16}},
      {"bool[4]", "o[thread] = thread > 2 || a[0, thread] > 0;", {1, 0, 1, 1}},
      {"i32[4]", "view v = a[thread / 2, thread % 2 +: 2]; o[thread] = v[1];", {-1, 4, -5, 9}},
      {"i32[4]",
       "var b = Best(1, 9); if thread > 0 { b = better(b, Best(thread, thread)); b.at += 1; }"
       "o[thread] = b.at;",
       {9, 10, 3, 4}},
  });
}

TEST(Answers, Atomics) {
  const auto afterwards = [](const std::string& body) { return body + "barrier; o = c;"; };
  expectAnswers({
      {"i32[2]", afterwards("atomic_add(c[thread % 2], thread);"), {12, 24}},
      {"i32[2]",
       afterwards("atomic_min(c[0], thread + 5); atomic_max(c[1], thread * 9);"),
       {5, 27}},
      {"i32[2]", afterwards("atomic_and(c[0], ~thread); atomic_or(c[1], thread);"), {8, 23}},
      {"i32[2]", afterwards("atomic_xor(c[arange(3) / 2], arange(3) + 1);"), {9, 23}},
      {"i32[2]", afterwards("atomic_cas(c, 20, 1);"), {10, 1}},
      {"i32[2]", "o = atomic_exch(c, 0) * 2;", {20, 40}},
      {"i32[2]",
       "if thread < 2 { atomic_add(c[thread], 1); o[thread] = atomic_add(c[thread], 1); }",
       {11, 21}},
  });
}

TEST(Answers, BlocksAndSubblocksHaveTheirOwnIds) {
  const Expectation answer = answerOf(parsed(R"(
    kernel k(o: out i32[2, 1, 2, 2]) grid(2, 1, 2) threads(1) subblocks(2) {
      o[block.x, block.y, block.z, subblock] = block.x * 100 + block.z * 10 + subblock;
    })"));
  EXPECT_THAT(valuesOf(answer, "o"), ElementsAre(0, 1, 10, 11, 100, 101, 110, 111));
}

TEST(Inputs, RandomFollowsSplitMix64) {
  const auto arguments = makeArguments(parsed(R"(
    kernel k(a: in u64[2] = random(0, 0, 18446744073709551615), b: in i8[16] = random(0, -8, 7))
        grid(1) threads(1) {})"));
  EXPECT_EQ(std::get<launch::Buffer>(arguments.value()[0]).bitsAt(0), 0xE220A8397B1DCDAF);
  EXPECT_EQ(std::get<launch::Buffer>(arguments.value()[0]).bitsAt(1), 0x6E789E6AA1B965F4);
  EXPECT_EQ(std::get<launch::Buffer>(arguments.value()[1]).bitsAt(0), 0xF - 8);
}

TEST(Inputs, StridesLeavePoisonInTheGaps) {
  const Expectation answer = answerOf(parsed(R"(
    kernel k(n: i32 = 2, ld: i32 = 3, a: inout u8[n, 2] strides(ld, 1) = iota) grid(1) threads(1) {
      a[1, 0] += 5;
    })"));
  EXPECT_THAT(std::get<launch::Buffer>(answer.inputs[2]).bytes, ElementsAre(0, 1, 0xCD, 2, 3));
  EXPECT_THAT(valuesOf(answer, "a"), ElementsAre(0, 1, 7, 3));
}

TEST(Inputs, FileMustFitItsBuffer) {
  const std::string path = testing::TempDir() + "oracle_input.npy";
  ASSERT_TRUE(launch::writeNpy(path, {"a", ElementType::U8, {2}, launch::Access::In, {4, 5}}));
  const auto reading = [&](const std::string& type) {
    return parsed(
        fmt::format("kernel k(a: in {} = file(\"{}\")) grid(1) threads(1) {{}}", type, path));
  };
  EXPECT_THAT(valuesOf(answerOf(reading("u8[2]")), "a"), ElementsAre(4, 5));
  EXPECT_THAT(interpret(reading("u8[3]")).error().summary,
              HasSubstr("holds u8[2], but 'a' is u8[3]"));
}

TEST(Numbers, EveryNarrowEncodingRoundTripsAndTiesGoToEven) {
  using enum ElementType;
  for (const ElementType element : {F16, BF16, F8E4M3, F8E5M2}) {
    const FloatType& type = FloatType::of(element);
    uint64_t bits = 0;
    for (; type.decode(bits) < type.largest(); ++bits) {
      ASSERT_EQ(type.encode(type.decode(bits)), bits);
      const double tie = (type.decode(bits) + type.decode(bits + 1)) / 2;
      ASSERT_EQ(type.encode(type.round(tie)), bits + bits % 2);
    }
    EXPECT_EQ(type.decode(bits), type.largest());
    EXPECT_FALSE(std::isfinite(type.decode(bits + 1)));
  }
}

TEST(Influence, FindsTheStatementsThatReachNoOutput) {
  Influence influence;
  answerOf(parsed(R"(kernel k(o: out i32[4]) grid(1) threads(4) {
      shared s: i32[4];
      let unused = thread * 2;
      s[thread] = 1;
      s[thread] = 2;
      let decides = thread < 2;
      if decides { o[thread] = s[3 - thread]; }
      if thread > 9 { o[thread] = 0; }
    })"),
           {.influence = &influence});
  std::vector<int> lines(influence.idle.size());
  std::ranges::transform(influence.idle, lines.begin(),
                         [](const ir::Stmt& statement) { return statement.location().line; });
  EXPECT_EQ(influence.executed, 8);
  EXPECT_THAT(lines, ElementsAre(3, 4, 8));
}

TEST(Observations, GiveTheRangeOfAnExpression) {
  const ir::Kernel kernel =
      parsed("kernel k(o: out i32[4]) grid(1) threads(4) { o[thread] = 2 - thread; }");
  Observations observations;
  answerOf(kernel, {.observations = &observations});
  const auto& [first, least, greatest] = observations.at(kernel.body[0][1].identity());
  EXPECT_EQ(ir::toString(first) + ir::toString(least) + ir::toString(greatest), "2-12");
}

TEST(Interpreter, DeclinesLoweredOps) {
  const ir::Kernel kernel = parsed("kernel k() grid(1) threads(1) {}");
  const Judged<Expectation> answer = interpret(kernel.withBody(ir::Node(ir::Op::CommitCopies, {})));
  EXPECT_EQ(answer.error().verdict, Verdict::Unsupported);
}

}  // namespace
}  // namespace tilefuzz::oracle
