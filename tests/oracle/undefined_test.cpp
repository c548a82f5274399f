// Each way to be undefined, beside a neighbour that is defined.
#include "oracle/undefined.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "ir/printer.h"
#include "tests/oracle/programs.h"

namespace tilefuzz::oracle {
namespace {

using namespace kind;

// `$` in the body stands for `bad` or `good`. The last line of the body is the one to blame.
struct Case {
  std::string_view kind;
  std::string body;
  std::string bad;
  std::string good;
  int blocks = 1;
};

constexpr int kFirstBodyLine = 7;

ir::Kernel program(std::string body, const std::string& choice, int blocks) {
  body.replace(body.find('$'), 1, choice);
  return parsed(fmt::format(R"(kernel k(
      a: in i32[4] = iota, o: out i32[8], g: inout i32[8] = zeros, c: inout i32[2] = zeros,
      p: inout i32[4] padded(0) = zeros, u: out i32[2, 8] unordered, f: out f32[8],
      h: inout f16[4] = zeros, n: i32 = 1, x: f32 = 1.0, y: f16 = 1.0, big: i32 = 2147483647)
      grid({}) threads(4) {{
    shared s: i32[8]; shared list: i32[4] unordered;
    {} }})",
                            blocks, body));
}

void expectUndefined(const std::vector<Case>& cases) {
  for (const auto& [kind, body, bad, good, blocks] : cases) {
    SCOPED_TRACE(fmt::format("{} with {}", body, bad));
    const Judged<Expectation> defined = interpret(program(body, good, blocks));
    EXPECT_TRUE(defined) << defined.error().summary;
    const Judged<Expectation> undefined =
        interpret(program(body, bad, blocks), {.stepLimit = 1'000'000});
    EXPECT_FALSE(undefined);
    if (undefined) continue;
    EXPECT_EQ(undefined.error().verdict, Verdict::Undefined);
    EXPECT_EQ(undefined.error().kind, kind) << undefined.error().summary;
    EXPECT_EQ(undefined.error().line, kFirstBodyLine + std::ranges::count(body, '\n'));
  }
}

TEST(Undefined, Accesses) {
  expectUndefined({
      {kOutOfBounds, "o[thread] = a[thread + $];", "1", "0"},
      {kOutOfBounds, "o[$ +: 4] = 0;", "-1", "4"},
      {kOutOfBounds, "o[0] = a[u64($)];", "-n", "n"},
      {kOutOfBounds, "view v = s[0 +: 4];\n v[$] = 0;", "4", "3"},
      {kOutOfBounds, "view v = s[6 +: 4];\n v[$] = 0;", "2", "1"},
      {kOutOfBounds, "view v = s[0 +: 4]; view w = v[2 +: 4];\n w[$] = 0;", "2", "1"},
      {kOutOfBounds, "let t = arange(4);\n o[0] = t[n + $];", "3", "2"},
      {kOutOfBounds, "o = load(a[0 +: 8], arange(8) < $, 0);", "5", "4"},
      {kOutOfBounds, "o[thread] = $;", "select(thread < 3, a[thread + 1], 0)",
       "thread < 3 ? a[thread + 1] : 0"},
      {kOutOfBounds, "$;", "atomic_add(p[4], 1)", "p[4] = 1"},
      {kOutOfBounds, "view v = p[2 +: 4];\n v[$] = 0;", "4", "3"},
      {kUnwrittenRead, "s[0] = 1;\n o[0] = s[$];", "1", "0"},
      {kUnwrittenRead, "atomic_add($[0], 1);", "o", "g"},
      {kUnwrittenRead, "for i in 0..2 { shared t: i32[1]; if i < $ { t = 1; }\n g[i] = t[0]; }",
       "1", "2"},
      {kStepLimit, "var i = 0; while i < 5 { i += $; }", "0", "1"},
  });
}

