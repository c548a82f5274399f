#include "campaign/store.h"

#include <algorithm>
#include <random>

#include "campaign/abort.h"

namespace tilefuzz::campaign {
namespace {

using Row = Database::Row;

constexpr int64_t kFormatVersion = 1;
// Older nights keep their totals and findings, but not a row for each program.
constexpr int64_t kNightsWithPrograms = 7;
// Each sample of a signature stands for this many times as many failures as the one before.
constexpr int64_t kSampleSpacing = 32;
// How many of its failing programs a finding lists and keeps.
constexpr int64_t kMostSightings = 20;

constexpr const char* kSchema = R"(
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
PRAGMA user_version = {1};
)";

// Tonight's samples of a finding: by its id, or by its signature while they await their reduction.
constexpr std::string_view kSamplesOfFinding =
    "night = ? AND iif(finding IS NULL, pending AND signature = ?, finding = ?)";

constexpr std::string_view kFailureColumns =
    "signature, verdict, blame, report, program, statements, reduced, queries, reduce_seconds";

Failure readFailure(Row& row) {
  return {.signature = row.text(),
          .verdict = parseVerdict(row.text()).value_or(Verdict::Unsupported),
          .blame = row.text(),
          .report = row.text(),
          .program = row.text(),
          .statements = static_cast<int>(row.integer()),
          .reduced = row.integer() != 0,
          .queries = static_cast<int>(row.integer()),
          .seconds = row.real()};
}

void writeFailure(Database& database, std::string_view table, const Database::Value& id,
                  const Failure& failure) {
  database.run(
      fmt::format("UPDATE {} SET ({}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?", table,
                  kFailureColumns),
      {failure.signature, nameOf(failure.verdict), failure.blame, failure.report, failure.program,
       failure.statements, int{failure.reduced}, failure.queries, failure.seconds, id});
}

State parseState(const std::string& name) {
  for (const State state : {State::New, State::Fixed, State::Returned})
    if (name == nameOf(state)) return state;
  return State::Known;
}

// SQLite's integers are signed.
int64_t asStored(uint64_t bits) { return static_cast<int64_t>(bits); }

}  // namespace

Store::Store(const std::string& path, const targets::Identity& target, const std::string& setup,
             std::optional<uint64_t> seed)
    : database_(path), night_{.target = target} {
  checkFormat(path);
  database_.run(
      "SELECT number, seed, seconds FROM nights WHERE number = (SELECT max(number) FROM nights) "
      "AND NOT finished AND target = ? AND build = ? AND setup = ?",
      {target.name, target.build, setup}, [&](Row& row) {
        night_.number = row.integer();
        night_.seed = row.integer();
        night_.seconds = row.real();
        night_.resumed = seed.value_or(night_.seed) == night_.seed;
      });
  if (!night_.resumed) startNight(setup, seed.value_or(std::random_device()()));
  database_.run("SELECT topic, name, amount FROM counts WHERE night = ?", {night_.number},
                [&](Row& row) {
                  const std::string topic = row.text();
                  const std::string name = row.text();
                  tally_.add(topic, name, row.integer());
                });
  commit(night_.seconds);
}

void Store::checkFormat(const std::string& path) {
  const int64_t version = database_.integer("PRAGMA user_version").value();
  const bool empty = database_.integer("SELECT count(*) FROM sqlite_master") == 0;
  if (!empty && version != kFormatVersion)
    throw Abort(fmt::format("{} has format version {}, and this tilefuzz reads only version {}",
                            path, version, kFormatVersion));
  database_.runScript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN");
  if (empty) database_.runScript(fmt::format(kSchema, kFailureColumns, kFormatVersion));
}

void Store::startNight(const std::string& setup, uint64_t seed) {
  const auto& [name, version, build] = night_.target;
  night_.seed = seed;
  night_.seconds = 0;
  night_.number = database_
                      .integer(
                          "INSERT INTO nights (seed, target, version, build, setup) "
                          "VALUES (?, ?, ?, ?, ?) RETURNING number",
                          {asStored(seed), name, version, build, setup})
                      .value();
  database_.run("DELETE FROM programs WHERE night <= ?", {night_.number - kNightsWithPrograms});
  database_.run("DELETE FROM samples WHERE NOT pending OR finding IS NOT NULL");
  database_.run("DELETE FROM sightings");
}

void Store::commit(double seconds, bool finished) {
  for (const auto& [topic, counts] : unsaved_.topics)
    for (const auto& [name, amount] : counts)
      database_.run(
          "INSERT INTO counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET amount = amount + "
          "?4",
          {night_.number, topic, name, amount});
  unsaved_ = {};
  night_.seconds = seconds;
  database_.run("UPDATE nights SET seconds = ?, finished = ? WHERE number = ?",
                {seconds, int{finished}, night_.number});
  database_.runScript("COMMIT; BEGIN");
}

void Store::addProgram(int64_t position, Verdict verdict, uint64_t hash, const Tally& tally) {
  database_.run("INSERT INTO programs VALUES (?, ?, ?, ?)",
                {night_.number, position, nameOf(verdict), asStored(hash)});
  tally_.add(tally);
  unsaved_.add(tally);
}

std::vector<bool> Store::recordedPrograms() {
  std::vector<bool> recorded;
  database_.run("SELECT position FROM programs WHERE night = ? ORDER BY position", {night_.number},
                [&](Row& row) {
                  recorded.resize(row.integer());
                  recorded.push_back(true);
                });
  return recorded;
}

