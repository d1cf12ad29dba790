#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "durable/backend.hpp"
#include "redis/lease.hpp"
#include "redis/link.hpp"

namespace weir::detail::redis {

/// This process's membership of a store. It sends batches so that each takes effect once, whatever happens to
/// the connection, and joins again, as a new worker, when its lease is lost.
class store_session {
 public:
  /// Joins, unless it only reads. Throws `errc::unavailable`.
  explicit store_session(endpoint where);
  store_session(const store_session&) = delete;
  store_session& operator=(const store_session&) = delete;
  ~store_session();

  /// Gives the script's reply, and renews the lease. Throws `errc::unavailable`.
  std::vector<reply> send(const command& requests, const std::stop_token& closing);

  void watch_claims(std::function<void(stored::lease_epoch)> on_lost);

  /// The epoch that the last batch was carried out in.
  [[nodiscard]] stored::lease_epoch epoch() const noexcept { return epoch_; }
  [[nodiscard]] std::string worker_in(stored::lease_epoch epoch) const;
  [[nodiscard]] bool holds_lease() const { return lease_.is_held(); }
  [[nodiscard]] link::clock::time_point renewal_due() const { return lease_.renewal_due(); }
  [[nodiscard]] bool is_read_only() const noexcept { return link_.where().options.read_only; }

 private:
  std::vector<reply> call(connection& server, std::string_view mode, const command& requests = {});
  std::vector<reply> deliver(connection& server, const command& requests);
  void join(connection& server);
  void report_loss();

  link link_;
  const std::string name_ = unique_id();
  std::vector<std::string> keys_;
  /// Made with the data, so it tells ours from any that has taken its place.
  std::string token_;
  std::int64_t serial_ = 0;
  bool is_in_doubt_ = false;  // The batch has been sent, and not answered.
  bool is_broken_ = false;
  std::atomic<stored::lease_epoch> epoch_{0};
  std::atomic<bool> is_member_{false};

  std::mutex listener_mutex_;
  std::function<void(stored::lease_epoch)> on_lost_;
  lease lease_;  // Last, since its thread uses the rest.
};

}  // namespace weir::detail::redis