TEST(Undefined, Races) {
  expectUndefined({
      {kSharedRace, "s[0] = $;", "thread", "7"},
      {kSharedRace, "s = 0;\n s[thread] = s[$];", "3 - thread", "thread"},
      {kSharedRace, "s = 0; if $ < 9 { s[thread] = 1;\n o[thread] = s[3 - thread]; }", "thread",
       "n"},
      {kSharedRace, "s = 0; if thread < 2 { s[thread] = 1; } else {\n o[thread] = s[$]; }", "0",
       "4"},
      {kSharedRace, "s = 0; if thread < 9 { s[thread] = 1; s[thread] = 2;\n s[$] = 2; }", "0", "7"},
      {kSharedRace, "s = 0; $ s[0] == 0 {\n s[0] = 1; }", "while", "if"},
      {kSharedRace, "s = 1;\n s[0 +: 4] = s[$ +: 4] + 1;", "1", "0"},
      {kSharedRace, "s = 1;\n s = $;", "cumsum(s, 0)", "s * s"},
      {kSharedRace, "s = 1;\n s = s + s[$];", "0 +: 1", ":"},
      {kGlobalRace, "g[thread] = 1; $\n o[thread] = g[3 - thread];", "", "barrier;"},
      {kGlobalRace, "o[thread] = g[0]; $\n if thread == 0 { g[0] = 1; }", "", "barrier;"},
      {kGlobalRace, "g = 1; $\n o = g;", "", "barrier;"},
      {kGlobalRace, "g[0] = 5; $\n o[thread] = g[0];", "", "barrier;"},
      {kGlobalRace, "g[arange(4) / $] += 1;", "2", "1"},
      {kGlobalRace, "atomic_add(c[0], 1); $\n o[thread] = c[0];", "", "barrier;"},
      {kGlobalRace, "c[0] = 0; $\n atomic_add(c[0], 1);", "", "barrier;"},
      {kGlobalRace, "atomic_add(c[0], 1);\n atomic_$(c[0], 1);", "max", "add"},
      {kGlobalRace, "atomic_exch(g[$], 1);", "0", "thread"},
      {kGlobalRace, "atomic_cas(g[$], 5, 1);", "0", "thread"},
      {kBlockRace, "o[0] = $;", "block.x", "3", 2},
      {kBlockRace, "if block.x == 0 { o[0] = $; } barrier;\n o[0] = 2;", "1", "2", 2},
      {kBlockRace, "o[block.x] = g[$]; barrier;\n if block.x == 1 { g[0] = 1; }", "0", "1", 2},
      {kTileRace, "var t: i32[4] = 0;\n t[arange(4) / 2] = $;", "arange(4)", "arange(4) / 2"},
      {kStagesRace, "for i in 0..2 $ {\n g[thread] += 1; }", "stages(2)", "unroll(2)"},
      {kStagesRace, "for i in 0..2 stages(2) { o[i] = g[$]; barrier;\n g[i] = 1; }", "i + 1", "i"},
  });
}

TEST(Undefined, Integers) {
  expectUndefined({
      {kSignedOverflow, "o[0] = big + $;", "1", "0"},
      {kSignedOverflow, "o[0] = i32($(100) * 2);", "i8", "u8"},
      {kSignedOverflow, "o[0] = i32(i64(big) * i64(big) * $);", "3", "2"},
      {kSignedOverflow, "o[0] = -(-big - $);", "1", "0"},
      {kSignedOverflow, "o[0] = abs(-big - $);", "1", "0"},
      {kSignedOverflow, "o[0] = $ << 31;", "n", "-n"},
      {kSignedOverflow, "o[0] = (-big - $) / -1;", "1", "0"},
      {kSignedOverflow, "o[0] = (-big - $) % -1;", "1", "0"},
      {kSignedOverflow, "o[0] = sum((1 - a % 2 * 2) * (big / $), 0);", "1", "2"},
      {kSignedOverflow, "let t = reshape(a * $, [2, 2]);\n let r = dot(t, t);", "20000", "10000"},
      {kSignedOverflow, "atomic_add(c[0], (1 - thread % 2 * 2) * (big / $));", "1", "2"},
      {kDivisionByZero, "o[thread] = 1 / (thread + $);", "0", "1"},
      {kDivisionByZero, "o[0] = floormod(1, n - $);", "1", "2"},
      {kShiftCount, "o[0] = 0 << n * $;", "32", "31"},
      {kShiftCount, "o[0] = 1 >> n - $;", "2", "1"},
      {kLoopStep, "for i in 0..4 step n - $ {}", "1", "0"},
      {kLoopOverflow, "for i in big - 3..big step $ {}", "2", "3"},
  });
}

