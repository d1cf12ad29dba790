#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "system/temporary_database.hpp"

namespace cli {

/// A map of strings whose memory does not grow. Throws as `temporary_database` does.
class temporary_map {
 public:
  /// Adds the entry if the key is new. Otherwise returns the value that the key has.
  std::optional<std::string> insert(std::string_view key, std::string_view value) {
    if (data_.run("INSERT OR IGNORE INTO map VALUES (?, ?)", key, value) != 0) return std::nullopt;
    auto found = data_.query("SELECT value FROM map WHERE key = ?", key);
    found.next();
    return found.bytes(0);
  }

  void assign(std::string_view key, std::string_view value) {
    data_.run("INSERT OR REPLACE INTO map VALUES (?, ?)", key, value);
  }

 private:
  temporary_database data_{"CREATE TABLE map (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID"};
};

}  // namespace cli
