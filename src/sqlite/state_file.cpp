// While it is open for writing, the file's header says that it has a write-ahead log, FILE-wal. Closing moves
// the log into the file and changes the header back. So a log beside a file whose header names none is stale:
// it was left by another file of that name. SQLite would apply it all the same.

#include "sqlite/state_file.hpp"

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sqlite/schema.hpp"

namespace weir::detail::sqlite {
namespace {

namespace fs = std::filesystem;

std::int64_t big_endian_at(std::string_view header, std::size_t offset) {
  std::int64_t value = 0;
  for (const char byte : header.substr(offset, 4)) value = (value << 8) | static_cast<unsigned char>(byte);
  return value;
}

// Also follows a link to a file that does not exist yet.
fs::path resolve(const fs::path& given) {
  // libc++ would take it for the current folder.
  if (given.empty()) throw fs::filesystem_error("", std::make_error_code(std::errc::invalid_argument));
  fs::path file = fs::weakly_canonical(fs::absolute(given));
  for (int links = 0; links < 40 && fs::is_symlink(file); ++links) {
    file = fs::weakly_canonical(file.parent_path() / fs::read_symlink(file));
  }
  return file;
}

fs::path beside(fs::path file, std::string_view suffix) { return file += suffix; }

}  // namespace

state_file::state_file(const fs::path& path, bool is_read_only) try : shown_(path), file_(resolve(path)) {
  if (is_read_only) {
    if (!has_content()) throw unavailable(shown_, fs::exists(file_) ? "is empty" : "does not exist");
    file_lock_.emplace(file_, shown_, false);
    open_to_read();
    return;
  }
  // Before the lock, so as to make nothing beside a foreign file.
  if (has_content()) check_header(database::access::read);
  data_.reset();
  name_lock_.emplace(file_, shown_);
  if (!has_content()) create();
  file_lock_.emplace(file_, shown_, true);
  open_to_write();
} catch (const fs::filesystem_error& fault) {
  throw unavailable(path, "cannot be used: " + fault.code().message());
}

// Out of WAL mode, it is one plain file, which a reader needs to make nothing beside.
state_file::~state_file() {
  if (is_read_only() || !is_sound_) return;
  try {
    data_->run_script("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint");
    // If the file has been moved or deleted, the log under its old name may be another file's by now.
    if (!file_lock_->is_named(file_)) return;
    data_->allow_checkpoint_on_close(true);
    data_->run_script("PRAGMA journal_mode = MEMORY");
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): with a reader or no room, the log just stays.
  }
}

// A connection that ignores the log would not notice a writer either.
void state_file::prepare_to_read() {
  if (ignores_log_) open_to_read();
}

void state_file::open_to_read() {
  const bool had_log = fs::exists(beside(file_, "-wal"));
  const bool uses_log = check_header(database::access::read);
  check_log(uses_log);
  ignores_log_ = had_log && !uses_log && !has_live_writer();
  if (ignores_log_) check_header(database::access::read_without_log);
  read_format();
}

void state_file::open_to_write() {
  const bool uses_log = check_header(database::access::write);
  check_log(uses_log);
  if (!uses_log) remove_logs();
  const std::int64_t format = read_format();
  // So that no kill leaves a journal to roll back.
  if (!uses_log) data_->run_script("PRAGMA journal_mode = MEMORY");
  data_->run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 67108864");
  if (format == 1) migrate_from_format_1(*data_);
}

bool state_file::has_content() const {
  const fs::file_status found = fs::status(file_);
  if (!fs::exists(found)) return false;
  if (!fs::is_regular_file(found)) {
    throw unavailable(shown_, fs::is_directory(found) ? "is a folder" : "is not an ordinary file");
  }
  return fs::file_size(file_) > 0;
}

// Connects anew, and returns whether the header names a log.
bool state_file::check_header(database::access how) {
  constexpr std::string_view magic = "SQLite format 3";
  constexpr std::size_t journal_kind_offset = 18;
  constexpr std::size_t user_version_offset = 60;
  constexpr std::size_t application_id_offset = 68;

  const std::string header = data_.emplace(file_, shown_, how).header();
  if (!header.starts_with(magic) || big_endian_at(header, application_id_offset) != application_id) {
    throw unavailable(shown_, "is not weir's, and has been left untouched");
  }
  check_format(big_endian_at(header, user_version_offset));
  return header[journal_kind_offset] == 2;
}

void state_file::check_log(bool uses_log) const {
  if (!uses_log || fs::hard_link_count(file_) == 1 || fs::exists(beside(file_, "-wal"))) return;
  throw unavailable(
      shown_,
      "is a hard link, and its latest records are in the -wal file beside another of its names; "
      "use that name");
}

void state_file::check_format(std::int64_t format) const {
  if (format < oldest_format) throw data_->corrupt();
  if (format <= current_format) return;
  throw unavailable(shown_, "was made by a newer weir (format " + std::to_string(format) +
                                "), and has been left untouched");
}

// The log may hold a later header than the file does.
std::int64_t state_file::read_format() {
  auto row = data_->query("PRAGMA user_version");
  if (!row.next()) throw data_->corrupt();
  check_format(row.integer(0));
  return row.integer(0);
}

void state_file::remove_logs() const {
  for (const char* suffix : {"-wal", "-shm", "-journal"}) fs::remove(beside(file_, suffix));
}

// Under another name, so that the file is either absent or whole.
void state_file::create() const {
  const fs::path draft = beside(file_, "-creating");
  fs::remove(draft);
  const int made = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (made < 0) throw unavailable(shown_, "cannot be created: " + std::generic_category().message(errno));
  close(made);
  try {
    {
      database empty{draft, shown_, database::access::write};
      create_tables(empty);
    }
    fs::rename(draft, file_);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace weir::detail::sqlite
