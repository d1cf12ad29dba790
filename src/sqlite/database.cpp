#include "sqlite/database.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <sqlite3.h>

namespace weir::detail::sqlite {
namespace {

std::string uri_without_log(const std::filesystem::path& file) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string uri = "file:";
  for (const char each : file.native()) {
    const auto byte = static_cast<unsigned char>(each);
    uri += {'%', digits[byte / 16U], digits[byte % 16U]};
  }
  return uri + "?immutable=1";
}

}  // namespace

error unavailable(const std::filesystem::path& shown, std::string_view what) {
  std::string name = shown.string();
  std::ranges::replace_if(name, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return {errc::unavailable, "the state file '" + name + "' " + std::string(what)};
}

database::rows::~rows() { sqlite3_reset(statement_); }

bool database::rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) owner_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t database::rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

bool database::rows::is_null(int column) const {
  return column >= sqlite3_data_count(statement_) || sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::optional<std::string_view> database::rows::bytes(int column) const {
  if (is_null(column)) return std::nullopt;
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return std::string_view{start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void database::rows::bind(int position, std::optional<std::int64_t> value) {
  owner_->check(value ? sqlite3_bind_int64(statement_, position, *value)
                      : sqlite3_bind_null(statement_, position));
}

void database::rows::bind(int position, std::optional<std::string_view> value) {
  if (!value) return owner_->check(sqlite3_bind_null(statement_, position));
  const char* start = value->empty() ? "" : value->data();  // A null pointer would bind NULL.
  owner_->check(sqlite3_bind_blob64(statement_, position, start, value->size(), SQLITE_STATIC));
}

void database::closer::operator()(sqlite3* connection) const noexcept { sqlite3_close(connection); }
void database::closer::operator()(sqlite3_stmt* statement) const noexcept { sqlite3_finalize(statement); }

database::database(const std::filesystem::path& file, std::filesystem::path shown, access how)
    : shown_(std::move(shown)) {
  constexpr int busy_timeout_ms = 10'000;
  const int flags = (how == access::write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) |
                    SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
  const std::string name = how == access::read_without_log ? uri_without_log(file) : file.native();
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &opened, flags, nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, busy_timeout_ms);
  allow_checkpoint_on_close(false);
}

void database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::string database::header() {
  sqlite3_file* file = nullptr;
  check(
      sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
  std::string start(100, '\0');
  const int status = file->pMethods->xRead(file, start.data(), static_cast<int>(start.size()), 0);
  if (status != SQLITE_IOERR_SHORT_READ) check(status);
  return start;
}

void database::allow_checkpoint_on_close(bool is_allowed) noexcept {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_allowed ? 0 : 1, nullptr);
}

// `synchronous = FULL` would cover only a transaction that itself changes something.
void database::sync() {
  const int changes = sqlite3_total_changes(connection_.get());
  if (std::exchange(changes_at_sync_, changes) == changes) return;
  sqlite3_file* log = nullptr;
  check(sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_JOURNAL_POINTER,
                             static_cast<void*>(&log)));
  if (log->pMethods != nullptr) check(log->pMethods->xSync(log, SQLITE_SYNC_NORMAL));
}

error database::corrupt() const {
  return unavailable(
      shown_, "is corrupt; delete it and any -wal file beside it, and then restore a copy or start afresh");
}

sqlite3_stmt* database::prepared(const char* sql) {
  auto& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &made, nullptr));
    kept.reset(made);
  }
  return kept.get();
}

void database::check(int status) const {
  const int kind = status & 0xff;
  if (kind == SQLITE_OK) return;
  // A plain SQLITE_ERROR is a statement that does not fit the file's tables.
  if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_ERROR) throw corrupt();
  if (kind == SQLITE_FULL) throw unavailable(shown_, "cannot be written: the disk is full");
  if (kind == SQLITE_READONLY) throw unavailable(shown_, "cannot be written: it or its folder is read-only");
  if (const int detail = sqlite3_extended_errcode(connection_.get());
      detail == SQLITE_IOERR_WRITE || detail == SQLITE_IOERR_SHMSIZE) {
    throw unavailable(shown_,
                      "cannot be written: the disk is full or faulty, or a quota or size limit is reached");
  }
  const int of_system =
      kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN ? sqlite3_system_errno(connection_.get()) : 0;
  const std::string cause =
      of_system != 0 ? std::generic_category().message(of_system) : sqlite3_errstr(status);
  throw unavailable(shown_, "cannot be used: " + cause);
}

}  // namespace weir::detail::sqlite