TEST(Undefined, CastsAndSpecialFloats) {
  expectUndefined({
      {kCastRange, "o[0] = i32(i8(x * $));", "128.0", "127.5"},
      {kCastRange, "o[0] = i32(u8(x * $));", "-1.0", "-0.5"},
      {kCastRange, "h[0] = f16(x * $);", "65520.0", "65519.0"},
      {kCastRange, "f[0] = f32(f8e4m3(n * $));", "480", "460"},
      {kDoubleRounding, "h[0] = f16(f64(x) * $);", "2049.00000001", "2049.25"},
      {kDoubleRounding, "f[0] = f32(bf16(n * $));", "16842753", "16842760"},
      {kDoubleRounding, "f[0] = f32(f8e4m3(x * $));", "17.001", "17.5"},
      {kSpecialFloat, "h[0] = y * 60000.0 * $;", "2.0", "1.0"},
      {kSpecialFloat, "h[0] = y * 0.0001220703125 * $;", "0.25", "0.5"},
      {kSpecialFloat, "h[0] = f16(x * $);", "0.00001", "0.001"},
      {kSpecialFloat, "f[0] = sqrt(x * $);", "-1.0", "0.0"},
      {kSpecialFloat, "f[0] = exp2(x * $);", "-140.0", "-120.0"},
      {kSpecialFloat, "let m = -inf;\n f[0] = $;", "m + x", "max(m, x)"},
      {kSpecialFloat, "let tiny: f16 = 0.00001;\n h[0] = $;", "tiny * 1024.0", "tiny"},
      {kSpecialFloat, "f[0] = bitcast(f32, n * $);", "2139095040", "2130706432"},
      {kDivisionByZero, "f[0] = x / (x - $);", "1.0", "2.0"},
      {kSignedZero, "o[0] = bitcast(i32, $);", "x - x", "0.0"},
      {kSignedZero, "o[0] = bitcast(i32, min(0.0, $));", "-0.0", "-1.0"},
      {kSignedZero, "f[0] = x * $; barrier;\n o[0] = bitcast(i32, f[0]);", "0.0", "1.0"},
      {kGlobalRace, "f[0] = thread < $ ? 0.0 : -0.0;", "2", "4"},
  });
}

TEST(Undefined, CompilersChoices) {
  expectUndefined({
      {kExtraPrecision, "f[0] = x * 4097.0 * $ - 16777216.0;", "4097.0", "4096.0"},
      {kExtraPrecision, "let m = f64(x) * 0.1 * $;\n f[0] = f32(m - 0.5);", "5.0", "4.0"},
      {kExtraPrecision, "var t = y + $;\n h[0] = t - 2048.0;", "2048.0", "2047.0"},
      {kExtraPrecision, "h[thread] = y + $;\n h[thread] -= 2048.0;", "2048.0", "2047.0"},
      {kExtraPrecision, "f[0] = f32(y + $);", "2048.0", "2047.0"},
      {kExtraPrecision, "o[0] = i32(y + $);", "2048.0", "2047.0"},
      {kExtraPrecision, "o[0] = i32(y + 2048.0 > $);", "2048.0", "2000.0"},
      {kExtraPrecision, "h[0] = (y + 2048.0) * $;", "3.0 + 1.0", "2.0"},
      {kExtraPrecision, "f[0] = sum(f32(a) * $, 0);", "0.1", "0.5"},
      {kExtraPrecision, "h[0] = y + f16(86.0 * f32(y * $));", "63.0", "62.0"},
      {kExtraPrecision, "h[0] = y + f16($);", "x * 86.0 * 63.0", "x + 5417.0"},
      {kExtraPrecision, "var p = x * 86.0 * $;\n h[0] = y - f16(-p) * y;", "63.0", "62.0"},
      {kExtraPrecision, "let p = f32(f16(x * 86.0 * 63.0));\n h[0] = f16(p $ x);", "+", "*"},
      {kExtraPrecision, "h[0] = sum(f16(f32(a + 60) * $), 0);", "34.5", "32.0"},
      {kSumOrder, "h[0] = sum(f16(a * $ + 1), 0);", "500", "300"},
      {kSumOrder, "h = cumsum(f16(a * $ + 1), 0);", "500", "300"},
      {kSumOrder, "let t = reshape(f16(a), [2, 2]);\n let r = dot(t, t) + $;", "16777216.0",
       "1024.0"},
      {kSumOrder, "var r: f16 = 0.0; for i in 0..$ {\n r += sum(f16(a * 2 - 3), 0); }", "256",
       "255"},
      {kSumOrder, "let t = reshape($(select(a == 0, 1, 96)), [2, 2]);\n let r = dot(t, t);",
       "f8e4m3", "f16"},
      {kSumOrder, "h[0] = sum(f16(a * 2 - 3), 0) * $ + 2047.0;", "1.0", "2.0"},
      {kSumOrder, "atomic_add(h[0], f16(thread * $ + 1));", "500", "300"},
      {kDotPrecision, "let t = reshape(f32(a % 2 * $), [2, 2]);\n let r = dot(t, t);", "2049",
       "2047"},
      {kInexactUse, "if $ > 0.5 { o[0] = 1; }", "sqrt(x)", "abs(x)"},
      {kInexactUse, "let q = x $ 2.0;\n o[0] = i32(q + 1.0);", "/", "*"},
      {kInexactUse, "f[thread] = $(x);\n o[thread] = bitcast(i32, f[thread]);", "exp2", "abs"},
  });
}

