// Reads a store of any format as it is: migrating it would be a write. No query touches the table
// of programs, so the time does not grow with their number.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <filesystem>

#include "campaign/abort.h"
#include "campaign/database.h"
#include "campaign/folder.h"
#include "campaign/report/history.h"
#include "campaign/schema.h"
#include "diagnostic/file.h"

namespace tilefuzz::campaign::report {
namespace {

namespace fs = std::filesystem;
using Row = Database::Row;

struct Sighted {
  State state;
  int64_t programs;
};

State parseState(const std::string& name) {
  const auto* state = std::ranges::find(kStates, name, [](State each) { return nameOf(each); });
  return state != kStates.end() ? *state : State::Known;
}

class Reader {
 public:
  Reader(std::string folder, const std::string& address)
      : folder_(std::move(folder)), database_(address) {}

  History read() {
    // All queries then see one commit.
    database_.runScript("BEGIN");
    format_ = database_.integer("PRAGMA user_version").value();
    if (format_ < 0 || format_ > kFormatVersion)
      throw Abort(fmt::format("{} has format version {}, and this tilefuzz reads only 1 to {}",
                              storePathIn(folder_), format_, kFormatVersion));
    if (format_ > 0) readNights();
    if (history_.nights.empty()) throw Abort(fmt::format("no night has begun in {}", folder_));
    readCounts();
    readFindings();
    database_.run(fmt::format("SELECT {} WHERE pending AND finding IS NULL",
                              format_ == 1 ? "sum(hits) FROM samples" : "count(*) FROM failures"),
                  {}, [&](Row& row) { history_.waiting = readCount(row); });
    return std::move(history_);
  }

 private:
  [[nodiscard]] std::string_view sinceSecondFormat(std::string_view column) const {
    return format_ >= 2 ? column : "NULL";
  }

  void readNights() {
    database_.run(
        fmt::format(
            "SELECT number, seed, target, version, ifnull({}, build), {}, started, seconds, "
            "finished FROM nights ORDER BY number",
            sinceSecondFormat("git_commit"), sinceSecondFormat("faults")),
        {}, [&](Row& row) {
          history_.nights.push_back({readCount(row), static_cast<uint64_t>(row.integer()),
                                     row.text(), row.text(), row.text(), row.text(), row.text(),
                                     readSeconds(row), row.integer() != 0});
        });
  }

  void readCounts() {
    for (NightRecord& night : history_.nights) {
      const auto countsOf = [&](std::string_view topic) {
        Counts counts;
        database_.run(
            "SELECT name, amount FROM counts WHERE night = ? AND topic = ? AND amount > 0",
            {night.number, topic}, [&](Row& row) { counts.insert({row.text(), readCount(row)}); });
        return counts;
      };
      night.verdicts = countsOf(topic::kVerdicts);
      night.unjudged = countsOf(topic::kUnjudged);
      night.coverage = countsOf("coverage");
      night.forms = std::ssize(countsOf(topic::kForms));
      night.passes = std::ssize(countsOf(topic::kPasses));
    }
  }

  void readFindings() {
    database_.run(
        fmt::format(
            "SELECT id, target, verdict, blame, report, program, statements, reduced, {}, {}, "
            "{} FROM findings ORDER BY id",
            sinceSecondFormat("cells"), sinceSecondFormat("known_bug"),
            sinceSecondFormat("known_link")),
        {}, [&](Row& row) {
          history_.findings.push_back({.id = row.text(),
                                       .target = row.text(),
                                       .verdict = row.text(),
                                       .blame = row.text(),
                                       .report = row.text(),
                                       .program = row.text(),
                                       .statements = readCount(row),
                                       .reduced = row.integer() != 0,
                                       .cells = row.text(),
                                       .knownBug = row.text(),
                                       .knownLink = row.text()});
        });
    for (FindingRecord& finding : history_.findings) {
      follow(finding, sightingsOf(finding));
      finding.replay = replayOf(finding);
    }
    std::ranges::sort(history_.findings, {}, [](const FindingRecord& each) {
      return std::tuple(std::ranges::find(kStates, each.state), -each.programs, each.id);
    });
  }

