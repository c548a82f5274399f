#include "diagnostic/source.h"

#include <gmock/gmock.h>

#include "diagnostic/file.h"

namespace tilefuzz {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

TEST(Source, ErrorsPointAtTheirPlace) {
  const Source source{"a.tile", "first\n  second line\n"};
  EXPECT_EQ(source.errorAt({2, 10}, "bad").message,
            "a.tile:2:10: error: bad\n  second line\n         ^");
  EXPECT_EQ(source.errorAt({}, "bad").message, "a.tile: error: bad");
  EXPECT_EQ(source.line(2), "second line");
  EXPECT_EQ(source.line(9), "");
}

TEST(Source, ErrorsQuoteOnlyPartOfAVeryLongLine) {
  const Source source{"a.tile", std::string(5000, 'a') + "?" + std::string(5000, 'b')};
  EXPECT_EQ(source.errorAt({1, 5001}, "bad").message,
            "a.tile:1:5001: error: bad\n" + std::string(200, 'a') + "?" + std::string(199, 'b') +
                "\n" + std::string(200, ' ') + "^");
}

TEST(Source, ReadsTextAsEditorsSaveIt) {
  const std::string path = testing::TempDir() + "tilefuzz source test.txt";
  for (const std::string& bytes :
       {"a\r\nb"s, "a\rb"s, "\xEF\xBB\xBF"s + "a\nb", "\xFF\xFE"s + "a\0\r\0\n\0b\0"s}) {
    ASSERT_TRUE(writeFile(path, bytes));
    EXPECT_EQ(readSource(path).value().text, "a\nb");
  }
  std::remove(path.c_str());
}

TEST(File, ErrorsNameTheFileAndTheReason) {
  EXPECT_EQ(readFile("no/such.tile").error().message,
            "cannot read no/such.tile: No such file or directory");
  EXPECT_THAT(readFile("tests").error().message, HasSubstr("Is a directory"));
  EXPECT_THAT(writeFile("no/such.tile", "").error().message,
              HasSubstr("cannot write no/such.tile"));
}

}  // namespace
}  // namespace tilefuzz
