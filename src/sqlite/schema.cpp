#include "sqlite/schema.hpp"

#include <chrono>
#include <string>

namespace weir::detail::sqlite {
namespace {

// New columns go last, so that `SELECT *` reads every format.
constexpr const char* tables_since_format_1 = R"(
CREATE TABLE items (
  number INTEGER PRIMARY KEY,              -- in order of first add
  id_hash INTEGER NOT NULL,                -- 64-bit FNV-1a of id, read as signed
  state INTEGER NOT NULL DEFAULT 0,        -- 0 pending, 1 running, 2 succeeded, 3 failed
  crashes INTEGER NOT NULL DEFAULT 0,
  ended_in_run INTEGER NOT NULL DEFAULT 0,
  id BLOB NOT NULL,
  payload BLOB,                            -- NULL if equal to id
  error BLOB,
  result BLOB,
  ended_at INTEGER NOT NULL DEFAULT 0,     -- milliseconds since 1970
  priority INTEGER NOT NULL DEFAULT 0,
  options BLOB,
  progress BLOB
);
CREATE INDEX items_by_state ON items (state) WHERE state != 2;
CREATE TABLE lookup (id_hash INTEGER, number INTEGER, PRIMARY KEY (id_hash, number)) WITHOUT ROWID;
CREATE TABLE totals (
  run INTEGER NOT NULL,
  pending INTEGER NOT NULL,
  running INTEGER NOT NULL,
  succeeded INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  last_in_lookup INTEGER NOT NULL,         -- items with higher numbers are not there yet
  last_number INTEGER NOT NULL             -- a forgotten item's number is not used again
);
INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0, 0);
CREATE TABLE named_values (name BLOB PRIMARY KEY, value BLOB NOT NULL);
)";

constexpr const char* columns_of_format_2 = R"(
ALTER TABLE items ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN options BLOB;
ALTER TABLE items ADD COLUMN progress BLOB;
ALTER TABLE totals ADD COLUMN last_number INTEGER NOT NULL DEFAULT 0;
UPDATE totals SET last_number = coalesce((SELECT max(number) FROM items), 0);
)";

constexpr const char* tables_since_format_2 = R"(
CREATE INDEX items_by_priority ON items (priority DESC) WHERE priority != 0 AND state = 0;
CREATE TABLE history (
  at INTEGER NOT NULL,                     -- milliseconds since 1970
  until INTEGER NOT NULL,                  -- when a pause ends, or a call leaves the longest window
  cost INTEGER,                            -- NULL for a pause
  key BLOB NOT NULL
);
)";

void finish_format(database& data) {
  data.run_script(tables_since_format_2);
  data.run_script("PRAGMA user_version = " + std::to_string(current_format) + "; COMMIT");
}

}  // namespace

std::int64_t stored_time_now() noexcept {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1};
}

// Small pages, since each commit writes a few whole ones.
void create_tables(database& data) {
  data.run_script("PRAGMA page_size = 2048; PRAGMA journal_mode = OFF; BEGIN; PRAGMA application_id = " +
                  std::to_string(application_id));
  data.run_script(tables_since_format_1);
  finish_format(data);
}

// No row is rewritten. Items that have ended count as having ended now.
void migrate_from_format_1(database& data) {
  data.run_script("BEGIN IMMEDIATE; ALTER TABLE items ADD COLUMN ended_at INTEGER NOT NULL DEFAULT " +
                  std::to_string(stored_time_now()));
  data.run_script(columns_of_format_2);
  finish_format(data);
}

}  // namespace weir::detail::sqlite
