#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <weir/detail/item_work.hpp>
#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>
#include <weir/options.hpp>

#include "durable/backend.hpp"

namespace weir::detail::inline WEIR_ABI {

/// An item that a `run` waits for, or that this process has claimed. The engine's lock guards all but the
/// constants.
struct tracked_item : link<tracked_item>, std::enable_shared_from_this<tracked_item> {
  enum class stage : std::uint8_t {
    adding,     // The store has yet to give its ticket.
    unclaimed,  // In the `claim_line`.
    queued,     // Claimed, and its task has not been called.
    begun,      // Its task has been called at least once.
    recording,  // Its task has settled, and the store has yet to say that it knows.
    gone,
  };

  tracked_item(std::string own_id, std::string own_payload, const task_options& given)
      : id(std::move(own_id)), payload(std::move(own_payload)), key(given.key), options(given) {
    options.key = key;
  }

  const std::string id;
  const std::string payload;
  const std::string key;
  task_options options;

  stage at = stage::adding;
  stored::ticket ticket;
  list<operation, in_engine> waiters;  // Each a `run`.
  /// The `run` whose task this is, and which owns that task. Null for the handler's.
  const operation* owner = nullptr;
  std::weak_ptr<item_work> work;

  // For the `claim_line`.
  std::uint64_t arrival = 0;
  bool has_key_share = false;

  // While it is claimed.
  stored::term_number term = 0;
  std::int64_t crashes = 0;
  task* attempt = nullptr;
  std::chrono::steady_clock::time_point begun_at;
  /// The claim is lost, so its task's cancellation is our own doing, and it is to be claimed again.
  bool is_revoked = false;
  /// Its `run` was cancelled.
  bool is_withdrawn = false;
};

}  // namespace weir::detail::inline WEIR_ABI