TEST(Undefined, OrderOfAtomics) {
  const std::string ticket = "let t = atomic_add(c[0], 1);\n";
  expectUndefined({
      {kAtomicOrder, "let old = atomic_add(c[0], 2);\n o[thread] = $;", "old", "1"},
      {kAtomicOrder, "o[thread] = atomic_max(g[$], thread);", "0", "thread"},
      {kAtomicOrder, ticket + "atomic_add(c[$], 2);\n u[0, t] = 1;", "0", "1"},
      {kTicketUse, "if thread == 0 {\n o[block.x] = atomic_add(c[$], 1); }", "0", "block.x", 2},
      {kTicketUse, "if thread == 0 { o[0] = atomic_add(c[0], 1); } $ atomic_add(c[0], 1);", "",
       "barrier;"},
      {kTicketUse, ticket + "$ = thread;", "o[t]", "u[0, t]"},
      {kTicketUse, ticket + "u[0, t] = $;", "t", "thread"},
      {kTicketUse, ticket + "u[0, t $ 2] = 1;", "*", "+"},
      {kTicketUse, ticket + "u[0, t + $] = 1;", "thread", "n"},
      {kTicketUse, ticket + "u[0, t + $] = 1;", "block.x * 0 + block.x", "0", 2},
      {kTicketUse, ticket + "if t < 2 { u[0, t] = 1; } $", "else { o[0] = 1; }", ""},
      {kTicketUse, ticket + "if t < 2 { u[0, t] = 1; $ }", "o[0] = 1;", "u[1, t] = 2;"},
      {kTicketUse, ticket + "if t < 2 { u[0, $] = 1; }", "0", "t"},
      {kTicketUse, ticket + "if t $ 2 { u[0, t] = 1; }", ">", "<="},
      {kTicketUse, ticket + "if t < $ && thread > 0 { u[0, t] = 1; }", "thread", "n"},
      {kTicketUse, ticket + "u[0, t] = 1; u[$, atomic_add(c[1], 1) + 4] = 1;", "0", "1"},
      {kOutOfBounds, ticket + "if thread == 0 { u[0, t + $] = 1; }", "5", "4"},
      {kOutOfBounds, ticket + "if t < 1 { u[0, t] = a[thread + $]; }", "1", "0"},
      {kGlobalRace, ticket + "if thread == 0 { u[0, t] = 1; u[0, $] = 1; }", "3", "4"},
      {kUnorderedUse, ticket + "list[t] = thread;\n $ = list;", "o[0 +: 4]", "u[0, 0 +: 4]"},
      {kUnorderedUse, ticket + "list[t] = thread;\n u[0, thread] = list[thread] $;", "+ 1", ""},
      {kUnorderedUse, ticket + "u[0, t] = thread; barrier;\n o[0] = $;", "u[0, 0]", "c[0]"},
      {kUnorderedUse, ticket + "list[t] = thread;\n u[0, 0 +: 4] = list[0 +: $]; o = 0;", "1", "4"},
      {kUnorderedUse, ticket + "u[0, t] = 1; barrier; if thread < $ {\n u[0, t + 1] = 2; }", "3",
       "4"},
      {kUnorderedUse, ticket + "list[t] = 1; u[0, 0 +: 4] = list;\n $", "list[t] = 2;",
       "list = 2;"},
      {kUnwrittenRead, ticket + "if thread < $ { list[t] = thread; }\n u[0, 0] = list[0];", "3",
       "4"},
  });
}

TEST(Undefined, RaceNamesBothAccesses) {
  Culprit culprit;
  const ir::Kernel kernel = program("g[thread] = 1;\n o[thread] = g[$];", "3 - thread", 2);
  EXPECT_EQ(interpret(kernel, {.culprit = &culprit}).error().summary,
            "g[3] is read in thread 0 of block 0 on line 8, and written in thread 3 of block 0 on "
            "line 7, in no order");
  EXPECT_EQ(ir::print(culprit.node), "g[3 - thread]");
  EXPECT_EQ(culprit.statement, kernel.body[3]);
  EXPECT_EQ(culprit.other, kernel.body[2]);
}

TEST(Undefined, SummaryGivesTheValues) {
  const auto summary = [](const std::string& body) {
    return interpret(program("$", body, 1)).error().summary;
  };
  EXPECT_EQ(summary("if thread > 1 { o[0] = big + thread; }"),
            "2147483647 + 2 overflows i32, in thread 2");
  EXPECT_EQ(summary("view v = s[6 +: 4]; v = 0;"),
            "v[2] = s[8] is out of bounds: the shape of s is [8], in element [2]");
}

}  // namespace
}  // namespace tilefuzz::oracle
