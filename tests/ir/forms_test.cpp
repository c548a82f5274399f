#include "ir/forms.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "ir/capabilities.h"
#include "ir/parser.h"

namespace tilefuzz::ir {
namespace {

using enum Feature;
using testing::HasSubstr;

Kernel kernelWith(const std::string& body, const std::string& launch = "grid(2) threads(32)") {
  const Result<Kernel> kernel = parse(
      {"test.tile",
       "kernel test(a: in i32[32] = iota, m: in f16[16, 16] = zeros, c: inout i32[32] = zeros, "
       "o: out i32[32], n: i32 = 4) " +
           launch + " {\n" + body + "\n}"});
  EXPECT_TRUE(kernel) << kernel.error().message;
  return kernel.value_or(Kernel{});
}

TEST(Forms, CensusTellsEachFeatureFromItsNeighbour) {
  struct Case {
    Form form;
    std::string with;
    std::string without;
  };
  const std::string shared = "shared s: i32[32]; ";
  const Case cases[] = {
      {Op::Xor, "c[0] ^= 1;", "c[0] += 1;"},
      {ElementType::U8, "let x = u8(n);", "let x = i8(n);"},
      {HintKind::Unroll, "for i in 0..n unroll(2) {}", "for i in 0..n stages(2) {}"},
      {RaggedTile, "o[0 +: 3] = 1;", "o[0 +: 4] = 1;"},
      {Rank2, "let t = m;", "let t = m[0, :];"},
      {Broadcast, "let t = m + m[0, :];", "let t = m + 1.0;"},
      {Gather, "o = a[31 - arange(32)];", "o[31 - arange(32)] = a;"},
      {Scatter, "o[31 - arange(32)] = a;", "o = a[31 - arange(32)];"},
      {TilePart, "let t = a; let u = t[0 +: 2];", "let t = a; let u = t[:, none];"},
      {AlignedDot, "let t = dot(m, m);", "let t = dot(m[0 +: 8, :], m);"},
      {TileGlobalAtomic, "atomic_add(c, 1);", "atomic_add(c[0], 1);"},
      {ReusedAtomic, "let x = atomic_add(c[thread], 1); o[thread] = x * x;",
       "let x = atomic_add(c[thread], 1); o[thread] = x;"},
      {ThreadBranch, "let t = thread; if t < 3 {}", "if a[thread] < 3 {}"},
      {MemoryBranch, "let t = a[thread]; if t < 3 {}", "if a[block.x] < 3 {}"},
      {BlockBranch, "if block.x < 1 {}", "if block.x < thread {}"},
      {VaryingLoop, "for i in 0..thread {}", "for i in 0..n {}"},
      {NegativeStep, "for i in n..0 step -1 {}", "for i in n..0 {}"},
      {CarriedVariable, "var x = 0; for i in 0..n { x += i; }",
       "for i in 0..n { var x = 0; x += i; }"},
      {CarriedShared, shared + "s = 0; for i in 0..n { let t = s; s = a; }",
       shared + "for i in 0..n { s = a; let t = s; }"},
      {PipelinedCopy, shared + "for i in 0..n stages(2) { s = a; }",
       shared + "for i in 0..n { s = a; }"},
      {CrossThreadShared, shared + "s[thread] = 1; o[thread] = s[31 - thread];",
       shared + "s[thread] = 1; o[thread] = s[thread];"},
      {NestedView, "view v = a[n +: 8]; view w = v[0 +: 4];",
       "view v = a[4 +: 8]; view w = v[0 +: 4];"},
      {ViewAlias, shared + "view v = s[0 +: 32]; v = 1; o = s;",
       shared + "view v = s[0 +: 32]; v = 1; o = v;"},
      {GuardedLoad, "let x = n < 3 ? a[n] : 0;", "let x = a[n] < 3 ? n : 0;"},
  };
  for (const auto& [form, with, without] : cases) {
    EXPECT_TRUE(formsOf(kernelWith(with)).contains(form)) << with;
    EXPECT_FALSE(formsOf(kernelWith(without)).contains(form)) << without;
  }
}

TEST(Forms, EachHasItsOwnName) {
  std::set<std::string> names;
  for (const Form form : allForms()) EXPECT_TRUE(names.insert(form.name()).second) << form.name();
}

TEST(Capabilities, NameTheFormThatIsOutsideAndItsLine) {
  const Kernel kernel = kernelWith("o[0] = 1;\no[0 +: 3] = 1;");
  EXPECT_FALSE(findUnsupported(kernel, {}));
  const auto problem = findUnsupported(kernel, {.forms = Forms::all().without({RaggedTile})});
  ASSERT_TRUE(problem);
  EXPECT_EQ(problem->message,
            "this target cannot express a tile with an extent that is no power of two");
  EXPECT_EQ(problem->location.line, 3);
}

TEST(Capabilities, HaveLimits) {
  const auto messageFor = [](const Kernel& kernel, const Capabilities& capabilities) {
    return findUnsupported(kernel, capabilities).value_or(Problem{}).message;
  };
  EXPECT_THAT(messageFor(kernelWith(""), {.minThreads = 64}), HasSubstr("32 threads"));
  EXPECT_THAT(messageFor(kernelWith("", "grid(1) threads(96)"),
                         {.forms = Forms::all().without({RaggedThreads})}),
              HasSubstr("no power of two"));
  EXPECT_THAT(messageFor(kernelWith("shared s: i32[32];"), {.maxSharedBytes = 127}),
              HasSubstr("128 bytes"));
  EXPECT_EQ(messageFor(kernelWith("shared s: i32[32];"), {.maxSharedBytes = 128}), "");
  EXPECT_THAT(messageFor(kernelWith("let t = dot(m, m[:, 0 +: 8]);"), {.minDotExtent = 16}),
              HasSubstr("under 16"));
  EXPECT_THAT(
      messageFor(kernelWith("o[thread] = 1;"), {.forms = Forms::all().without(scalarLevel())}),
      HasSubstr("'thread'"));
}

}  // namespace
}  // namespace tilefuzz::ir
