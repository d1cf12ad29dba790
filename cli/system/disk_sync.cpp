#include "system/disk_sync.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>
#include <vector>

#include <asio/co_spawn.hpp>
#include <asio/use_awaitable.hpp>

namespace cli {

void disk_sync::add_filesystem_of(std::filesystem::path folder) {
  if (std::exchange(latest_folder_, folder) == folder) return;
  struct stat found{};
  while (::stat(folder.c_str(), &found) != 0 && folder.has_relative_path()) folder = folder.parent_path();
  const std::scoped_lock lock{mutex_};
  if (filesystems_.contains(found.st_dev)) return;
  filesystems_[found.st_dev] = descriptor{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
}

asio::awaitable<void> disk_sync::sync() {
  if (!is_regular_file(STDOUT_FILENO) && latest_folder_.empty()) co_return;
  co_await asio::co_spawn(thread_, sync_unless_covered(++requests_), asio::use_awaitable);
}

asio::awaitable<void> disk_sync::sync_unless_covered(std::uint64_t request) {
  // The system reports a failed write only once, so a later sync that succeeds proves nothing.
  if (fault_) std::rethrow_exception(fault_);
  if (request <= covered_) co_return;
  covered_ = requests_;
  try {
    sync_now();
  } catch (const fatal_error&) {
    fault_ = std::current_exception();
    throw;
  }
}

void disk_sync::sync_now() {
  // EINVAL is from a file that has no disk behind it.
  if (is_regular_file(STDOUT_FILENO) && ::fdatasync(STDOUT_FILENO) != 0 && errno != EINVAL) {
    fail_to("put standard output on disk");
  }
  std::vector<int> folders;
  {
    const std::scoped_lock lock{mutex_};
    for (const auto& [device, folder] : filesystems_) folders.push_back(folder.get());
  }
  for (const int folder : folders) {
    if (folder < 0) {
      ::sync();  // We may write in that folder, but not open it.
    } else if (::syncfs(folder) != 0) {
      fail_to("put the items' files on disk");
    }
  }
}

}  // namespace cli
