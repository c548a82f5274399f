#include "launch/npy.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <numeric>

#include "diagnostic/file.h"

namespace tilefuzz::launch {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Npy : public testing::Test {
 protected:
  ~Npy() override { std::remove(path.c_str()); }

  Result<Buffer> read(const std::string& contents) {
    EXPECT_TRUE(writeFile(path, contents));
    return readNpy(path);
  }

  std::string path = testing::TempDir() + std::to_string(getpid()) + ".npy";
};

std::string npyFile(const std::string& description, const std::string& shape,
                    const std::string& data, const std::string& fortran = "False",
                    char version = 1) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n",
                                         description, fortran, shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

TEST_F(Npy, EveryElementTypeRoundTrips) {
  for (const ElementType element : kElementTypes) {
    Buffer buffer = Buffer::poisoned(path, element, {2, 3}, Access::InOut);
    std::iota(buffer.bytes.begin(), buffer.bytes.end(), 0);
    ASSERT_TRUE(writeNpy(path, buffer));
    EXPECT_EQ(readNpy(path).value(), buffer) << nameOf(element);
    EXPECT_EQ((readFile(path)->size() - buffer.bytes.size()) % 64, 0U);
  }
}

TEST_F(Npy, ReadsEachVersion) {
  for (const char version : {1, 2, 3})
    EXPECT_THAT(read(npyFile("'|u1'", "(2,)", "\1\2", "False", version)).value().bytes,
                ElementsAre(1, 2));
}

TEST_F(Npy, ReadsBigEndian) {
  EXPECT_EQ(read(npyFile("'>i2'", "(2,)", "\1\2\3\4")).value().bitsAt(1), 0x0304U);
}

TEST_F(Npy, ReadsFortranOrder) {
  EXPECT_THAT(read(npyFile("'|u1'", "(2, 3)", "\1\4\2\5\3\6", "True")).value().bytes,
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Npy, ReadsRankZeroAndBfloat) {
  const Buffer buffer = read(npyFile("'|V2'", "()", "\x80\x3f")).value();
  EXPECT_EQ(buffer.element, ElementType::BF16);
  EXPECT_EQ(buffer.cellCount(), 1);
}

TEST_F(Npy, NamesWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"1,2,3", "not a .npy file"},
      {"PK\3\4", ".npz archive"},
      {npyFile("'<i4'", "(1,)", "").substr(0, 20), "ends inside its header"},
      {npyFile("'<i4'", "(1,)", "abcd", "False", 4), "version is 4"},
      {npyFile("'<c8'", "(1,)", "abcdefgh"), "dtype '<c8'"},
      {npyFile("'<i4'", "(-1,)", ""), "not a tuple of extents"},
      {npyFile("'<i4'", "(2,)", "abcd"), "needs 8 bytes of data, but it has 4"},
      {npyFile("'<i4'", "(4611686018427387904, 4)", ""), "but it has 0"}};
  for (const auto& [contents, cause] : cases) {
    const Result<Buffer> buffer = read(contents);
    ASSERT_FALSE(buffer) << cause;
    EXPECT_THAT(buffer.error().message, testing::AllOf(HasSubstr(path), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace tilefuzz::launch