  std::map<int64_t, Sighted> sightingsOf(const FindingRecord& finding) {
    std::map<int64_t, Sighted> sightings;
    database_.run(
        fmt::format("SELECT night, state, {} FROM states WHERE finding = ?",
                    format_ >= 2 ? "programs"
                                 : "(SELECT sum(hits) FROM samples WHERE samples.finding = "
                                   "states.finding AND samples.night = states.night)"),
        {finding.id}, [&](Row& row) {
          sightings.insert({row.integer(), {parseState(row.text()), readCount(row)}});
        });
    return sightings;
  }

  // A night that has not replayed the finding leaves it as it was, but what a finished night has
  // reported is no longer news.
  void follow(FindingRecord& finding, const std::map<int64_t, Sighted>& sightings) {
    std::optional<State> state;
    bool reported = false;
    for (size_t at = 0; at < history_.nights.size(); ++at) {
      NightRecord& night = history_.nights[at];
      if (night.target != finding.target) continue;
      const auto sighting = sightings.find(night.number);
      const bool seen = sighting != sightings.end();
      if (seen)
        state = sighting->second.state;
      else if (state && isNews(*state) && reported)
        state = State::Known;
      reported = night.finished;
      finding.programs = seen ? sighting->second.programs : 0;
      if (state) ++night.findings[*state];
      if (finding.spells.empty() || finding.spells.back().state != state)
        finding.spells.push_back({at, at, state});
      finding.spells.back().last = at;
      finding.spells.back().programs = addCounts(finding.spells.back().programs, finding.programs);
    }
    finding.state = state.value_or(State::Known);
    // Nor is it once the folder has gone on to another compiler.
    if (isNews(finding.state) && reported && finding.target != history_.tonight().target)
      finding.state = State::Known;
  }

  // The campaign wrote it there with all its flags.
  [[nodiscard]] std::string replayOf(const FindingRecord& finding) const {
    if (!std::ranges::all_of(finding.id, llvm::isAlnum)) return "";
    const std::string text =
        readFile(fmt::format("{}/findings/{}/report.txt", folder_, finding.id)).value_or("");
    return llvm::StringRef(text).rsplit("\n  replay:").second.split('\n').first.trim().str();
  }

  std::string folder_;
  Database database_;
  int64_t format_ = 0;
  History history_;
};

std::string addressOf(const std::string& path, std::string_view mode) {
  std::string address = "file:";
  for (const char c : fs::absolute(path).lexically_normal().string())
    address += llvm::isAlnum(c) || llvm::StringRef("/.-_").contains(c)
                   ? std::string(1, c)
                   : fmt::format("%{:02x}", static_cast<unsigned char>(c));
  return fmt::format("{}?{}", address, mode);
}

}  // namespace

Result<History> readHistory(const std::string& folder) {
  const std::string path = storePathIn(folder);
  std::error_code error;
  if (!fs::is_regular_file(path, error))
    return failure("{} is no campaign's folder: there is no {}", folder, path);
  const auto read = [&](std::string_view mode) -> Result<History> {
    const std::string address = addressOf(path, mode);
    try {
      return Reader(folder, address).read();
    } catch (const Abort& abort) {
      const auto [before, after] = llvm::StringRef(abort.what()).split(address);
      return failure("{}{}{}", before.str(), after.empty() ? "" : path, after.str());
    }
  };
  // A reader of a store at rest would make a log and its index, and could not remove them, nor
  // make them on a read-only disk. So it takes the file as immutable, and checks that it was.
  const auto isAtRest = [&] { return !fs::exists(path + "-wal", error); };
  const fs::file_time_type written = fs::last_write_time(path, error);
  if (isAtRest()) {
    Result<History> history = read("immutable=1");
    if (isAtRest() && fs::last_write_time(path, error) == written) return history;
  }
  return read("mode=ro");
}

}  // namespace tilefuzz::campaign::report
