#include "local/limit_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "local/journal_format.hpp"

namespace weir::detail::local {
namespace {

constexpr std::array<char, 16> file_magic{"weir.limit\n"};
constexpr std::int64_t file_version = 1;

// The header and the limits in words fill one page, which a kill cannot split.
constexpr std::int64_t journal_offset = 4096;
constexpr std::int64_t most_words = 4000;

// A summary is due once the journal is this much longer than twice the last one.
constexpr std::int64_t journal_allowance = std::int64_t{256} * 1024;

struct flock byte_range(short type, std::int64_t offset, std::int64_t length) noexcept {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = offset;
  range.l_len = length;
  return range;
}

instant steady_now() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace

limit_file::descriptor::~descriptor() {
  if (number_ >= 0) close(number_);
}

limit_file::limit_file(std::filesystem::path path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600)) {
  struct stat status{};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0) fail_with_errno("cannot be opened");
  if (!S_ISREG(status.st_mode)) fail("is not a regular file");
  // Keys may be secrets, so an empty file that we are given becomes private too.
  if (!read_header() && fchmod(file_.get(), 0600) != 0) fail_with_errno("cannot be made private");
}

std::string limit_file::message(std::string_view what) const {
  return "the shared limit " + path_.string() + ' ' + std::string{what};
}

void limit_file::fail(std::string_view what) const { throw error(errc::unavailable, message(what)); }

void limit_file::fail_with_errno(std::string_view what) const {
  const std::string reason = std::generic_category().message(errno);
  fail(std::string{what} + ": " + reason);
}

bool limit_file::is_replaced() const noexcept {
  struct stat ours{};
  struct stat named{};
  if (stat(path_.c_str(), &named) != 0) return errno == ENOENT;
  return fstat(file_.get(), &ours) == 0 && (ours.st_ino != named.st_ino || ours.st_dev != named.st_dev);
}

// --- Locks. They belong to the open file, so two queues of one process exclude each other too.

bool limit_file::try_lock_byte(std::int64_t offset) {
  struct flock range = byte_range(F_WRLCK, offset, 1);
  if (fcntl(file_.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) fail_with_errno("cannot be locked");
  return false;
}

bool limit_file::is_locked(std::int64_t offset, std::int64_t length) const {
  struct flock range = byte_range(F_WRLCK, offset, length);
  if (fcntl(file_.get(), F_OFD_GETLK, &range) != 0) fail_with_errno("cannot be locked");
  return range.l_type != F_UNLCK;
}

bool limit_file::try_lock() { return try_lock_byte(0); }

void limit_file::unlock() noexcept {
  struct flock range = byte_range(F_UNLCK, 0, 1);
  fcntl(file_.get(), F_OFD_SETLK, &range);
}

bool limit_file::is_alive(std::int64_t member) const { return is_locked(member, 1); }

// --- Bytes

std::string limit_file::read_at(std::int64_t offset, std::int64_t size) const {
  std::string bytes(static_cast<std::size_t>(size), '\0');
  const ssize_t count = pread(file_.get(), bytes.data(), bytes.size(), offset);
  if (count < 0) fail_with_errno("cannot be read");
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

void limit_file::write_at(std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file_.get(), bytes.data(), bytes.size(), offset);
    if (count < 0) fail_with_errno("cannot be written");
    offset += count;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::optional<limit_file::header> limit_file::read_header() const {
  const std::string bytes = read_at(0, sizeof(header));
  if (bytes.empty()) return std::nullopt;
  header found;
  if (bytes.size() == sizeof found) std::memcpy(static_cast<void*>(&found), bytes.data(), sizeof found);
  if (found.magic != file_magic) fail("is some other kind of file; name one that does not exist yet");
  if (found.version != file_version) fail("is in the format of a newer weir");
  return found;
}

void limit_file::write_header(std::string_view limits) {
  header_.last_time = now().count();
  std::string bytes(sizeof header_, '\0');
  std::memcpy(bytes.data(), &header_, sizeof header_);
  if (!limits.empty()) (bytes += limits).resize(journal_offset);
  write_at(0, bytes);
}

std::optional<std::vector<limit_change>> limit_file::read_changes(std::int64_t from) const {
  if (from == header_.end && from >= journal_offset) return std::vector<limit_change>{};
  const std::int64_t size = lseek(file_.get(), 0, SEEK_END);
  if (from < journal_offset || from > header_.end || header_.end > size) return std::nullopt;
  return decode_changes(read_at(from, header_.end - from));
}

// --- The journal

instant limit_file::now() const noexcept { return steady_now() + ticks{header_.clock_offset}; }

std::int64_t limit_file::join(const std::string& limits) {
  header_ = read_header().value_or(header{.magic = file_magic, .version = file_version});
  const std::string ours = limits.substr(0, most_words);
  if (is_locked(1, 0)) {
    std::string theirs = read_at(sizeof header_, most_words);
    theirs.erase(theirs.find_last_not_of('\0') + 1);
    if (theirs != ours) {
      throw std::invalid_argument(
          "weir: " + message("is in use with other limits (" + theirs + ") than these (" + ours + ")"));
    }
  } else {
    begin_as_first_member();
  }
  if (!try_lock_byte(++header_.last_member)) fail("is locked by another program");
  write_header(ours);
  return header_.last_member;
}

void limit_file::begin_as_first_member() {
  // The steady clock may have restarted, so the wall clock says how long the file lay unused.
  const instant wall = std::chrono::system_clock::now().time_since_epoch();
  header_.clock_offset = (std::max(wall, instant{header_.last_time}) - steady_now()).count();
  // Nothing is synced, so a power loss can leave a journal that is torn.
  if (!read_changes(header_.start)) {
    header_.start = header_.end = journal_offset;
    header_.summary_size = 0;
  }
}

limit_file::news limit_file::read() {
  header_ = read_header().value_or(header{});
  const bool is_summary = std::exchange(generation_read_, header_.generation) != header_.generation;
  std::optional<std::vector<limit_change>> changes = read_changes(is_summary ? header_.start : end_read_);
  if (!changes) fail("was damaged while in use");
  end_read_ = header_.end;
  return {is_summary, *std::move(changes)};
}

void limit_file::append(std::span<const limit_change> changes) {
  if (changes.empty()) return;
  const std::string bytes = encode_changes(changes);
  write_at(header_.end, bytes);
  end_read_ = header_.end += std::ssize(bytes);
  write_header();
}

bool limit_file::is_due_for_summary() const noexcept {
  return header_.end - header_.start > journal_allowance + (2 * header_.summary_size);
}

// The summary goes where it overwrites nothing that counts: before the journal if it fits, and else after it.
void limit_file::replace_journal(std::span<const limit_change> summary) {
  const std::string bytes = encode_changes(summary);
  header_.summary_size = std::ssize(bytes);
  header_.start = journal_offset + header_.summary_size <= header_.start ? journal_offset : header_.end;
  header_.end = header_.start + header_.summary_size;
  ++header_.generation;
  write_at(header_.start, bytes);
  write_header();
  if (ftruncate(file_.get(), header_.end) != 0) fail_with_errno("cannot be written");
}

}  // namespace weir::detail::local
