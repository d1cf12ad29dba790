#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <weir/detail/asio.hpp>
#include <weir/detail/cause.hpp>

#include "core/limit_service.hpp"
#include "core/sync_state.hpp"
#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

/// An engine's part in a shared limit. The engine owns it, and the engine's lock guards it.
class shared_link final : public limit_client, public update_listener {
 public:
  shared_link(engine& queue, scheduler& core) noexcept;

  // --- Outside the lock

  /// Comes before the engine has tasks. Throws as `limit_service::join` does.
  static void join(const std::shared_ptr<engine>& queue);
  /// Nobody can add tasks any more. Does nothing for a queue that shares no limit.
  static void leave_when_idle(engine& queue) noexcept;

  std::optional<limit_request> make_request(std::span<const std::string> due_keys, bool complete) override;
  void apply(std::span<const limit_decision> decisions) override;
  void notice_lapse() override;
  void give_up(const std::string& why) override;

  // --- Under the lock

  /// Does what follows from an update's changes, and from the state of the lease.
  void on_update(queue_state& state) override;

 private:
  void void_grants(queue_state& state);
  void keep_context_running(queue_state& state, bool is_needed);

  engine* queue_;
  sync_state sync_;
  std::unique_ptr<limit_member> member_;
  std::shared_ptr<asio::any_io_executor> work_;
  cause_ptr refusal_;       // Set once nothing more will be granted.
  bool is_leased_ = false;  // Whether the grants that we hold are of a lease not yet seen to have lapsed.
  bool is_abandoned_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
