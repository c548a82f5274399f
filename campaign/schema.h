// The tables of a store, and how values lie in them. docs/campaigns.md describes both. Each failure
// throws `Abort`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "campaign/database.h"
#include "campaign/finding.h"
#include "campaign/night.h"

namespace tilefuzz::campaign {

// report/reader.cpp reads each format as it is.
inline constexpr int64_t kFormatVersion = 2;

// Gives an empty database its tables, migrates a store of an earlier format, and refuses any other.
void prepareStore(Database& database, const std::string& path);

// A store may come from anywhere, so a value that is counted with or that names a folder is
// checked.
[[nodiscard]] int64_t readCount(Database::Row& row);   // Or a night's number.
[[nodiscard]] int64_t readAmount(Database::Row& row);  // Likewise, but it may be negative.
[[nodiscard]] Place readPlace(Database::Row& row);
[[nodiscard]] double readSeconds(Database::Row& row);
[[nodiscard]] std::string readFindingId(Database::Row& row);

// `readFailure` takes these from a row.
inline constexpr std::string_view kFailureColumns =
    "signature, verdict, blame, report, program, statements, reduced, queries, reduce_seconds, "
    "traits, cured_by, cells";

[[nodiscard]] Failure readFailure(Database::Row& row);
// Into the row that the table has just been given.
void writeFailure(Database& database, std::string_view table, const Failure& failure);

struct StoredNight {
  Night night;
  bool finished = false;
};

[[nodiscard]] std::optional<StoredNight> readLastNight(Database& database);
// Gives its number.
int64_t addNight(Database& database, const Night& night);

// With a space between each two.
[[nodiscard]] std::string joinWords(const std::set<std::string>& words);
[[nodiscard]] std::set<std::string> splitWords(const std::string& text);

// SQLite's integers are signed.
[[nodiscard]] inline int64_t asStored(uint64_t bits) { return static_cast<int64_t>(bits); }

}  // namespace tilefuzz::campaign
