#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <weir/detail/item_work.hpp>
#include <weir/detail/list.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>
#include <weir/record.hpp>

#include "durable/backend.hpp"
#include "durable/item_machine.hpp"

namespace weir::detail::inline WEIR_ABI {

class run_wait;

/// An item that a `run` waits for, or that this queue has claimed. The dispatcher's lock guards all but the
/// constants.
struct tracked_item : link<tracked_item>, std::enable_shared_from_this<tracked_item> {
  tracked_item(std::string own_id, std::string own_payload, item_options own_options)
      : id(std::move(own_id)), payload(std::move(own_payload)), options(std::move(own_options)) {}

  const std::string id;
  const std::string payload;
  const item_options options;

  item_machine machine;
  stored::item_ref ref;
  std::int64_t crashes = 0;
  std::string progress;
  /// Its calls do not wait for the store to mark it as running.
  bool calls_early = false;

  std::vector<std::shared_ptr<run_wait>> waiters;
  /// The `run` that brought the work, and owns it. Null if the work is the handler.
  const run_wait* owner = nullptr;
  std::weak_ptr<item_work> work;
  bool is_work_coroutine = false;

  /// From the claim until the task ends.
  std::shared_ptr<task> current_task;
  std::chrono::steady_clock::time_point granted_at;

  /// How it ended. Its own task sets only the state, the result and the error.
  record ended;
  /// Of its own task.
  std::optional<failure> failed;

  // For the `claim_queue`.
  std::uint64_t arrival = 0;
  bool is_in_key_quota = false;
  /// A task of the same task queue waits for it.
  bool blocks_a_task = false;
};

using item_ptr = std::shared_ptr<tracked_item>;

}  // namespace weir::detail::inline WEIR_ABI
