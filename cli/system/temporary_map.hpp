#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace cli {

/// A map of strings whose memory does not grow: beyond 2 MiB it lives in a nameless temporary file.
class temporary_map {
 public:
  /// Adds the entry if the key is new. Otherwise returns the value that the key has. Throws `fatal_error` if
  /// the file cannot take it.
  std::optional<std::string> insert(std::string_view key, std::string_view value);

 private:
  struct closer {
    void operator()(sqlite3* database) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };
  using statement = std::unique_ptr<sqlite3_stmt, closer>;

  void open();
  [[nodiscard]] statement prepare(const char* sql) const;
  void expect(int wanted, int got) const;

  std::unique_ptr<sqlite3, closer> database_;
  statement insert_;
  statement select_;
};

}  // namespace cli
