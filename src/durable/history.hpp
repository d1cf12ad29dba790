#pragma once

// Rates and pauses hold across restarts. Each call that counts against a rate, and each pause, goes into the
// store. A durable queue on a newly opened store gives those that still matter to its task queue.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "durable/store_thread.hpp"
#include "runtime/queue_port.hpp"

namespace weir::detail::inline WEIR_ABI {

/// The task queue's lock guards it.
class history_recorder final : public history_listener {
 public:
  explicit history_recorder(store_thread& store) : store_(store.shared_from_this()) {}

  void on_call(std::string_view key, std::int64_t cost, ticks window) override;
  void on_pause(std::string_view key, instant now, instant until) override;

 private:
  const std::shared_ptr<store_thread> store_;  // Does not keep the store open.
  instant queue_paused_until_{};
  std::string last_key_;
  instant key_paused_until_{};
};

/// Restores the queue's history, unless that has been done, and records it for as long as the result lives.
[[nodiscard]] std::shared_ptr<history_recorder> keep_history(store_thread& store, const queue_port& port);

}  // namespace weir::detail::inline WEIR_ABI
