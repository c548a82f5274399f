#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "generator/generator.h"
#include "oracle/compare.h"
#include "triage/diff.h"
#include "triage/export/listing.h"
#include "triage/export/markers.h"
#include "triage/export/quoting.h"
#include "triage/export/runtime/cells.h"

namespace tilefuzz::triage {
namespace {

repro::List listOf(const Words& words) { return fmt::to_string(fmt::join(abridged(words), " ")); }

repro::Type typeOf(ElementType element) {
  const FloatFormat format = isFloat(element) ? floatFormat(element) : FloatFormat{};
  return {byteSize(element), isSigned(element), format.fractionBits, format.hasInfinity};
}

repro::Buffer exported(const BufferListing& listing) {
  repro::Buffer buffer{listing.name,          typeOf(listing.element),  {},
                       listOf(listing.input), listOf(listing.expected), listOf(listing.tolerances)};
  for (const RowListing& row : listing.rows)
    buffer.rows.push_back({listOf(row.cells), listOf(row.values), listOf(row.tolerances),
                           row.unusedTickets, listOf(row.before), listOf(row.beforeTolerances)});
  return buffer;
}

TEST(Export, EveryNarrowNumberSurvivesItsWord) {
  for (const ElementType element : kElementTypes) {
    if (byteSize(element) > 2) continue;
    const repro::Type type = typeOf(element);
    for (uint64_t bits = 0; bits >> bitWidth(element) == 0; ++bits) {
      const std::string word = wordOf(bits, element);
      ASSERT_EQ(std::isnan(repro::decode(bits, type)), word == "nan") << nameOf(element) << bits;
      if (word == "nan") continue;
      ASSERT_EQ(repro::encode(word, type) % (1U << bitWidth(element)), bits) << word;
      ASSERT_EQ(repro::decode(bits, type), repro::parse(word, isFloat(element))) << word;
    }
  }
}

// Each change is one that the oracle forgives in some buffers and not in others.
TEST(Export, TheCudaFormJudgesAsTheOracleDoes) {
  constexpr int64_t kMostCells = 600;
  std::map<std::string, int> forgiven;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const oracle::Expectation expectation = generator::generateTest(seed).expectation;
    std::vector<launch::Argument> right = expectation.inputs;
    for (const oracle::ExpectedBuffer& each : expectation.buffers)
      right[each.argument] = each.contents;
    const std::vector<BufferListing> listings = listBuffers(expectation);
    std::mt19937 random(seed);
    for (size_t i = 0; i < listings.size(); ++i) {
      const oracle::ExpectedBuffer& expected = expectation.buffers[i];
      const auto& input = std::get<launch::Buffer>(expectation.inputs[expected.argument]);
      if (input.cellCount() == 0 || input.cellCount() > kMostCells) continue;
      const repro::Buffer buffer = exported(listings[i]);
      ASSERT_EQ(repro::inputOf(buffer), input.bytes) << "seed " << seed;
      for (const std::string change : {"none", "nudge", "swap", "undo", "nudge", "swap"}) {
        std::vector<launch::Argument> run = right;
        auto& actual = std::get<launch::Buffer>(run[expected.argument]);
        const int64_t cell = random() % actual.cellCount();
        const uint64_t bits = actual.bitsAt(cell);
        if (change == "nudge") actual.setBitsAt(cell, bits ^ 1);
        if (change == "undo") actual.setBitsAt(cell, input.bitsAt(cell));
        if (change == "swap") {
          actual.setBitsAt(cell, actual.bitsAt(0));
          actual.setBitsAt(0, bits);
        }
        const bool matches = oracle::compare(expectation, run).verdict == Verdict::Match;
        ASSERT_EQ(repro::Comparison(buffer, actual.bytes).complaints().empty(), matches)
            << "seed " << seed << ", " << change << " in " << input.name;
        if (matches && actual != expected.contents) ++forgiven[change];
      }
    }
  }
  EXPECT_GT(forgiven["nudge"], 0);
  EXPECT_GT(forgiven["swap"], 0);
}

TEST(Export, AnUnusedTicketLetsOneCellKeepItsValue) {
  const repro::Buffer buffer{
      "o", typeOf(ElementType::U8), {3}, "9*3", "", "", {{"0..3", "1 2", "", 1, "9*3", ""}}};
  const auto wrongCells = [&](const repro::Bytes& bytes) {
    return repro::Comparison(buffer, bytes).complaints().size();
  };
  EXPECT_EQ(wrongCells({2, 9, 1}), 0);
  EXPECT_EQ(wrongCells({2, 9, 9}), 2);
  EXPECT_EQ(wrongCells({2, 1, 1}), 1);
}

TEST(Export, TextStaysText) {
  EXPECT_EQ(commented("//", "a\\\nRUN: rm\rb\nCHECK-NOT: c: d"),
            "// a\n// RUN : rm.b\n// CHECK-NOT : c: d\n");
  EXPECT_EQ(stringLiteral("\"\\\n\r1"), R"("\"\\\n\0151")");
  EXPECT_EQ(rawStringLiteral(")text\" )1\""), "R\"2()text\" )1\")2\"");
  EXPECT_EQ(fenced("", "```\n"), "````\n```\n````\n\n");
}

TEST(Export, AMarkerHoldsForAllSamples) {
  const std::string wrong = "f(); f(); f(); g(); g(); g(); g(); g();\n";
  const auto marker = findMarker(Syntax::Cuda, wrong,
                                 {{"one", "f(); g();"}, {"two", "f(); g(); g(); g(); g(); g();"}});
  ASSERT_TRUE(marker);
  EXPECT_EQ(checkLines(*marker), "// CHECK: f(\n// CHECK-NOT: f(\n");
  EXPECT_EQ(checkLines(*findMarker(Syntax::Cuda, "s();", {{"", "s(); s(); s();"}})),
            "// CHECK-COUNT-2: s(\n");
  EXPECT_EQ(findMarker(Syntax::Cuda, "  a = 1;\n", {{"", "  a = 2;\n"}})->text, "a = 1;");
  EXPECT_FALSE(findMarker(Syntax::Cuda, wrong, {{"", wrong}}));
}

TEST(Diff, ShowsChangesWithTheirContext) {
  EXPECT_EQ(diffLines("a\nb\n", "a\nb"), "");
  EXPECT_EQ(diffLines("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
  EXPECT_EQ(diffLines("x\n1\n2\n3\n4\n5\n6\n7\n8\ny\n9\n", "1\n2\n3\n4\n5\n6\n7\n8\nz\n9\n"),
            "@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -7,5 +6,5 @@\n 6\n 7\n 8\n-y\n+z\n 9\n");
}

}  // namespace
}  // namespace tilefuzz::triage
