#include "campaign/shards.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "campaign/abort.h"
#include "campaign/folder.h"
#include "campaign/schema.h"
#include "campaign/store.h"

namespace tilefuzz::campaign {
namespace {

using Row = Database::Row;

struct Program {
  int64_t position = 0;
  std::string verdict;
  int64_t hash = 0;
};

struct Shard {
  double seconds = 0;
  bool finished = false;
  Tally tally;
  std::vector<Program> programs;
  std::vector<Sighting> failures;
};

using Shards = std::map<int, Shard>;

Database openShard(const std::string& folder) {
  const std::string path = storePathIn(folder);
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    throw Abort(fmt::format("{} is no campaign's folder: it has no store.sqlite", folder));
  if (isInUse(folder))
    throw Abort(fmt::format("a campaign is running in {}; merge it when that has ended", folder));
  Database database(path);
  prepareStore(database, path);
  return database;
}

std::string describe(const Night& night) {
  return fmt::format("{} {} shards of seed {} against {} {}, build {}, on {}", night.sharding.count,
                     night.guided ? "guided" : "unguided", night.seed, night.target.name,
                     night.target.version, night.target.build, night.conditions);
}

// A shard need not have reduced any of tonight's failures for a finding from its earlier nights.
// The first of them then brings that finding's repro.
void lendRepros(Database& database, const Night& night, std::vector<Sighting>& failures) {
  database.run(
      fmt::format("SELECT first, {} FROM findings JOIN (SELECT finding, min(position) AS first "
                  "FROM failures WHERE night = ? GROUP BY finding HAVING NOT max(filed)) "
                  "ON finding = id",
                  kFailureColumns),
      {night.number}, [&](Row& row) {
        const auto first = std::ranges::lower_bound(failures, Place{night.number, row.integer()},
                                                    {}, &Sighting::place);
        if (first != failures.end() && !first->repro) first->repro = readFailure(row);
      });
}

Shards readShards(Database& database, const StoredNight& stored) {
  const Night& night = stored.night;
  const std::optional<int> own = night.sharding.index;
  Shards shards;
  if (own) shards[*own] = {night.seconds, stored.finished};
  database.run("SELECT shard, seconds, finished FROM shards WHERE night = ?", {night.number},
               [&](Row& row) {
                 const int index = row.integer(0, night.sharding.count - 1);
                 shards[index] = {readSeconds(row), row.integer() != 0};
               });
  database.run(own ? "SELECT 0, topic, name, amount FROM counts WHERE night = ?"
                   : "SELECT shard, topic, name, amount FROM shard_counts WHERE night = ?",
               {night.number}, [&](Row& row) {
                 Tally& tally =
                     shards[own.value_or(row.integer(0, night.sharding.count - 1))].tally;
                 const std::string topic = row.text();
                 const std::string name = row.text();
                 tally.add(topic, name, readAmount(row));
               });
  if (shards.empty()) return shards;

  const auto shardAt = [&](int64_t position) -> Shard& {
    return position < 0 ? shards.begin()->second : shards[position % night.sharding.count];
  };
  database.run("SELECT position, verdict, hash FROM programs WHERE night = ?", {night.number},
               [&](Row& row) {
                 Program program{readCount(row), row.text(), row.integer()};
                 shardAt(program.position).programs.push_back(std::move(program));
               });
  std::vector<Sighting> failures = readFailures(database, "night = ?", {night.number});
  lendRepros(database, night, failures);
  for (Sighting& failure : failures)
    shardAt(failure.place.position).failures.push_back(std::move(failure));
  return shards;
}

void takeLongest(Shards& all, Shards copies) {
  const auto length = [](const Shard& one) { return std::pair(one.programs.size(), one.finished); };
  for (auto& [index, shard] : copies)
    if (!all.contains(index) || length(shard) > length(all[index])) all[index] = std::move(shard);
}

// Gives the findings that only this night had.
std::vector<std::string> clearNight(Database& database, int64_t night) {
  for (const char* table :
       {"programs", "counts", "failures", "repros", "states", "shards", "shard_counts"})
    database.run(fmt::format("DELETE FROM {} WHERE night = ?", table), {night});
  std::vector<std::string> ids;
  database.run("DELETE FROM findings WHERE id NOT IN (SELECT finding FROM states) RETURNING id", {},
               [&](Row& row) { ids.push_back(readFindingId(row)); });
  return ids;
}

void writeShard(Database& database, int64_t night, int index, Shard& shard) {
  database.run("INSERT INTO shards VALUES (?, ?, ?, ?)",
               {night, index, shard.seconds, int{shard.finished}});
  for (const auto& [topic, counts] : shard.tally.topics)
    for (const auto& [name, amount] : counts)
      database.run("INSERT INTO shard_counts VALUES (?, ?, ?, ?, ?)",
                   {night, index, topic, name, amount});
  for (const auto& [position, verdict, hash] : shard.programs)
    database.run("INSERT INTO programs VALUES (?, ?, ?, ?)", {night, position, verdict, hash});
  for (Sighting& failure : shard.failures) {
    failure.place.night = night;
    writeSighting(database, failure);
  }
}

}  // namespace

bool holdsShard(const std::string& folder, uint64_t seed, int count) {
  const Result<Night> night = catchAbort([&] { return surveyShards({folder}); });
  return night && night->seed == seed && night->sharding.count == count;
}

Night surveyShards(const std::vector<std::string>& folders) {
  std::optional<Night> first;
  for (const std::string& folder : folders) {
    Database database = openShard(folder);
    const std::optional<StoredNight> last = readLastNight(database);
    if (!last || last->night.sharding.count == 0)
      throw Abort(
          fmt::format("the last night in {} is no shard; 'fuzz --shard I/N' runs one", folder));
    if (!first) first = last->night;
    if (!first->searchesLike(last->night))
      throw Abort(fmt::format("{0} and {1} are not of one night\n  {0}: {2}\n  {1}: {3}",
                              folders.front(), folder, describe(*first), describe(last->night)));
  }
  return first.value();
}

Merger mergeShards(const std::vector<std::string>& folders, const std::string& storePath,
                   const Night& night) {
  Shards all;
  for (const std::string& folder : folders) {
    Database source = openShard(folder);
    takeLongest(all, readShards(source, readLastNight(source).value()));
  }
  const int64_t number = Store(storePath, night, night.seed).night().number;
  Database database(storePath);
  database.runScript("BEGIN IMMEDIATE");
  // Where the two are as long, the earlier merge's copy may have more of its failures reduced.
  Shards merged = readShards(database, readLastNight(database).value());
  takeLongest(merged, std::move(all));

  Merger result{.withdrawn = clearNight(database, number)};
  for (int index = 0; index < night.sharding.count; ++index) {
    if (!merged.contains(index)) {
      result.missing.push_back(index);
      continue;
    }
    if (!merged[index].finished) result.unfinished.push_back(index);
    writeShard(database, number, index, merged[index]);
  }
  // Each shard has a corpus of its own, and they cover much the same.
  database.run(
      "INSERT INTO counts SELECT night, topic, name, iif(topic = ?, max(amount), sum(amount)) "
      "FROM shard_counts WHERE night = ? GROUP BY topic, name",
      {topic::kCoverage, number});
  // The shards ran side by side.
  database.run(
      "UPDATE nights SET finished = 0, seconds = (SELECT max(seconds) FROM shards WHERE night = ?1)"
      " WHERE number = ?1",
      {number});
  database.runScript("COMMIT");
  return result;
}

}  // namespace tilefuzz::campaign
