#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <weir/detail/asio.hpp>
#include <weir/detail/cause.hpp>

#include "core/limit_service.hpp"
#include "core/sync_state.hpp"

namespace weir::detail::inline WEIR_ABI {

class engine;

/// An engine's part in a shared limit. The engine owns it, and the engine's lock guards it.
class sharing final : public limit_client {
 public:
  explicit sharing(engine& queue) noexcept;

  /// Outside a section, before the engine has tasks. Throws as `limit_service::join` does.
  void join();

  // --- Inside a section

  /// Does what follows from the section's changes, and from the state of the lease.
  void follow_up();
  /// Nobody can add tasks any more.
  void leave_when_idle() noexcept { is_abandoned_ = true; }

  // --- Outside a section

  std::optional<limit_request> make_request(std::span<const std::string> due_keys, bool complete) override;
  void apply(std::span<const limit_decision> decisions) override;
  void notice_lapse() override;
  void give_up(const std::string& why) override;

 private:
  void void_grants();
  void keep_context_running(bool is_needed);

  engine* queue_;
  sync_state sync_;
  std::unique_ptr<limit_member> member_;
  std::shared_ptr<asio::any_io_executor> work_;
  cause_ptr refusal_;       // Set once nothing more will be granted.
  bool is_leased_ = false;  // Whether the grants that we hold are of a lease not yet seen to have lapsed.
  bool is_abandoned_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
