#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "core/limit_service.hpp"
#include "redis/agenda.hpp"
#include "redis/doorbell.hpp"
#include "redis/lease.hpp"
#include "redis/limit_protocol.hpp"
#include "redis/link.hpp"

namespace weir::detail::redis {

/// Speaks for one queue: carries its statements to the server, keeps its lease, and listens for its turn.
/// One request is under way at a time, so all that happens meanwhile goes into the next.
class envoy {
 public:
  /// Joins, and throws as `limit_service::join` does.
  envoy(const endpoint& where, const queue_options& limits, std::weak_ptr<limit_client> client);

  /// Serves until dismissed, and then leaves.
  void run() noexcept;

  // For any thread. After `dismiss`, the envoy may be gone.
  void nudge() noexcept { doorbell_.ring(); }
  [[nodiscard]] bool holds_lease() const { return lease_.is_held(); }
  void dismiss() noexcept;

  /// Whether the calling thread is one of this envoy's own.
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
  void say_goodbye();
  [[nodiscard]] bool is_dismissed();

  const std::weak_ptr<limit_client> client_;
  link link_;
  std::optional<connection> subscriber_;
  std::uint64_t subscribed_with_ = 0;  // The link's connection at the time.
  limit_protocol protocol_;
  std::optional<limit_protocol::request> request_;  // Sent until it is answered.
  lease::moment sent_;
  bool is_joined_ = false;
  agenda agenda_;
  doorbell doorbell_;

  std::mutex mutex_;  // Guards the next two.
  bool is_dismissed_ = false;
  std::shared_ptr<limit_client> kept_for_goodbye_;

  lease lease_;  // Last, since its thread uses the rest.
};

}  // namespace weir::detail::redis
