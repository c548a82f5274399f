#include <gmock/gmock.h>

#include <random>

#include "ptx/binding.h"
#include "ptx/parser.h"
#include "ptx/printer.h"

namespace tilefuzz::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const char* const kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

Source dialects() { return readSource("tests/ptx/dialects.ptx").value(); }

// The one instruction of the text as it prints, or the error.
std::string reprinted(const std::string& text) {
  const auto body = parseStatements({"t.ptx", text});
  return body ? print(std::get<Instruction>(body->at(0))) : body.error().message;
}

TEST(Parser, PrintsWhatItReadsBack) {
  const Result<Module> module = parse(dialects());
  ASSERT_TRUE(module) << module.error().message;
  const std::string text = print(*module);
  const Result<Module> again = parse({"printed.ptx", text});
  ASSERT_TRUE(again) << again.error().message;
  EXPECT_EQ(print(*again), text);
  EXPECT_THAT(text, HasSubstr(".param .u64 .ptr .global .align 1 kernel_param_0"));
  EXPECT_THAT(text, HasSubstr("pointers[2] = {generic(counter)+4, counter};"));
  EXPECT_THAT(text, HasSubstr("call (retval0), %rd2, (param0), prototype_0;"));
  EXPECT_THAT(text, HasSubstr("$L_brx_0: .branchtargets $L__BB0_1, $L__BB0_2;"));
  ASSERT_EQ(module->entries().size(), 1);
  EXPECT_THAT(module->entries()[0]->findAttribute("reqntid")->values, ElementsAre(128, 1, 1));
}

TEST(Parser, FoldsConstants) {
  EXPECT_EQ(reprinted("x 1+2*3, (1<<4)|1, ~0, 010, 0b11, 0x1e-2, -7/2;"),
            "x 7, 17, -1, 8, 3, 28, -3");
  EXPECT_EQ(reprinted("x [ a - 4 ], [16], -0f3F800000, 0.5;"),
            "x [a+-4], [16], 0fBF800000, 0d3FE0000000000000");
  EXPECT_EQ(reprinted("@!p x.a::b.2d r|q, {a, _}, !q, %tid.x;"),
            "@!p x.a::b.2d r|q, {a, _}, !q, %tid.x");
}

