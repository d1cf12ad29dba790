#include "sqlite/state_file.hpp"

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weir::detail::sqlite {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t application_id = 0x77656972;  // "weir"
constexpr std::int64_t format_version = 1;

// Small pages, since each commit writes a few whole ones.
constexpr const char* schema = R"(
PRAGMA page_size = 2048;
PRAGMA journal_mode = OFF;
BEGIN;
CREATE TABLE items (
  number INTEGER PRIMARY KEY,              -- in order of first add
  id_hash INTEGER NOT NULL,                -- 64-bit FNV-1a of id, read as signed
  state INTEGER NOT NULL DEFAULT 0,        -- 0 pending, 1 running, 2 succeeded, 3 failed
  crashes INTEGER NOT NULL DEFAULT 0,
  ended_in_run INTEGER NOT NULL DEFAULT 0,
  id BLOB NOT NULL,
  payload BLOB,                            -- NULL if equal to id
  error BLOB,
  result BLOB
);
CREATE INDEX items_by_state ON items (state) WHERE state != 2;
CREATE TABLE lookup (id_hash INTEGER, number INTEGER, PRIMARY KEY (id_hash, number)) WITHOUT ROWID;
CREATE TABLE totals (
  run INTEGER NOT NULL,
  pending INTEGER NOT NULL,
  running INTEGER NOT NULL,
  succeeded INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  last_in_lookup INTEGER NOT NULL          -- items with higher numbers are not there yet
);
INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0);
CREATE TABLE named_values (name BLOB PRIMARY KEY, value BLOB NOT NULL);
)";

std::int64_t big_endian_at(std::string_view header, std::size_t offset) {
  std::int64_t value = 0;
  for (const char byte : header.substr(offset, 4)) value = (value << 8) | static_cast<unsigned char>(byte);
  return value;
}

// Also follows a link to a file that does not exist yet.
fs::path resolve(const fs::path& given) {
  fs::path file = fs::weakly_canonical(fs::absolute(given));
  for (int links = 0; links < 40 && fs::is_symlink(file); ++links) {
    file = fs::weakly_canonical(file.parent_path() / fs::read_symlink(file));
  }
  return file;
}

fs::path beside(fs::path file, std::string_view suffix) { return file += suffix; }

}  // namespace

state_file::state_file(const fs::path& path, bool is_read_only) try : shown_(path), file_(resolve(path)) {
  if (is_read_only && !has_content()) {
    throw unavailable(shown_, fs::exists(file_) ? "is empty" : "does not exist");
  }
  if (!is_read_only) {
    if (has_content()) open_checked(true);  // Before the lock, so as to make nothing beside a foreign file.
    lock_.emplace(file_, shown_);
    if (!has_content()) create();
  }
  open_checked(is_read_only);

  // The write-ahead log may hold a later header than the file does.
  if (auto version = data_->query("PRAGMA user_version"); version.next()) check_version(version.integer(0));
  if (is_read_only) return;
  if (auto mode = data_->query("PRAGMA journal_mode"); mode.next() && mode.bytes(0) == "delete") {
    data_->run_script("PRAGMA journal_mode = MEMORY");  // So that no kill leaves a journal to roll back.
  }
  data_->run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 67108864");
} catch (const fs::filesystem_error& fault) {
  throw unavailable(path, "cannot be used: " + fault.code().message());
}

// Out of WAL mode, it is one plain file, which a reader needs to make nothing beside.
state_file::~state_file() {
  if (!lock_ || !is_sound_) return;
  data_->allow_checkpoint_on_close(true);
  try {
    data_->run_script("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint; PRAGMA journal_mode = MEMORY");
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): with a reader or no room, the log just stays.
  }
}

bool state_file::has_content() const {
  const fs::file_status found = fs::status(file_);
  if (!fs::exists(found)) return false;
  if (!fs::is_regular_file(found)) {
    throw unavailable(shown_, fs::is_directory(found) ? "is a folder" : "is not an ordinary file");
  }
  return fs::file_size(file_) > 0;
}

void state_file::open_checked(bool is_read_only) {
  constexpr std::string_view magic = "SQLite format 3";
  constexpr std::size_t user_version_offset = 60;
  constexpr std::size_t application_id_offset = 68;

  const std::string header = data_.emplace(file_, shown_, is_read_only).header();
  if (!header.starts_with(magic) || big_endian_at(header, application_id_offset) != application_id) {
    throw unavailable(shown_, "is not weir's, and has been left untouched");
  }
  check_version(big_endian_at(header, user_version_offset));
}

void state_file::check_version(std::int64_t version) const {
  if (version < format_version) throw data_->corrupt();
  if (version == format_version) return;
  throw unavailable(shown_, "was made by a newer weir (format " + std::to_string(version) +
                                "), and has been left untouched");
}

// Under another name, so that the file is either absent or whole.
void state_file::create() const {
  const fs::path draft = beside(file_, "-creating");
  // The logs of a file that was deleted would be taken for the new one's.
  for (const char* suffix : {"-creating", "-wal", "-shm", "-journal"}) fs::remove(beside(file_, suffix));
  const int made = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (made < 0) throw unavailable(shown_, "cannot be created: " + std::generic_category().message(errno));
  close(made);
  try {
    database{draft, shown_, false}.run_script(
        schema + ("PRAGMA application_id = " + std::to_string(application_id)) +
        "; PRAGMA user_version = " + std::to_string(format_version) + "; COMMIT");
    fs::rename(draft, file_);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace weir::detail::sqlite