// SQLite would count them in a temporary file, which takes several times as long.
int64_t Store::distinctPrograms() {
  std::vector<int64_t> hashes;
  database_.run("SELECT hash FROM programs WHERE night = ? AND hash != 0", {night_.number},
                [&](Row& row) { hashes.push_back(row.integer()); });
  std::ranges::sort(hashes);
  return std::ranges::unique(hashes).begin() - hashes.begin();
}

bool Store::matchedOnEarlierNight(int64_t position, uint64_t hash) {
  return database_
      .integer(
          "SELECT 1 FROM nights CROSS JOIN programs ON night = number "
          "WHERE number < ? AND target = ? AND position = ? AND hash = ? AND verdict = 'match'",
          {night_.number, night_.target.name, position, asStored(hash)})
      .has_value();
}

std::optional<Sample> Store::addFailure(const Failure& failure, std::optional<Sighting> sighting) {
  int64_t id = 0;
  int64_t quota = 1;
  bool due = true;
  std::string finding;
  database_.run(
      "SELECT id, iif(verdict = ?3, quota, 1), (verdict != ?3 OR hits >= quota) AND NOT pending, "
      "finding FROM samples WHERE night = ?1 AND signature = ?2 "
      "ORDER BY verdict = ?3 DESC, id DESC LIMIT 1",
      {night_.number, failure.signature, nameOf(failure.verdict)}, [&](Row& row) {
        id = row.integer();
        quota = row.integer();
        due = row.integer() != 0;
        finding = row.text();
      });
  if (due) {
    const std::string insert =
        "INSERT INTO samples (night, quota, finding) VALUES (?, ?, nullif(?, '')) RETURNING id";
    id = database_.integer(insert, {night_.number, quota * kSampleSpacing, finding}).value();
    writeFailure(database_, "samples", id, failure);
  }
  if (sighting) addSighting(id, *sighting, failure.program);
  if (!due) return std::nullopt;
  return Sample{id, night_.number, failure, !finding.empty()};
}

void Store::addSighting(int64_t sample, const Sighting& sighting, const std::string& program) {
  const std::optional<int64_t> hits = database_.integer(
      "UPDATE samples SET hits = hits + 1, found_after = coalesce(found_after, ?) WHERE id = ? "
      "RETURNING hits",
      {sighting.seconds, sample});
  if (hits <= kMostSightings)
    database_.run("INSERT INTO sightings VALUES (?, ?, ?)", {sample, sighting.position, program});
}

std::deque<Sample> Store::pendingSamples() {
  std::deque<Sample> samples;
  database_.run(
      fmt::format("SELECT id, night, {}, finding IS NOT NULL FROM samples "
                  "JOIN (SELECT number, target FROM nights) ON night = number "
                  "WHERE pending AND target = ? ORDER BY id",
                  kFailureColumns),
      {night_.target.name}, [&](Row& row) {
        samples.push_back({row.integer(), row.integer(), readFailure(row), row.integer() != 0});
      });
  return samples;
}

void Store::settle(const Sample& sample, const std::optional<std::string>& finding) {
  database_.run("UPDATE samples SET pending = 0, finding = coalesce(?, finding) WHERE id = ?",
                {finding ? Database::Value(*finding) : nullptr, sample.id});
}

std::vector<Finding> Store::earlierFindings() { return selectFindings(/*tonight=*/false); }

std::vector<Finding> Store::findings() {
  std::vector<Finding> findings = selectFindings(/*tonight=*/true);
  for (Finding& finding : findings) countSightings(finding);
  return findings;
}

void Store::countSightings(Finding& finding) {
  const Database::Values key = {night_.number, finding.repro.signature, finding.id};
  database_.run(
      fmt::format("SELECT sum(hits), min(found_after) FROM samples WHERE {}", kSamplesOfFinding),
      key, [&](Row& row) {
        finding.count = row.integer();
        finding.firstSeconds = row.real();
      });
  finding.programs.clear();
  database_.run(fmt::format("SELECT position, sightings.program FROM sightings JOIN samples "
                            "ON sample = id WHERE {} ORDER BY position LIMIT {}",
                            kSamplesOfFinding, kMostSightings),
                key, [&](Row& row) { finding.programs.insert({row.integer(), row.text()}); });
}

std::vector<Finding> Store::selectFindings(bool tonight) {
  std::vector<Finding> findings;
  database_.run(
      fmt::format("SELECT id, iif(finished AND night != ?1 AND state != 'fixed', 'known', state), "
                  "{}, original FROM findings JOIN states ON finding = id "
                  "JOIN nights ON night = number WHERE findings.target = ?2 AND (night = ?1) = ?3 "
                  "AND night = (SELECT max(night) FROM states WHERE finding = id) ORDER BY id",
                  kFailureColumns),
      {night_.number, night_.target.name, int{tonight}}, [&](Row& row) {
        findings.push_back({row.text(), parseState(row.text()), readFailure(row), row.text()});
      });
  return findings;
}

void Store::save(const Finding& finding) {
  database_.run("INSERT OR REPLACE INTO findings (id, target, original) VALUES (?, ?, ?)",
                {finding.id, night_.target.name, finding.original});
  writeFailure(database_, "findings", finding.id, finding.repro);
  database_.run("INSERT OR REPLACE INTO states VALUES (?, ?, ?)",
                {finding.id, night_.number, nameOf(finding.state)});
}

}  // namespace tilefuzz::campaign
