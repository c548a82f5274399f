// SQLite, with statements that are prepared once. Each failure throws `Abort`.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace tilefuzz::campaign {

class Database {
 public:
  using Value = std::variant<std::nullptr_t, int64_t, double, std::string_view>;
  using Values = std::initializer_list<Value>;

  // Gives its columns from left to right.
  class Row {
   public:
    Row(sqlite3_stmt* statement, std::string_view path) : statement_(statement), path_(path) {}
    int64_t integer();
    std::string text();
    // These take the database for damaged if the value is out of range.
    int64_t integer(int64_t least, int64_t most);
    double real(double least, double most);
    // Of the column that was read last.
    [[noreturn]] void refuse(std::string_view expected) const;

   private:
    sqlite3_stmt* statement_;
    std::string_view path_;
    int column_ = 0;
  };

  explicit Database(std::string path);

  void runScript(const std::string& statements);
  void run(const std::string& statement, Values values = {},
           const std::function<void(Row&)>& onRow = nullptr);
  // The first column of the last row, if there is a row.
  std::optional<int64_t> integer(const std::string& statement, Values values = {});

 private:
  void check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> prepared_;
};

}  // namespace tilefuzz::campaign
