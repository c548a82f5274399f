#include "targets/options.h"

#include <gmock/gmock.h>

#include <map>

#include "targets/printing/names.h"
#include "targets/version.h"

namespace tilefuzz::targets {
namespace {

using testing::HasSubstr;

OptionTable table() {
  return {{"arch", "", {"sm_86", "sm_90a"}, 1},
          {"t.scope", "", {"near", "far"}, 0.25, /*closed=*/true},
          {"t.env.", ""}};
}

TEST(Options, AreDrawnAtTheirChanceAndWithinTheChips) {
  std::map<std::string, int> counts;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const Options drawn = drawOptions(table(), seed, 89);
    EXPECT_EQ(drawn, drawOptions(table(), seed, 89));
    EXPECT_TRUE(checkOptions(drawn, "t", table()));
    for (const auto& [key, value] : drawn) ++counts[value];
    counts["hopper"] += drawOptions(table(), seed, 90).front().second == "sm_90a" ? 1 : 0;
  }
  EXPECT_EQ(counts["sm_86"], 1000);
  EXPECT_NEAR(counts["hopper"], 500, 60);
  EXPECT_NEAR(counts["near"], 125, 40);
  EXPECT_NEAR(counts["far"], 125, 40);
}

TEST(Options, AreCheckedAgainstTheTable) {
  const auto complaint = [](const std::string& key, const std::string& value) {
    const Result<void> valid = checkOptions({{key, value}}, "t", table());
    return valid ? "" : valid.error().message;
  };
  EXPECT_EQ(complaint("t.env.ANY", "1"), "");
  EXPECT_EQ(complaint("other.scope", "wide"), "");
  EXPECT_THAT(complaint("t.scope", "wide"), HasSubstr("takes one of near, far"));
  EXPECT_THAT(complaint("t.scop", "near"), HasSubstr("did you mean 't.scope'"));
  EXPECT_THAT(complaint("arch", "sm_80; rm"), HasSubstr("names no chip"));
}

TEST(Version, OrdersByNumberAndIgnoresTails) {
  EXPECT_LT(Version::parse("0.1.9"), Version::parse("0.1.10"));
  EXPECT_EQ(Version::parse("3.6"), Version::parse("3.6.0+git1a2b"));
  EXPECT_EQ(Version::parse("0.1.7.post3"), (Version{{0, 1, 7}}));
  EXPECT_FALSE(Version::parse("nvrtc"));
}

TEST(Names, AreDistinctAndNeverCode) {
  Names names({"tl"});
  EXPECT_EQ(names.fresh("x"), "x");
  EXPECT_EQ(names.fresh("X"), "x_1");
  EXPECT_EQ(names.fresh("x_1"), "x_1_1");
  EXPECT_EQ(names.fresh("tl"), "tl_1");
  EXPECT_EQ(names.fresh("lambda"), "lambda_1");
  EXPECT_EQ(names.fresh("__import__('os')"), "import_os");
  EXPECT_EQ(names.fresh("9"), "v");
}

}  // namespace
}  // namespace tilefuzz::targets
