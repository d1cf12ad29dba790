#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "core/limit_service.hpp"
#include "redis/lease.hpp"
#include "redis/limit_protocol.hpp"
#include "redis/link.hpp"
#include "sharing/timer_queue.hpp"
#include "sharing/wake_event.hpp"

namespace weir::detail::redis {

/// Acts for one queue: sends its requests to the server, keeps its lease, and listens for its turn.
/// One request is under way at a time, so all that happens meanwhile goes into the next.
class limit_session {
 public:
  /// Joins, and throws as `limit_service::join` does.
  limit_session(const endpoint& where, const queue_options& limits, std::weak_ptr<limit_client> client);

  /// Serves until `close`, and then leaves.
  void run() noexcept;

  // For any thread. After `close`, the session may be gone.
  void nudge() noexcept { wake_.notify(); }
  [[nodiscard]] bool holds_lease() const { return lease_.is_held(); }
  [[nodiscard]] bool may_reuse_slots() const noexcept { return link::clock::now() < reuse_until_.load(); }
  void close() noexcept;

  /// Whether the calling thread is one of this session's own.
  [[nodiscard]] bool is_calling() const noexcept;

 private:
  using action = limit_protocol::action;
  using answer = limit_protocol::answer;

  void serve();
  void exchange();
  void prepare_request(limit_client& client);
  answer send_to(connection& server);
  void accept(const answer& given, limit_client& client);
  void listen();
  void leave();
  [[nodiscard]] bool is_closing();

  const std::weak_ptr<limit_client> client_;
  link link_;
  std::optional<connection> subscriber_;
  std::uint64_t subscribed_with_ = 0;  // The link's connection at the time.
  limit_protocol protocol_;
  std::optional<limit_protocol::request> request_;  // Sent until it is answered.
  lease::moment sent_;
  bool is_joined_ = false;
  link::clock::duration round_trip_ = link::clock::duration::max();  // The shortest so far.
  std::atomic<link::clock::time_point> reuse_until_{};
  timer_queue timers_;
  wake_event wake_;

  std::mutex mutex_;  // Guards the next two.
  bool is_closing_ = false;
  std::shared_ptr<limit_client> kept_for_leaving_;

  lease lease_;  // Last, since its thread uses the rest.
};

}  // namespace weir::detail::redis
