#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace cli {

/// Tables whose memory does not grow: beyond 2 MiB they live in a nameless temporary file. Throws
/// `fatal_error` if the file cannot take them.
class temporary_database {
 public:
  class rows {
   public:
    rows(const temporary_database& owner, sqlite3_stmt* statement) : owner_(&owner), statement_(statement) {}
    rows(const rows&) = delete;
    rows& operator=(const rows&) = delete;
    ~rows();

    bool next();
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string bytes(int column) const;

   private:
    const temporary_database* owner_;
    sqlite3_stmt* statement_;
  };

  /// The tables are made on first use.
  explicit temporary_database(const char* schema) : schema_(schema) {}

  /// `sql` is a string literal. The values are integers or bytes.
  template <class... Values>
  [[nodiscard]] rows query(const char* sql, const Values&... values) {
    sqlite3_stmt* statement = prepared(sql);
    [[maybe_unused]] int position = 0;
    (bind(statement, ++position, values), ...);
    return {*this, statement};
  }

  /// Gives the number of rows that changed.
  template <class... Values>
  int run(const char* sql, const Values&... values) {
    query(sql, values...).next();
    return changes();
  }

 private:
  struct closer {
    void operator()(sqlite3* database) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };

  void open();
  sqlite3_stmt* prepared(const char* sql);
  void bind(sqlite3_stmt* statement, int position, std::int64_t value) const;
  void bind(sqlite3_stmt* statement, int position, std::string_view value) const;
  [[nodiscard]] int changes() const;
  void expect(int wanted, int got) const;

  const char* schema_;
  std::unique_ptr<sqlite3, closer> database_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, closer>> statements_;
};

}  // namespace cli
