#include "campaign/database.h"

#include <sqlite3.h>

#include "campaign/abort.h"

namespace tilefuzz::campaign {
namespace {

// Someone may be reading the store with their own tools.
constexpr int kBusyMilliseconds = 10'000;

struct Binder {
  sqlite3_stmt* statement;
  int position;

  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, position); }
  int operator()(int64_t value) const { return sqlite3_bind_int64(statement, position, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, position, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
};

}  // namespace

int64_t Database::Row::integer() { return sqlite3_column_int64(statement_, column_++); }

std::string Database::Row::text() {
  const unsigned char* text = sqlite3_column_text(statement_, column_++);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

int64_t Database::Row::integer(int64_t least, int64_t most) {
  const int64_t value = integer();
  if (value < least || value > most) refuse(fmt::format("from {} to {}", least, most));
  return value;
}

double Database::Row::real(double least, double most) {
  const double value = sqlite3_column_double(statement_, column_++);
  if (value < least || value > most) refuse(fmt::format("from {} to {}", least, most));
  return value;
}

void Database::Row::refuse(std::string_view expected) const {
  const unsigned char* value = sqlite3_column_text(statement_, column_ - 1);
  throw Abort(fmt::format("{} is damaged: its column '{}' holds {:.40?}, and must be {}", path_,
                          sqlite3_column_name(statement_, column_ - 1),
                          value == nullptr ? "" : reinterpret_cast<const char*>(value), expected));
}

Database::Database(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int status = sqlite3_open(path_.c_str(), &connection);
  connection_.reset(connection);
  check(status);
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
}

void Database::runScript(const std::string& statements) {
  check(sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const std::string& statement, Values values,
                   const std::function<void(Row&)>& onRow) {
  if (!prepared_.contains(statement)) {
    sqlite3_stmt* fresh = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &fresh, nullptr));
    prepared_.try_emplace(statement, fresh, sqlite3_finalize);
  }
  sqlite3_stmt* prepared = prepared_.at(statement).get();
  int position = 0;
  for (const Value& value : values) check(std::visit(Binder{prepared, ++position}, value));
  while (sqlite3_step(prepared) == SQLITE_ROW) {
    Row row(prepared, path_);
    if (onRow) onRow(row);
  }
  check(sqlite3_reset(prepared));
}

std::optional<int64_t> Database::integer(const std::string& statement, Values values) {
  std::optional<int64_t> result;
  run(statement, values, [&](Row& row) { result = row.integer(); });
  return result;
}

void Database::check(int status) const {
  if (status != SQLITE_OK)
    throw Abort(fmt::format("cannot use {}: {}", path_, sqlite3_errmsg(connection_.get())));
}

}  // namespace tilefuzz::campaign
