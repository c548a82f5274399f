// Reading and writing programs, and the errors that bad ones get.
#include <gmock/gmock.h>

#include "ir/parser.h"
#include "ir/printer.h"

namespace tilefuzz::ir {
namespace {

using testing::HasSubstr;

std::string inKernel(const std::string& body) {
  return "record P { a: i32, b: f16 }\n"
         "fn twice(x: i64) -> i64 { return x * 2; }\n"
         "kernel k(a: in i32[8, 16] = iota, h: in f16[16, 4] = zeros, o: out i32[8, 16],\n"
         "         c: inout u64[4] = zeros, n: i32 = 3, w: i64 = 1) grid(2) threads(32) {\n" +
         body + "\n}\n";
}

std::string reprinted(const std::string& text) {
  const Result<Kernel> kernel = parse({"t.tile", text});
  return kernel ? print(*kernel) : kernel.error().message;
}

TEST(Syntax, ExamplesRoundTrip) {
  for (const std::string name : {"block_branch", "compact", "negative_division", "pipelined_matmul",
                                 "running_sum", "subviews", "ternary", "thread_branch"}) {
    const Result<Kernel> kernel = parseFile("examples/" + name + ".tile");
    ASSERT_TRUE(kernel) << kernel.error().message;
    EXPECT_EQ(kernel->name, name);
    EXPECT_EQ(reprinted(print(*kernel)), print(*kernel));
  }
}

TEST(Syntax, StatementsPrintAsTheyAreWritten) {
  for (const std::string statement : {
           "let x = n - (n - 1) * -2;",
           "let x = -(1) + -(-n);",
           "let x = (n & 1) == 0 || n > 2 && !(n < 9);",
           "let x = n < 1 ? 1 : n < 2 ? 2 : 3;",
           "let x = w + (1 << 40);",
           "let x = i64(1) << n;",
           "let x = i64(1) + i64(2);",
           "let x = u8(i32(300));",
           "let x = bitcast(f32, n) * 1.0e-07 + -inf;",
           "let x = select(a > 0, f16(1.5), f16(2.0));",
           "let x = dot(f16(a), h);",
           "let x = cumsum(sum(a, 1), 0)[:, none];",
           "let x = transpose(reshape(a, [2, 4, 16]), [0, 2, 1]);",
           "let x = load(a[arange(4), n +: 2], arange(2) < n, -1);",
           "let x = (a[1, :])[:, none] + a[1 +: 2, 0][none, :] + (a)[0, 0];",
           "let x = twice(3) + i64(P(1, 2.0).a);",
           "var x: u64 = 18446744073709551615;",
           "var x: f32[4, 8] vector(4) column_major = 0.0;",
           "shared s: f16[8, 8] unordered swizzle;",
           "view v = o[block.x, 2 +: 4];",
           "c[0] <<= 2;",
           "store(o, 1, a != 0);",
           "atomic_cas(c[subblock], 0, 1);",
           "for i in 9..w step -2 stages(2) unroll(4) flatten {",
       })
    EXPECT_THAT(reprinted(inKernel(statement + (statement.ends_with('{') ? "}" : ""))),
                HasSubstr("  " + statement + "\n"));
}

TEST(Syntax, OtherSpellingsAreUnderstood) {
  for (const auto& [given, printed] : std::vector<std::pair<std::string, std::string>>{
           {"let x = a[1];", "let x = a[1, :];"},
           {"o[1][thread] = a[2][3];", "o[1, thread] = a[2, 3];"},
           {"let x = sum(a, -1);", "sum(a, 1)"},
           {"let x = h * 2;", "h * 2.0"},
           {"let x = 1 + 0.5;", "1.0 + 0.5"},
           {"let x: i64 = 0xFF;", "let x = i64(255);"},
           {"var x = n;", "var x: i32 = n;"},
           {"let x = a > 0 && a < 9;", "(a > 0) & (a < 9)"},
           {"let x = 1; let x = x + 1;", "let x_2 = x + 1;"},
           {"let sum = 1; let step = sum;", "let step = sum;"},
       })
    EXPECT_THAT(reprinted(inKernel(given)), HasSubstr(printed));
}

TEST(Syntax, SignaturesRoundTrip) {
  const std::string text =
      "kernel k(a: in f32[n, 4] strides(ld, 1) padded(-inf) = file(\"a \\\"b\\\".npy\"),\n"
      "         b: inout bool[3] unordered = [1, 0, 1],\n"
      "         n: i32 = 5,\n"
      "         ld: i32 = 6,\n"
      "         on: bool = true)\n"
      "    grid(1, 1, 2) threads(7) subblocks(2) options(arch = sm_90, t.x = \"1.2.3\") {\n}\n";
  EXPECT_EQ(reprinted(text), text);
  EXPECT_EQ(reprinted("```tile\n" + text + "```\n"), text);
}

TEST(Syntax, ErrorsShowTheLineAndACaret) {
  EXPECT_EQ(reprinted(inKernel("  let x = dot(h, h);")),
            "t.tile:5:11: error: dot needs equal inner extents, got 4 and 16\n"
            "  let x = dot(h, h);\n"
            "          ^");
}

TEST(Syntax, BadStatementsNameTheCause) {
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"let x = 1", "5:10: error: expected ';'"},
           {"let x = y;", "5:9: error: unknown name 'y'"},
           {"let x = f(1);", "unknown function 'f'"},
           {"let x = 1.;", "digits on both sides"},
           {"let x = 1.0f;", "no suffix"},
           {"let x = 3000000000;", "i32 cannot hold 3000000000"},
           {"let x = h + 1.0e9;", "f16 cannot hold"},
           {"let x = n + w;", "got i32 and i64"},
           {"let x = n + 0.5;", "got i32 and f32"},
           {"let x = h % h;", "'%' needs integers"},
           {"let x = a + arange(8);", "cannot broadcast [8, 16] with [8]"},
           {"let x = a[1, 2, 3];", "has 2 axes, but the index has 3"},
           {"let x = a[0:4];", "'offset +: size'"},
           {"let x = a > 0 ? 1 : 2;", "use select"},
           {"let x = sum(a, 2);", "has no axis 2"},
           {"let x = min(1);", "min takes 2 operands, got 1"},
           {"let x = select(true);", "select takes 3 operands"},
           {"let x = atomic_add();", "atomic_add takes 2 operands"},
           {"let x = P(1, 2.0).c;", "P has no field 'c'"},
           {"let thread = 1;", "reserved word"},
           {"a[0, 0] = 1;", "'in' buffer cannot be written"},
           {"o[0 +: 2, 0][1] = 1;", "only a buffer, a view or a 'var'"},
           {"n = 1;", "only a buffer, a view or a 'var'"},
           {"o[0, :] = a;", "needs i32[16], got i32[8, 16]"},
           {"n + 1;", "not used"},
           {"if n { }", "needs a scalar bool"},
           {"for i in 0..4 step 0 { }", "step cannot be 0"},
           {"for i in 0..4 stage(2) { }", "takes: stages unroll flatten"},
           {"for i in 0..4 stages(0) { }", "stages takes 1 to 16"},
           {"shared s: i32[0];", "at least 1"},
           {"view v = o[arange(2), :];", "only integers and slices"},
           {"let x = " + std::string(5000, '(') + "1;", "nested more than"},
       })
    EXPECT_THAT(reprinted(inKernel(body)), HasSubstr(message));
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Syntax, WhatIsAcceptedIsWithinTheLimitsWhenPrinted) {
  for (const auto& [before, after] :
       std::vector<std::pair<std::string, std::string>>{{"-", ""}, {"~", ""}, {"", " << 1 >> 1"}}) {
    int accepted = 0;
    for (int times = 90; times < 110; ++times) {
      const std::string value = repeated(before, times) + "n" + repeated(after, times);
      const std::string text = reprinted(inKernel("let y = 1;\n  let x = " + value + ";"));
      if (text.starts_with("record")) {
        ++accepted;
        EXPECT_EQ(reprinted(text), text);
      } else {
        EXPECT_THAT(text, HasSubstr("t.tile:6:3: error: with the parentheses that tilefuzz prints, "
                                    "this is nested more than 200 deep"));
      }
    }
    EXPECT_THAT(accepted, testing::AllOf(testing::Gt(5), testing::Lt(15))) << before << after;
  }
}

