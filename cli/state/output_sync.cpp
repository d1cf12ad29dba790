#include "state/output_sync.hpp"

#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <asio/detached.hpp>

#include "state/listing.hpp"
#include "state/stored_outcome.hpp"

namespace cli {
namespace {

constexpr const char* checkpoint_name = "weir.checkpoint";

struct stored_checkpoint {
  std::int64_t number = 0;
  std::string boot;  // Empty once a run has ended with all its output on disk.
};

stored_checkpoint read_checkpoint(const weir::store& items) {
  stored_checkpoint read;
  std::istringstream{items.get(checkpoint_name, weir::blocking)->value_or("")} >> read.number >> read.boot;
  return read;
}

std::optional<std::string> in_this_boot(std::int64_t checkpoint) {
  return fmt::format("{} {}", checkpoint, this_boot());
}

}  // namespace

std::string this_boot() {
  std::string id = "unknown";
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> id;
  return id;
}

std::optional<std::int64_t> checkpoint_before_reboot(const weir::store& items) {
  const stored_checkpoint last = read_checkpoint(items);
  return last.boot.empty() || last.boot == this_boot() ? std::nullopt : std::optional{last.number};
}

bool is_after_checkpoint(const weir::record& done, std::int64_t checkpoint) {
  const std::optional<stored_outcome> stored = decode(done.result);
  return stored && stored->notes.checkpoint > checkpoint;
}

std::uint64_t forget_unsynced_items(const weir::store& items) {
  const std::optional<std::int64_t> reached = checkpoint_before_reboot(items);
  if (!reached) return 0;
  std::uint64_t count = 0;
  for_each_record(items, weir::item_state::succeeded, [&](const weir::record& each) {
    if (!is_after_checkpoint(each, *reached)) return;
    items.forget(each.id, asio::detached);
    ++count;
  });
  items.sync(weir::blocking);
  return count;
}

void output_sync::begin_checkpoints() {
  const stored_checkpoint last = read_checkpoint(store_);
  next_checkpoint_ = last.number + 1;
  has_unsynced_output_ = !last.boot.empty();  // From a run that was killed.
  store_.put(checkpoint_name, in_this_boot(last.number), weir::blocking).value();
}

asio::awaitable<std::int64_t> output_sync::cover_output() {
  if (next_checkpoint_ == 0) co_await disk_.sync();
  has_unsynced_output_ = next_checkpoint_ != 0;
  co_return next_checkpoint_;
}

asio::awaitable<void> output_sync::take_checkpoint() {
  if (!std::exchange(has_unsynced_output_, false)) co_return;
  const std::optional<std::string> reached = in_this_boot(next_checkpoint_++);
  co_await disk_.sync();
  (co_await store_.put(checkpoint_name, reached)).value();
}

asio::awaitable<void> output_sync::finish() {
  if (next_checkpoint_ == 0) co_return;
  if (has_unsynced_output_) co_await disk_.sync();
  // One more, since a run that was killed during a sync has records that name the checkpoint after it.
  const std::optional<std::string> complete = std::to_string(next_checkpoint_ + 1);
  (co_await store_.put(checkpoint_name, complete)).value();
}

}  // namespace cli