TEST(Parser, NamesThePlaceAndTheCause) {
  EXPECT_EQ(reprinted("add.s32 %r1, %r2 %r3;"),
            "t.ptx:1:18: error: expected ';', found '%r3'\nadd.s32 %r1, %r2 %r3;\n"
            "                 ^");
  const std::pair<std::string, std::string> cases[] = {
      {"x 1/0;", "divides by zero"},
      {"x 99999999999999999999;", "not a valid number"},
      {"x [];", "expected an operand"},
      {"x a*2;", "needs integer constants"},
      {"/* open", "never ends"},
      {"{ x;", "found the end of the file"},
      {"x \xC3\xA9;", "unexpected byte 0xc3"},
      {".reg .b33 a;", "expected a type"},
      {".local .align 3 .b8 a;", "power of two"},
      {".local .b64 a[9999999][9999999];", "expected an integer from 0 to"},
      {"x " + std::string(100000, '{'), "nested too deeply"},
      {"x " + std::string(100000, '-'), "nested too deeply"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(reprinted(text), HasSubstr(message));
  EXPECT_THAT(parse({"a.cu", "int main() {}"}).error().message, HasSubstr("starts a PTX module"));
}

TEST(Parser, ReadsOrRefusesDamagedText) {
  const Source whole = dialects();
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    Source damaged = whole;
    const size_t size = whole.text.size();
    const std::string piece = whole.text.substr(random() % size, random() % 4);
    const size_t at = random() % size;
    damaged.text.replace(at, random() % 8, piece);
    const Result<Module> module = parse(damaged);
    if (module)
      EXPECT_TRUE(parse({"printed.ptx", print(*module)})) << "seed " << seed;
    else
      EXPECT_THAT(module.error().message, HasSubstr("error: ")) << "seed " << seed;
  }
}

launch::Argument buffer() {
  return launch::Buffer::poisoned("a", ElementType::I32, {4}, launch::Access::Out);
}

launch::Argument scalar(ElementType type, uint64_t bits = 1) {
  return launch::Scalar{"n", type, bits};
}

std::string refusal(const std::string& signature, const launch::Launch& launch) {
  const std::string body = "{ ld.param.u64 %rd1, [p]; cvta.to.global.u64 %rd2, %rd1; }";
  const Judged<Binding> binding = bindLaunch({"k.ptx", kHeader + signature + body}, launch);
  if (binding) return "fits";
  EXPECT_EQ(binding.error().verdict, Verdict::Undefined);
  EXPECT_EQ(binding.error().kind, "bad-input");
  return binding.error().summary;
}

TEST(Binding, ChecksArguments) {
  using enum ElementType;
  const std::pair<std::vector<launch::Argument>, std::string> cases[] = {
      {{buffer(), scalar(I32)}, "fits"},
      {{scalar(U64, 0), scalar(U32)}, "fits"},
      {{buffer()}, "k takes 2 arguments, got 1"},
      {{buffer(), scalar(I32), buffer()}, "k takes 2 arguments, got 3"},
      {{buffer(), buffer()}, "argument 1 is a buffer, but n takes a .u32 scalar"},
      {{buffer(), scalar(F32)}, "argument 1 is a scalar of type f32"},
      {{buffer(), scalar(I64)}, "argument 1 is a scalar of type i64"},
      {{scalar(I64), scalar(I32)}, "but p takes a buffer"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_THAT(refusal(".entry k(.param .u64 p, .param .u32 n)", {.arguments = arguments}),
                HasSubstr(message));
  }
}

TEST(Binding, ChecksTheEntryAndTheShape) {
  EXPECT_THAT(refusal(".entry k()", {.entry = "j"}), HasSubstr("no kernel is named 'j'"));
  EXPECT_THAT(refusal(".entry j() {} .entry k()", {}), HasSubstr("one of the kernels: j, k"));
  EXPECT_THAT(refusal(".func k()", {}), HasSubstr("has no kernel"));
  EXPECT_THAT(refusal(".entry k()", {.grid = {0}}), HasSubstr("a grid of 0x1x1"));
  EXPECT_THAT(refusal(".entry k()", {.block = {64, 32}}), HasSubstr("a block of 64x32x1"));
  EXPECT_THAT(refusal(".entry k()", {.dynamicSharedBytes = 1 << 20}), HasSubstr("shared memory"));
  EXPECT_THAT(refusal(".entry k() .maxntid 8, 4", {.block = {33}}), HasSubstr("at most 32"));
  EXPECT_EQ(refusal(".entry k() .maxntid 8, 4", {.block = {32}}), "fits");
  EXPECT_THAT(refusal(".entry k() .reqntid 64", {.block = {32}}), HasSubstr("block of 64x1x1"));
}

TEST(Binding, FillsAStructWithSeveralArguments) {
  const std::string signature = ".entry k(.param .align 8 .b8 s[16], .param .u16 n)";
  const launch::Launch launch{
      .arguments = {scalar(ElementType::I8, 5), buffer(), scalar(ElementType::I16, 7)}};
  const Judged<Binding> binding = bindLaunch({"k.ptx", kHeader + signature + "{}"}, launch);
  ASSERT_TRUE(binding) << binding.error().summary;
  const uint64_t addresses[] = {0, 0x0201, 0};
  EXPECT_THAT(
      parameterBytes(*binding, launch, addresses),
      ElementsAre(ElementsAre(5, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0), ElementsAre(7, 0)));
  EXPECT_THAT(refusal(signature, {.arguments = {buffer(), scalar(ElementType::I16)}}),
              HasSubstr("s takes 16 bytes, but its arguments fill 8"));
}

}  // namespace
}  // namespace tilefuzz::ptx
