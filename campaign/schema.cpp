#include "campaign/schema.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "campaign/abort.h"
#include "campaign/tally.h"

namespace tilefuzz::campaign {
namespace {

// A new store is made in the first format and then migrated, so that the two cannot drift apart.
constexpr const char* kFirstFormat = R"(
CREATE TABLE nights (
  number INTEGER PRIMARY KEY, seed INTEGER, target TEXT, version TEXT, build TEXT, setup TEXT,
  started TEXT DEFAULT CURRENT_TIMESTAMP, seconds REAL DEFAULT 0, finished INTEGER DEFAULT 0);
CREATE TABLE programs (
  night INTEGER, position INTEGER, verdict TEXT, hash INTEGER,
  PRIMARY KEY (night, position)) WITHOUT ROWID;
CREATE TABLE counts (
  night INTEGER, topic TEXT, name TEXT, amount INTEGER,
  PRIMARY KEY (night, topic, name)) WITHOUT ROWID;
CREATE TABLE samples (
  id INTEGER PRIMARY KEY, night INTEGER, found_after REAL, hits INTEGER DEFAULT 0,
  quota INTEGER, pending INTEGER DEFAULT 1, finding TEXT, {0});
CREATE TABLE sightings (sample INTEGER, position INTEGER, program TEXT);
CREATE TABLE findings (id TEXT PRIMARY KEY, target TEXT, original TEXT, {0});
CREATE TABLE states (
  finding TEXT, night INTEGER, state TEXT, PRIMARY KEY (finding, night)) WITHOUT ROWID;
)";

constexpr std::string_view kFirstFailureColumns =
    "signature, verdict, blame, report, program, statements, reduced, queries, reduce_seconds";

// A sample becomes the failure at its first sighting. The further sightings of one that awaits its
// reduction wait with it. A finding gets its traits and cells when it is next replayed.
constexpr const char* kToSecondFormat = R"(
ALTER TABLE nights ADD git_commit TEXT;
ALTER TABLE nights ADD shard INTEGER;
ALTER TABLE nights ADD shards INTEGER DEFAULT 0;
ALTER TABLE nights ADD spec TEXT;
ALTER TABLE nights ADD faults TEXT;
ALTER TABLE nights ADD options TEXT;
ALTER TABLE nights ADD step_limit INTEGER;
ALTER TABLE nights ADD executors TEXT;
ALTER TABLE nights ADD reduces INTEGER DEFAULT 1;
ALTER TABLE nights ADD guided INTEGER DEFAULT 0;
ALTER TABLE findings ADD traits TEXT;
ALTER TABLE findings ADD cured_by TEXT;
ALTER TABLE findings ADD cells TEXT;
ALTER TABLE findings ADD core TEXT;
ALTER TABLE findings ADD seen TEXT;
ALTER TABLE findings ADD known_bug TEXT;
ALTER TABLE findings ADD known_link TEXT;
ALTER TABLE states ADD programs INTEGER;
ALTER TABLE states ADD first_seconds REAL;
CREATE TABLE failures (
  night INTEGER, position INTEGER, found_after REAL, pending INTEGER DEFAULT 1, finding TEXT,
  filed INTEGER DEFAULT 0, {1}, UNIQUE (night, position));
CREATE TABLE repros (night INTEGER, position INTEGER, {1}, UNIQUE (night, position));
CREATE TABLE shards (
  night INTEGER, shard INTEGER, seconds REAL, finished INTEGER,
  PRIMARY KEY (night, shard)) WITHOUT ROWID;
CREATE TABLE shard_counts (
  night INTEGER, shard INTEGER, topic TEXT, name TEXT, amount INTEGER,
  PRIMARY KEY (night, shard, topic, name)) WITHOUT ROWID;
CREATE TABLE corpus (
  id INTEGER PRIMARY KEY, target TEXT, build TEXT, setup TEXT, night INTEGER,
  misses INTEGER DEFAULT 0, cost INTEGER, program TEXT, features TEXT);

UPDATE states SET (programs, first_seconds) = (
  SELECT sum(hits), min(found_after) FROM samples
  WHERE samples.finding = states.finding AND samples.night = states.night);
INSERT OR IGNORE INTO failures (night, position, found_after, pending, finding, {0})
  SELECT night, coalesce((SELECT min(position) FROM sightings WHERE sample = id), -1000000 - id),
         found_after, pending AND finding IS NULL, finding, {0} FROM samples;
INSERT OR IGNORE INTO failures (night, position, found_after, pending, finding, {0})
  SELECT night, position, found_after, pending AND finding IS NULL, finding, signature, verdict,
         blame, report, sightings.program, statements, 0, 0, 0
  FROM sightings JOIN samples ON sample = id;
DROP TABLE samples;
DROP TABLE sightings;
PRAGMA user_version = 2;
)";

std::vector<std::string> split(const std::string& text, llvm::StringRef separator) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, separator, -1, /*KeepEmpty=*/false);
  return {parts.begin(), parts.end()};
}

}  // namespace

