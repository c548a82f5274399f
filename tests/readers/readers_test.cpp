// Each reader takes its samples, and takes or refuses any damaged copy of one without breaking.
#include "harness/readers/readers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

#include "campaign/database.h"
#include "campaign/scratch_folder.h"
#include "diagnostic/file.h"
#include "generator/random.h"

namespace tilefuzz::harness {

void PrintTo(const Reader& reader, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << reader.name;
}

namespace {

constexpr uint64_t kSeeds = 300;
constexpr auto kEdges = std::to_array<std::string_view>(
    {"0", "-1", "2147483648", "9223372036854775807", "-9223372036854775808", "1e999", "\xff"});

std::string damaged(std::string bytes, generator::Random& random) {
  const auto anywhere = [&] { return random.between(0, std::ssize(bytes) - 1); };
  const size_t at = anywhere();
  const size_t length = random.pick({1, 2, 8, 64});
  const size_t digit = std::min(bytes.find_first_of("0123456789", at), bytes.size());
  switch (random.between(0, 4)) {
    case 0: return bytes.substr(0, at);
    case 1: return bytes.erase(at, length);
    case 2: return bytes.replace(at, length, bytes.substr(anywhere(), length));
    case 3: return bytes.replace(digit, 1, random.pick(kEdges));
    default: return bytes.replace(at, 1, 1, static_cast<char>(random.next()));
  }
}

class Readers : public testing::TestWithParam<Reader> {};

TEST_P(Readers, TakeTheirSamplesAndSurviveDamage) {
  const std::vector<std::string> samples = GetParam().samples();
  ASSERT_FALSE(samples.empty());
  for (const std::string& sample : samples) EXPECT_TRUE(GetParam().read(sample)) << sample;

  uint64_t refused = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    generator::Random random(seed);
    const std::string bytes = damaged(random.pick(samples), random);
    EXPECT_NO_THROW(refused += GetParam().read(bytes) ? 0 : 1) << "seed " << seed;
  }
  EXPECT_GT(refused, 0U);
  EXPECT_LT(refused, kSeeds);
}

INSTANTIATE_TEST_SUITE_P(All, Readers, testing::ValuesIn(allReaders().begin(), allReaders().end()),
                         testing::PrintToStringParamName());

// Each sets one column of the store to one of the edges.
std::vector<std::string> changesTo(const std::string& path) {
  std::vector<std::string> changes;
  campaign::Database(path).run(
      "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
      "WHERE t.type = 'table' AND c.type != 'TEXT'",
      {}, [&](campaign::Database::Row& row) {
        const std::string table = row.text();
        const std::string column = row.text();
        for (const std::string_view edge :
             {"-1", "(1 << 31) - 1", "1 << 60", "~(1 << 63)", "1 << 63"})
          changes.push_back(fmt::format("UPDATE OR IGNORE {} SET {} = {}", table, column, edge));
      });
  return changes;
}

// Damage to its bytes seldom leaves a store that SQLite will still read.
TEST(StoreReader, SurvivesAnyNumberInAnyColumn) {
  const Reader& reader = *std::ranges::find(allReaders(), "store", &Reader::name);
  const campaign::ScratchFolder scratch;
  const std::string path = scratch.file("store.sqlite");
  std::set<bool> taken;
  for (const std::string& sample : reader.samples()) {
    ASSERT_TRUE(writeFile(path, sample));
    for (const std::string& change : changesTo(path)) {
      ASSERT_TRUE(writeFile(path, sample));
      campaign::Database(path).runScript("PRAGMA synchronous = OFF; " + change);
      EXPECT_NO_THROW(taken.insert(reader.read(readFile(path).value()))) << change;
    }
  }
  EXPECT_EQ(taken, (std::set{false, true}));
}

}  // namespace
}  // namespace tilefuzz::harness
