#pragma once

// Keeps a power loss from leaving an item done and its output gone. There are two ways.
//
// Checkpoints cost little. Each record names the next checkpoint. Now and then weir syncs the output, and
// stores that checkpoint's number with the id of this boot. A run that finds another boot's id runs again the
// items that name a later checkpoint.
//
// That will not do if an item must not run again, or if other machines read the state. Then the output is
// synced before the item is recorded as done.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <weir/store.hpp>

#include "system/disk_sync.hpp"

namespace cli {

/// Differs after each start of the system.
std::string this_boot();

/// If the system went down during a run: the last checkpoint that the run reached.
std::optional<std::int64_t> checkpoint_before_reboot(const weir::store& items);

/// Whether the item's output came after that checkpoint.
bool is_after_checkpoint(const weir::record& done, std::int64_t checkpoint);

/// Makes the state forget the items whose output may be gone, so that they run again. Gives their number.
std::uint64_t forget_unsynced_items(const weir::store& items);

/// Its functions throw `weir::error` if the store fails, and `fatal_error` if the disk does.
class output_sync {
 public:
  explicit output_sync(const weir::store& items) : store_(items) {}

  /// Until this is called, each item's output is synced by itself.
  void begin_checkpoints();

  void add_filesystem_of(std::filesystem::path folder) { disk_.add_filesystem_of(std::move(folder)); }

  /// Call once an item's output is written. Gives the checkpoint for its record, or 0 once it is on disk.
  asio::awaitable<std::int64_t> cover_output();

  asio::awaitable<void> sync_now() { return disk_.sync(); }

  asio::awaitable<void> take_checkpoint();
  /// After the last item and the last `take_checkpoint`.
  asio::awaitable<void> finish();

 private:
  weir::store store_;
  disk_sync disk_;
  std::int64_t next_checkpoint_ = 0;  // 0 without checkpoints.
  bool has_unsynced_output_ = false;
};

}  // namespace cli
