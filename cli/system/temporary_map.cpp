#include "system/temporary_map.hpp"

#include <sqlite3.h>

#include <cstddef>

#include <fmt/core.h>

#include "exit_code.hpp"

namespace cli {
namespace {

// SQLite reads a null pointer as NULL, not as an empty string.
int bind_bytes(sqlite3_stmt* statement, int position, std::string_view bytes) {
  return sqlite3_bind_blob64(statement, position, bytes.empty() ? "" : bytes.data(), bytes.size(), nullptr);
}

}  // namespace

std::optional<std::string> temporary_map::insert(std::string_view key, std::string_view value) {
  if (!database_) open();
  expect(SQLITE_OK, bind_bytes(insert_.get(), 1, key));
  expect(SQLITE_OK, bind_bytes(insert_.get(), 2, value));
  expect(SQLITE_DONE, sqlite3_step(insert_.get()));
  sqlite3_reset(insert_.get());
  if (sqlite3_changes(database_.get()) != 0) return std::nullopt;

  expect(SQLITE_OK, bind_bytes(select_.get(), 1, key));
  expect(SQLITE_ROW, sqlite3_step(select_.get()));
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(select_.get(), 0));
  std::string found{bytes, bytes + sqlite3_column_bytes(select_.get(), 0)};
  sqlite3_reset(select_.get());
  return found;
}

// An empty name asks for a temporary database. In one long transaction, it writes only what its cache cannot
// hold.
void temporary_map::open() {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2("", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  expect(SQLITE_OK, status);
  expect(SQLITE_OK, sqlite3_exec(opened,
                                 "PRAGMA journal_mode = OFF; PRAGMA cache_size = -2048; BEGIN;"
                                 "CREATE TABLE map (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID",
                                 nullptr, nullptr, nullptr));
  insert_ = prepare("INSERT OR IGNORE INTO map VALUES (?, ?)");
  select_ = prepare("SELECT value FROM map WHERE key = ?");
}

temporary_map::statement temporary_map::prepare(const char* sql) const {
  sqlite3_stmt* made = nullptr;
  expect(SQLITE_OK, sqlite3_prepare_v2(database_.get(), sql, -1, &made, nullptr));
  return statement{made};
}

void temporary_map::expect(int wanted, int got) const {
  if (got == wanted) return;
  throw fatal_error(exit_code::cannot_go_on,
                    fmt::format("cannot use a temporary file: {}; set TMPDIR to a folder with room",
                                sqlite3_errmsg(database_.get())));
}

void temporary_map::closer::operator()(sqlite3* database) const noexcept { sqlite3_close(database); }
void temporary_map::closer::operator()(sqlite3_stmt* statement) const noexcept {
  sqlite3_finalize(statement);
}

}  // namespace cli
