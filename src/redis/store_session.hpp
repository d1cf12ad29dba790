#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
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
#include "redis/write_log.hpp"

namespace weir::detail::redis {

// Redis serves nobody else while a script runs.
inline constexpr std::size_t most_words_in_script = 2000;
inline constexpr std::size_t most_bytes_in_script = std::size_t{4} << 20;

/// This process's membership of a store. It sends batches so that each takes effect once, whatever happens to
/// the connection. It joins again, as a new worker, when its lease is lost. If the server has lost writes,
/// it first repeats them.
class store_session {
 public:
  /// Joins, unless it only reads. Throws `errc::unavailable`.
  explicit store_session(endpoint where);
  store_session(const store_session&) = delete;
  store_session& operator=(const store_session&) = delete;
  ~store_session();

  /// Gives the script's reply, and renews the lease. Throws `errc::unavailable`.
  std::vector<reply> send(const command& requests, const std::stop_token& closing);

  /// Keeps requests that would do again what the last batch did.
  void keep_for_recovery(const command& requests);

  /// Waits a short while for a replica, if there is one, to have all that was sent. Throws as `send` does.
  void sync(const std::stop_token& closing);

  void watch_claims(std::function<void(stored::lease_epoch)> on_lost);

  /// The epoch that the last batch was carried out in.
  [[nodiscard]] stored::lease_epoch epoch() const noexcept { return epoch_; }
  /// About the server's time of the last batch, in milliseconds.
  [[nodiscard]] std::int64_t mark() const noexcept { return mark_; }
  [[nodiscard]] std::string worker_in(stored::lease_epoch epoch) const;
  [[nodiscard]] bool holds_lease() const { return lease_.is_held(); }
  [[nodiscard]] link::clock::time_point renewal_due() const { return lease_.renewal_due(); }
  /// The shortest so far.
  [[nodiscard]] link::clock::duration round_trip() const noexcept { return round_trip_; }
  [[nodiscard]] bool is_read_only() const noexcept { return link_.where().options.read_only; }

 private:
  void measure_round_trip(connection& server);
  void persist(const link::work& task, const std::stop_token& closing);
  std::vector<reply> deliver(connection& server, const command& requests);
  std::optional<std::vector<reply>> try_batch(connection& server, const command& requests);
  std::vector<reply> call(connection& server, std::string_view mode, const command& requests = {});
  void join(connection& server);
  void begin_recovery(std::int64_t mark_on_server);
  void await_replica(connection& server);
  void end_lease();
  void report_loss();

  link link_;
  const std::string name_ = unique_id();
  std::vector<std::string> keys_;
  /// Made with the data, so it tells ours from any that has taken its place.
  std::string token_;
  std::int64_t run_ = 0;
  std::int64_t mark_ = 0;
  std::int64_t serial_ = 0;   // Of the batch that is next or under way.
  bool is_in_doubt_ = false;  // That batch has been sent, and not answered.
  bool is_broken_ = false;
  std::uint64_t answered_on_ = 0;  // The link's connection at the last answer.

  write_log log_;
  std::deque<command> lost_;  // Batches to send again before any other.
  bool is_recovering_ = false;
  bool has_unsynced_writes_ = false;
  bool has_replica_ = false;
  link::clock::time_point replicas_known_until_;

  std::atomic<link::clock::duration> round_trip_{link::clock::duration::max()};
  std::atomic<stored::lease_epoch> epoch_{0};
  std::atomic<bool> is_member_{false};

  std::mutex listener_mutex_;
  std::function<void(stored::lease_epoch)> on_lost_;
  lease lease_;  // Last, since its thread uses the rest.
};

}  // namespace weir::detail::redis
