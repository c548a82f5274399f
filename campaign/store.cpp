#include "campaign/store.h"

#include <algorithm>
#include <random>

#include "campaign/abort.h"
#include "campaign/schema.h"

namespace tilefuzz::campaign {
namespace {

using Row = Database::Row;

// Older nights keep their totals and findings, but not a row for each program.
constexpr int64_t kNightsWithPrograms = 7;
// A merge may want to reduce a failure that its shard did not, but seldom a late one.
constexpr int64_t kProgramsKeptForMerge = 1000;

State parseState(const std::string& name) {
  for (const State state : {State::New, State::Fixed, State::Returned})
    if (name == nameOf(state)) return state;
  return State::Known;
}

void writeRepro(Database& database, const Place& place, const Failure& repro) {
  database.run("INSERT OR REPLACE INTO repros (night, position) VALUES (?, ?)",
               {place.night, place.position});
  writeFailure(database, "repros", repro);
}

}  // namespace

std::vector<Sighting> readFailures(Database& database, const std::string& condition,
                                   Database::Values values) {
  std::vector<Sighting> sightings;
  database.run(fmt::format("SELECT night, position, found_after, {} FROM failures WHERE {} "
                           "ORDER BY night, position",
                           kFailureColumns, condition),
               values, [&](Row& row) {
                 sightings.push_back({readPlace(row), readSeconds(row), readFailure(row)});
               });
  const std::string select =
      fmt::format("SELECT {} FROM repros WHERE night = ? AND position = ?", kFailureColumns);
  for (Sighting& sighting : sightings)
    database.run(select, {sighting.place.night, sighting.place.position},
                 [&](Row& row) { sighting.repro = readFailure(row); });
  return sightings;
}

void writeSighting(Database& database, const Sighting& sighting) {
  database.run("INSERT OR REPLACE INTO failures (night, position, found_after) VALUES (?, ?, ?)",
               {sighting.place.night, sighting.place.position, sighting.seconds});
  writeFailure(database, "failures", sighting.failure);
  if (sighting.repro) writeRepro(database, sighting.place, *sighting.repro);
}

Store::Store(const std::string& path, Night tonight, std::optional<uint64_t> seed)
    : database_(path), night_(std::move(tonight)) {
  prepareStore(database_, path);
  database_.runScript("PRAGMA synchronous = NORMAL; BEGIN");
  const std::optional<StoredNight> last = readLastNight(database_);
  night_.seed = seed.value_or(last ? last->night.seed : 0);
  // A scheduler may run a shard again that had finished.
  night_.resumed = last && (!last->finished || night_.sharding.count > 0) &&
                   night_.searchesLike(last->night) && night_.sharding == last->night.sharding;
  night_.seconds = night_.resumed ? last->night.seconds : 0;
  if (night_.resumed) {
    night_.number = last->night.number;
  } else {
    night_.seed = seed.value_or(std::random_device()());
    startNight();
  }
  database_.run("SELECT topic, name, amount FROM counts WHERE night = ?", {night_.number},
                [&](Row& row) {
                  const std::string topic = row.text();
                  const std::string name = row.text();
                  tally_.add(topic, name, readAmount(row));
                });
  commit(night_.seconds);
}

void Store::startNight() {
  night_.number = addNight(database_, night_);
  database_.run("DELETE FROM programs WHERE night <= ?", {night_.number - kNightsWithPrograms});
  // A repro holds only for the build that it was reduced against.
  database_.runScript(
      "DELETE FROM failures WHERE NOT pending; DELETE FROM repros; DELETE FROM shard_counts");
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

std::deque<int64_t> Store::recordedPrograms() {
  std::deque<int64_t> recorded;
  database_.run("SELECT position FROM programs WHERE night = ? ORDER BY position", {night_.number},
                [&](Row& row) { recorded.push_back(readCount(row)); });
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
          "WHERE number < ?1 AND target = ? AND position = ? AND hash = ? AND verdict = 'match' "
          "AND options IS (SELECT options FROM nights WHERE number = ?1)",
          {night_.number, night_.target.name, position, asStored(hash)})
      .has_value();
}

void Store::addFailure(const Sighting& sighting) { writeSighting(database_, sighting); }

void Store::addRepro(const Place& place, const Failure& repro) {
  writeRepro(database_, place, repro);
}

std::vector<Sighting> Store::pendingFailures() {
  return readFailures(database_,
                      "pending AND night IN (SELECT number FROM nights WHERE target = ?)",
                      {night_.target.name});
}

void Store::settle(const Place& place, const Finding* finding, bool filed) {
  const auto change = [&](const std::string& statement) {
    database_.run(statement + " WHERE night = ? AND position = ?", {place.night, place.position});
  };
  if (finding != nullptr)
    database_.run(
        "UPDATE states SET programs = ?, first_seconds = ? WHERE finding = ? AND night = ?",
        {finding->count, finding->firstSeconds, finding->id, night_.number});
  const bool mergeable = night_.sharding.count > 0;
  const bool listed = finding != nullptr && finding->programs.contains(place.position);
  if (place.night != night_.number || !(mergeable || filed || listed)) {
    change("DELETE FROM repros");
    return change("DELETE FROM failures");
  }
  database_.run(
      "UPDATE failures SET pending = 0, finding = ?, filed = ? WHERE night = ? AND position = ?",
      {finding != nullptr ? Database::Value(finding->id) : nullptr, int{filed}, place.night,
       place.position});
  if (!filed && finding != nullptr && finding->count > kProgramsKeptForMerge)
    change("UPDATE failures SET program = '', report = ''");
}

std::vector<Filing> Store::filings() {
  std::vector<Filing> filings;
  database_.run(
      "SELECT signature, traits, position, finding FROM failures WHERE night = ? AND filed",
      {night_.number}, [&](Row& row) {
        filings.push_back({row.text(), splitWords(row.text()), readAmount(row), row.text()});
      });
  return filings;
}

std::vector<Finding> Store::earlierFindings() { return selectFindings(/*tonight=*/false); }

std::vector<Finding> Store::findings() {
  std::vector<Finding> findings = selectFindings(/*tonight=*/true);
  for (Finding& finding : findings)
    database_.run(
        "SELECT position, program FROM failures WHERE night = ? AND position >= 0 AND finding = ? "
        "ORDER BY position LIMIT ?",
        {night_.number, finding.id, std::min<int64_t>(kMostPrograms, finding.count)},
        [&](Row& row) { finding.programs.insert({row.integer(), row.text()}); });
  return findings;
}

std::vector<Finding> Store::selectFindings(bool tonight) {
  std::vector<Finding> findings;
  database_.run(
      fmt::format("SELECT id, iif(finished AND night != ?1 AND state != 'fixed', 'known', state), "
                  "{}, original, iif(?3, programs, 0) AS programs, "
                  "iif(?3, first_seconds, 0) AS first_seconds, core, seen "
                  "FROM findings JOIN states ON finding = id "
                  "JOIN nights ON night = number WHERE findings.target = ?2 AND (night = ?1) = ?3 "
                  "AND night = (SELECT max(night) FROM states WHERE finding = id) ORDER BY id",
                  kFailureColumns),
      {night_.number, night_.target.name, int{tonight}}, [&](Row& row) {
        findings.push_back({.id = readFindingId(row),
                            .state = parseState(row.text()),
                            .repro = readFailure(row),
                            .original = row.text(),
                            .count = readCount(row),
                            .firstSeconds = readSeconds(row),
                            .profile = {splitWords(row.text()), splitWords(row.text())}});
      });
  return findings;
}

void Store::save(const Finding& finding) {
  database_.run(
      "INSERT OR REPLACE INTO findings (id, target, original, core, seen, known_bug, known_link) "
      "VALUES (?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''))",
      {finding.id, night_.target.name, finding.original, joinWords(finding.profile.core),
       joinWords(finding.profile.seen), finding.knownBug, finding.knownLink});
  writeFailure(database_, "findings", finding.repro);
  database_.run(
      "INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?, ?)",
      {finding.id, night_.number, nameOf(finding.state), finding.count, finding.firstSeconds});
}

}  // namespace tilefuzz::campaign
