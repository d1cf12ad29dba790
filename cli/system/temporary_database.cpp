#include "system/temporary_database.hpp"

#include <sqlite3.h>

#include <fmt/core.h>

#include "exit_code.hpp"

namespace cli {

temporary_database::rows::~rows() { sqlite3_reset(statement_); }

bool temporary_database::rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW) owner_->expect(SQLITE_DONE, status);
  return status == SQLITE_ROW;
}

std::int64_t temporary_database::rows::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string temporary_database::rows::bytes(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {first, first + sqlite3_column_bytes(statement_, column)};
}

// An empty name asks for a temporary database. In one long transaction, it writes only what its cache cannot
// hold.
void temporary_database::open() {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2("", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  expect(SQLITE_OK, status);
  for (const char* sql : {"PRAGMA journal_mode = OFF; PRAGMA cache_size = -2048; BEGIN", schema_}) {
    expect(SQLITE_OK, sqlite3_exec(opened, sql, nullptr, nullptr, nullptr));
  }
}

sqlite3_stmt* temporary_database::prepared(const char* sql) {
  if (!database_) open();
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    expect(SQLITE_OK, sqlite3_prepare_v2(database_.get(), sql, -1, &made, nullptr));
    statement.reset(made);
  }
  return statement.get();
}

void temporary_database::bind(sqlite3_stmt* statement, int position, std::int64_t value) const {
  expect(SQLITE_OK, sqlite3_bind_int64(statement, position, value));
}

// SQLite reads a null pointer as NULL, not as an empty string.
void temporary_database::bind(sqlite3_stmt* statement, int position, std::string_view value) const {
  expect(SQLITE_OK, sqlite3_bind_blob64(statement, position, value.empty() ? "" : value.data(), value.size(),
                                        SQLITE_TRANSIENT));
}

int temporary_database::changes() const { return sqlite3_changes(database_.get()); }

void temporary_database::expect(int wanted, int got) const {
  if (got == wanted) return;
  throw fatal_error(exit_code::cannot_go_on,
                    fmt::format("cannot use a temporary file: {}; set TMPDIR to a folder with room",
                                sqlite3_errmsg(database_.get())));
}

void temporary_database::closer::operator()(sqlite3* database) const noexcept { sqlite3_close(database); }
void temporary_database::closer::operator()(sqlite3_stmt* statement) const noexcept {
  sqlite3_finalize(statement);
}

}  // namespace cli
