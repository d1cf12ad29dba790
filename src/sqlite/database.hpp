#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <weir/error.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace weir::detail::sqlite {

/// An `errc::unavailable` that reads "the state file PATH", then `what`.
[[nodiscard]] error unavailable(const std::filesystem::path& shown, std::string_view what);

/// One connection. Members throw `errc::unavailable`.
class database {
 public:
  /// One execution of a statement.
  class rows {
   public:
    rows(const rows&) = delete;
    rows& operator=(const rows&) = delete;
    ~rows();

    /// Moves to the next row, if there is one.
    bool next();

    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] bool is_null(int column) const;
    /// Nothing for NULL, or for a column that an older format lacks. Valid until `next`.
    [[nodiscard]] std::optional<std::string_view> bytes(int column) const;

   private:
    friend database;

    template <class... Values>
    rows(database& owner, sqlite3_stmt* statement, const Values&... values)
        : owner_(&owner), statement_(statement) {
      [[maybe_unused]] int position = 0;
      (bind(++position, values), ...);
    }

    void bind(int position, std::optional<std::int64_t> value);
    void bind(int position, std::optional<std::string_view> value);

    database* owner_;
    sqlite3_stmt* statement_;
  };

  enum class access : std::uint8_t { write, read, read_without_log };

  /// Reads and locks nothing yet, and never creates the file. `shown` is for messages.
  database(const std::filesystem::path& file, std::filesystem::path shown, access how);

  /// `sql` must be static, since its prepared form is kept under its address. Bytes are not copied.
  template <class... Values>
  [[nodiscard]] rows query(const char* sql, const Values&... values) {
    return rows{*this, prepared(sql), values...};
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  void run_script(const std::string& sql);

  /// The first 100 bytes of the file, padded with zeros. Read through SQLite's own descriptor, since closing
  /// another would drop the locks of this process's other connections.
  [[nodiscard]] std::string header();

  /// Whether closing may move the write-ahead log into the file.
  void allow_checkpoint_on_close(bool is_allowed) noexcept;

  /// Makes all that has been committed survive a loss of power. Only with a write-ahead log.
  void sync();

  [[nodiscard]] error corrupt() const;

 private:
  struct closer {
    void operator()(sqlite3* connection) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };

  sqlite3_stmt* prepared(const char* sql);
  void check(int status) const;

  std::filesystem::path shown_;
  std::unique_ptr<sqlite3, closer> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, closer>> statements_;
  int changes_at_sync_ = -1;
};

}  // namespace weir::detail::sqlite