void prepareStore(Database& database, const std::string& path) {
  const auto version = [&] { return database.integer("PRAGMA user_version").value(); };
  const auto isEmpty = [&] { return database.integer("SELECT count(*) FROM sqlite_master") == 0; };
  if (version() == kFormatVersion) return;
  if (version() != 1 && !isEmpty())
    throw Abort(fmt::format("{} has format version {}, and this tilefuzz reads only 1 to {}", path,
                            version(), kFormatVersion));
  database.runScript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
  if (isEmpty()) database.runScript(fmt::format(kFirstFormat, kFirstFailureColumns));
  // A reader may have migrated it meanwhile.
  if (version() < kFormatVersion)
    database.runScript(fmt::format(kToSecondFormat, kFirstFailureColumns, kFailureColumns));
  database.runScript("COMMIT");
}

int64_t readCount(Database::Row& row) { return row.integer(0, kMostCount); }

int64_t readAmount(Database::Row& row) { return row.integer(-kMostCount, kMostCount); }

Place readPlace(Database::Row& row) { return {readCount(row), readAmount(row)}; }

double readSeconds(Database::Row& row) {
  constexpr double kMostSeconds = 1e12;
  return row.real(0, kMostSeconds);
}

std::string readFindingId(Database::Row& row) {
  std::string id = row.text();
  if (id.empty() || !std::ranges::all_of(id, llvm::isAlnum)) row.refuse("letters and digits");
  return id;
}

Failure readFailure(Database::Row& row) {
  return {.signature = row.text(),
          .verdict = parseVerdict(row.text()).value_or(Verdict::Unsupported),
          .blame = row.text(),
          .report = row.text(),
          .program = row.text(),
          .statements = static_cast<int>(row.integer(0, INT32_MAX)),
          .reduced = row.integer() != 0,
          .queries = static_cast<int>(row.integer(0, INT32_MAX)),
          .seconds = readSeconds(row),
          .traits = splitWords(row.text()),
          .curedBy = row.text(),
          .cells = row.text()};
}

void writeFailure(Database& database, std::string_view table, const Failure& failure) {
  database.run(fmt::format("UPDATE {} SET ({}) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), "
                           "nullif(?, '')) WHERE rowid = last_insert_rowid()",
                           table, kFailureColumns),
               {failure.signature, nameOf(failure.verdict), failure.blame, failure.report,
                failure.program, failure.statements, int{failure.reduced}, failure.queries,
                failure.seconds, joinWords(failure.traits), failure.curedBy, failure.cells});
}

std::optional<StoredNight> readLastNight(Database& database) {
  std::optional<StoredNight> result;
  database.run(
      "SELECT finished, number, seed, target, version, build, seconds, shards, "
      "ifnull(shard, -1) AS shard, setup, spec, faults, options, step_limit, executors, reduces, "
      "guided "
      "FROM nights ORDER BY number DESC LIMIT 1",
      {}, [&](Database::Row& row) {
        result.emplace().finished = row.integer() != 0;
        Night& night = result->night;
        night.number = readCount(row);
        night.seed = row.integer();
        night.target = {row.text(), row.text(), row.text()};
        night.seconds = readSeconds(row);
        night.sharding.count = row.integer(0, kMostShards);
        if (const int index = row.integer(-1, night.sharding.count - 1); index >= 0)
          night.sharding.index = index;
        night.conditions = row.text();
        night.setup.target = row.text();
        night.setup.faults = split(row.text(), " ");
        for (const std::string& option : split(row.text(), "\n"))
          night.setup.options.emplace_back(llvm::StringRef(option).split('='));
        night.setup.simulator.stepLimit = row.integer();
        night.executors = row.text();
        night.reduces = row.integer() != 0;
        night.guided = row.integer() != 0;
      });
  return result;
}

int64_t addNight(Database& database, const Night& night) {
  std::string options;
  for (const auto& [key, value] : night.setup.options)
    options += fmt::format("{}={}\n", key, value);
  return database
      .integer(
          "INSERT INTO nights (seed, target, version, build, git_commit, shards, shard, setup, "
          "spec, faults, options, step_limit, executors, reduces, guided) VALUES "
          "(?, ?, ?, ?, nullif(?, ''), ?, nullif(?, -1), ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
          {asStored(night.seed), night.target.name, night.target.version, night.target.build,
           night.commit(), night.sharding.count, night.sharding.index.value_or(-1),
           night.conditions, night.setup.target, llvm::join(night.setup.faults, " "), options,
           night.setup.simulator.stepLimit, night.executors, int{night.reduces}, int{night.guided}})
      .value();
}

std::string joinWords(const std::set<std::string>& words) { return llvm::join(words, " "); }

std::set<std::string> splitWords(const std::string& text) {
  const std::vector<std::string> words = split(text, " ");
  return {words.begin(), words.end()};
}

}  // namespace tilefuzz::campaign
