#pragma once

// Stops a run that cannot succeed, or the part of it that has one key, and says why.

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include <asio/cancellation_signal.hpp>
#include <weir/task_queue.hpp>

#include "batch/control.hpp"
#include "batch/item_context.hpp"
#include "batch/tally.hpp"

namespace cli {

class halts {
 public:
  /// An item's place in the queue. Its slot is signalled if the item's key is halted while it waits.
  class waiter {
   public:
    waiter(halts& owner, const item_context& context);
    waiter(const waiter&) = delete;
    waiter& operator=(const waiter&) = delete;
    ~waiter() { owner_->waiters_.erase(this); }

    [[nodiscard]] asio::cancellation_slot slot() noexcept { return signal_.slot(); }

   private:
    friend halts;

    halts* owner_;
    const item_context* context_;
    asio::cancellation_signal signal_;
  };

  halts(const batch_options& options, const step& work, const weir::task_queue& queue, control& run,
        printer& to, tally& counts)
      : options_(&options), work_(&work), queue_(&queue), run_(&run), to_(&to), counts_(&counts) {}

  /// For the item's key or, if it has none, for the run.
  void halt(const item_context& context, const halt_request& asked);

  /// `--halt N`.
  void halt_if_too_many_failed();

  /// Why the key was halted, or null.
  [[nodiscard]] const std::string* reason_for(const std::string& key) const;

  /// Call now and then, since an attempt that was under way at the halt may go back into the queue.
  void dismiss_waiters();

 private:
  const batch_options* options_;
  const step* work_;
  const weir::task_queue* queue_;
  control* run_;
  printer* to_;
  tally* counts_;
  std::unordered_map<std::string, std::string> reasons_;  // By key.
  std::unordered_set<waiter*> waiters_;                   // Only those with a key.
};

}  // namespace cli