TEST(Syntax, IndentationCountsTowardsTheSize) {
  const std::string body =
      repeated("if n > 0 {", 90) + repeated("barrier;", 50'000) + repeated("}", 90);
  EXPECT_THAT(reprinted(inKernel(body)), HasSubstr("may have 8 MiB as tilefuzz prints it"));
}

TEST(Syntax, TileStatementsMustBeUniform) {
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"o = a + thread;", "'thread' may differ"},
           {"o = a + o[0, 0];", "'o[0, 0]' may differ"},
           {"view v = o[thread, :]; v = 1;", "'v' may differ"},
           {"var x = 0; for i in 0..2 { o = x; if thread == 0 { x = 1; } }", "'x' may differ"},
           {"if thread < 4 { o = 1; }", "a tile statement needs uniform conditions"},
           {"for i in 0..thread { barrier; }", "may part at the 'for' on line 5"},
           {"if a[n, block.x] > sum(a[0], 0) { o = a[0, 0]; barrier; }", "kernel k("},
       })
    EXPECT_THAT(reprinted(inKernel(body)), HasSubstr(message));
}

TEST(Syntax, BadSignaturesNameTheCause) {
  for (const auto& [parameters, message] : std::vector<std::pair<std::string, std::string>>{
           {"a: in i32[4]", "'a' needs contents"},
           {"a: out i32[4] = zeros", "use 'inout'"},
           {"a: i32[4] = zeros", "needs 'in', 'out' or 'inout'"},
           {"a: in i32[4] = [1, 2]", "needs 4 values, got 2"},
           {"a: in u8[4] = random(1, -1, 5)", "cannot hold -1"},
           {"a: in u8[4] = random(1, 5, 1)", "lo at most hi"},
           {"a: in i8[4] = fill(200)", "i8 cannot hold"},
           {"a: in int[4] = zeros", "expected an element type"},
           {"a: out i32[4], a: out i32[4]", "declared twice"},
           {"a: out i32[n], n: i32 = 0", "at least 1"},
           {"a: out i32[n], n: f32 = 1.0", "constants or i32 parameters"},
           {"a: out i32[4, 4] strides(3, 1)", "overlap"},
           {"a: out i32[1000000, 1000000, 1000000, 1000000]", "more than the limit"},
       })
    EXPECT_THAT(reprinted("kernel k(" + parameters + ") grid(1) threads(1) { }"),
                HasSubstr(message));
  EXPECT_THAT(reprinted("kernel k() grid(1) threads(2048) { }"), HasSubstr("1 to 1024"));
  EXPECT_THAT(reprinted(""), HasSubstr("expected 'kernel', got the end of the file"));
  EXPECT_THAT(reprinted("fn f() -> i32 { return thread; } kernel k() grid(1) threads(1) { }"),
              HasSubstr("sees only its arguments"));
}

TEST(Syntax, NoPrefixOfAProgramCrashesTheParser) {
  const std::string text = inKernel(
      "var p = P(1, 2.0); for i in 0..n stages(2) { p.a += 1; store(o[i], a[i, 0 +: 16], true); }");
  for (size_t size = 0; size + 2 < text.size(); ++size)
    EXPECT_THAT(reprinted(text.substr(0, size)), HasSubstr("error: ")) << size;
}

}  // namespace
}  // namespace tilefuzz::ir
