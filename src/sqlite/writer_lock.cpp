#include "sqlite/writer_lock.hpp"

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sqlite/database.hpp"

namespace weir::detail::sqlite {
namespace {

std::filesystem::path lock_file_of(std::filesystem::path file) { return file += "-lock"; }

struct flock whole_file() noexcept {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  return range;
}

// The last holder unlinks the file, perhaps just after we opened it.
bool is_still_linked(int descriptor) noexcept {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && status.st_nlink > 0;
}

}  // namespace

writer_lock::writer_lock(const std::filesystem::path& file, const std::filesystem::path& shown)
    : path_(lock_file_of(file)) {
  // A writer that has just been killed takes a moment to let go.
  constexpr int tries = 50;
  for (int tried = 0; tried < tries; ++tried) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (descriptor_ < 0) {
      throw unavailable(shown,
                        "needs a folder that can be written: " + std::generic_category().message(errno));
    }
    // This kind of lock belongs to the descriptor, so it also keeps out a second store in this process.
    struct flock range = whole_file();
    const int fault = fcntl(descriptor_, F_OFD_SETLK, &range) == 0 ? 0 : errno;
    if (fault == 0 && is_still_linked(descriptor_)) return;
    close(descriptor_);
    if (fault != 0 && fault != EAGAIN && fault != EACCES) {
      throw unavailable(shown, "cannot be locked: " + std::generic_category().message(fault));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  throw unavailable(shown, "is in use by another run");
}

writer_lock::~writer_lock() {
  if (is_still_linked(descriptor_)) unlink(path_.c_str());
  close(descriptor_);
}

bool writer_lock::is_held(const std::filesystem::path& file) {
  const int descriptor = open(lock_file_of(file).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct flock range = whole_file();
  const bool is_locked = fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  close(descriptor);
  return is_locked;
}

}  // namespace weir::detail::sqlite
