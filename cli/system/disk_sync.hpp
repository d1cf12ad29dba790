#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <mutex>

#include <asio/awaitable.hpp>
#include <asio/thread_pool.hpp>

#include "system/descriptor.hpp"

namespace cli {

/// Puts standard output and chosen filesystems on disk, on a thread of its own. Used from the event loop's
/// thread.
class disk_sync {
 public:
  /// From now on, also syncs the filesystem that holds, or will hold, this absolute path.
  void add_filesystem_of(std::filesystem::path folder);

  /// Completes once all that was written before the call is on disk. Calls that wait together share one sync.
  /// Throws `fatal_error` if the disk has refused data, then or earlier.
  asio::awaitable<void> sync();

 private:
  asio::awaitable<void> sync_unless_covered(std::uint64_t request);
  void sync_now();

  std::filesystem::path latest_folder_;
  std::atomic<std::uint64_t> requests_{0};

  std::mutex mutex_;  // Guards `filesystems_`, which only grows.
  std::map<dev_t, descriptor> filesystems_;

  // The thread's.
  std::uint64_t covered_ = 0;
  std::exception_ptr fault_;

  asio::thread_pool thread_{1};
};

}  // namespace cli
