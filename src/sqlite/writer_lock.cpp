#include "sqlite/writer_lock.hpp"

#include <cerrno>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sqlite/database.hpp"

namespace weir::detail::sqlite {
namespace {

namespace fs = std::filesystem;

using file_identity = std::pair<dev_t, ino_t>;

std::optional<file_identity> identity_of(const fs::path& name) noexcept {
  struct stat status{};
  if (stat(name.c_str(), &status) != 0) return std::nullopt;
  return file_identity{status.st_dev, status.st_ino};
}

fs::path lock_file_of(fs::path file) { return file += "-lock"; }

// SQLite's own locks are on other bytes, from 1 GiB on.
struct flock first_byte(short type) noexcept {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_len = 1;
  return range;
}

// This kind of lock belongs to the descriptor, and not to the process.
bool try_to_lock(int descriptor, const fs::path& shown) {
  struct flock range = first_byte(F_WRLCK);
  if (fcntl(descriptor, F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw unavailable(shown, "cannot be locked: " + std::generic_category().message(errno));
}

bool is_locked_by_another(int descriptor) noexcept {
  struct flock range = first_byte(F_WRLCK);
  return fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

// A writer that has just been killed takes a moment to let go.
void keep_trying(const fs::path& shown, const std::function<bool()>& try_once) {
  for (int tries_left = 50; !try_once(); --tries_left) {
    if (tries_left == 0) throw unavailable(shown, "is in use by another run");
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
}

// The last holder unlinks the file, perhaps just after we opened it.
bool is_still_linked(int descriptor) noexcept {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && status.st_nlink > 0;
}

std::mutex open_files_mutex;  // Guards every `open_file`, and its last release.

}  // namespace

name_lock::name_lock(const fs::path& file, const fs::path& shown) : path_(lock_file_of(file)) {
  try {
    keep_trying(shown, [&] {
      if (descriptor_ >= 0) close(descriptor_);
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
      if (descriptor_ >= 0) return try_to_lock(descriptor_, shown) && is_still_linked(descriptor_);
      throw unavailable(shown,
                        "needs a folder that can be written: " + std::generic_category().message(errno));
    });
  } catch (...) {
    if (descriptor_ >= 0) close(descriptor_);
    throw;
  }
}

name_lock::~name_lock() {
  if (is_still_linked(descriptor_)) unlink(path_.c_str());
  close(descriptor_);
}

bool name_lock::is_held(const fs::path& file) {
  const int descriptor = open(lock_file_of(file).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  const bool is_locked = is_locked_by_another(descriptor);
  close(descriptor);
  return is_locked;
}

struct file_lock::open_file {
  explicit open_file(file_identity own) noexcept : identity(std::move(own)) {}
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;
  ~open_file() {
    if (for_looking >= 0) close(for_looking);
    if (for_locking >= 0) close(for_locking);
  }

  const file_identity identity;
  int for_looking = -1;
  int for_locking = -1;
  bool is_locked_here = false;
};

file_lock::file_lock(const fs::path& file, const fs::path& shown, bool is_writer) : is_writer_(is_writer) {
  static std::map<file_identity, std::weak_ptr<open_file>> open_files;
  const auto unusable = [&] {
    return unavailable(shown, "cannot be used: " + std::generic_category().message(errno));
  };
  keep_trying(shown, [&] {
    const std::scoped_lock lock{open_files_mutex};
    const std::optional<file_identity> identity = identity_of(file);
    if (!identity) throw unusable();
    std::erase_if(open_files, [](const auto& each) { return each.second.expired(); });
    std::shared_ptr<open_file> found = open_files[*identity].lock();
    if (!found) open_files[*identity] = found = std::make_shared<open_file>(*identity);

    int& descriptor = is_writer ? found->for_locking : found->for_looking;
    if (descriptor < 0) descriptor = open(file.c_str(), (is_writer ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    if (descriptor < 0) throw unusable();
    if (is_writer && (found->is_locked_here || !try_to_lock(descriptor, shown))) return false;
    if (is_writer) found->is_locked_here = true;
    file_ = std::move(found);
    return true;
  });
}

file_lock::~file_lock() {
  const std::scoped_lock lock{open_files_mutex};
  if (is_writer_) {
    struct flock range = first_byte(F_UNLCK);
    fcntl(file_->for_locking, F_OFD_SETLK, &range);
    file_->is_locked_here = false;
  }
  file_.reset();
}

bool file_lock::is_held() const { return is_writer_ || is_locked_by_another(file_->for_looking); }

bool file_lock::is_named(const fs::path& name) const { return identity_of(name) == file_->identity; }

}  // namespace weir::detail::sqlite
