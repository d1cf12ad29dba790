#pragma once

// What a store must do, as requests that one thread carries out in batches. Nothing here knows of Asio.
// In each request, the members before the blank line ask and those after it answer.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <weir/record.hpp>

namespace weir::detail::stored {

inline constexpr std::size_t longest_id = std::size_t{16} << 20;      // Also for names.
inline constexpr std::size_t longest_value = std::size_t{256} << 20;  // Payloads, results and values.
inline constexpr std::size_t records_in_page = 1000;
inline constexpr std::size_t bytes_in_page = std::size_t{4} << 20;

/// The error of an item that has used up `max_crashes` begins with this, and ends with their number.
inline constexpr std::string_view crashed_too_often = "its worker kept dying while it ran; times: ";

/// In a store's order, priorities beyond this count as this.
inline constexpr int highest_priority = 4095;

/// From this distance on, it pays to spare a task the wait for a server.
inline constexpr std::chrono::milliseconds least_distant_round_trip{3};

/// A store's own short name for an item.
using item_ref = std::string;

/// Counts the leases that this process has had. A claim lasts no longer than the epoch that it was made in.
using lease_epoch = std::int64_t;

/// Adds an item, unless its id is known.
struct add {
  std::string_view id{};
  std::string_view payload{};
  std::string_view options{};  // From `encode_options`.
  int priority = 0;            // Within `highest_priority`.
  /// Whether to update an item that could be claimed, and to answer. Otherwise the add is synced.
  bool is_for_run = false;

  item_ref item{};
  /// If it has succeeded, or has failed in this run.
  std::optional<record> ended{};
};

struct claim_result {
  enum class kind : std::uint8_t { claimed, unclaimed, held, ended, missing };

  kind seen = kind::missing;
  item_ref item{};
  /// Whole if it has ended or came from the backlog. Otherwise, only `crashes` and `progress` of a claimed
  /// one.
  record details{};
  /// Only from the backlog.
  std::string options{};
};

/// Walks the candidates in order, and claims up to `most`. Past the first `must_see`, it stops at the first
/// that it could claim but may not. An item that has crashed too often fails in place of being claimed.
/// One that is to run alone is the only one claimed or, if that cannot be, ends the walk.
struct claim {
  std::vector<item_ref> candidates{};
  std::size_t must_see = 0;
  std::size_t most = 0;
  /// Whether to make up the number from the pending items, by priority and then the oldest first.
  bool takes_backlog = false;
  std::int64_t max_crashes = 0;
  /// An item with this many crashes is to run alone.
  std::int64_t crashes_to_run_alone = 0;
  /// Whether the claimant has no other item.
  bool is_idle = false;
  /// The claimant will call those that have never crashed without waiting for their `start`. So its death
  /// counts as their crash.
  bool calls_early = false;

  /// One for each candidate that it reached.
  std::vector<claim_result> of_candidates{};
  std::vector<claim_result> of_backlog{};
  lease_epoch epoch = 0;
  /// It stopped at an item that may be claimed only later.
  bool is_deferred = false;
};

/// Marks a claimed item as running. Refused once the claim is lost.
struct start {
  std::string_view id{};
  item_ref item{};
  lease_epoch epoch = 0;

  bool is_accepted = false;
};

/// Replaces a claimed item's progress, and resets its crashes. Refused once the claim is lost.
struct save_progress {
  std::string_view bytes{};
  item_ref item{};
  lease_epoch epoch = 0;

  bool is_accepted = false;
};

/// Ends a claim. Once that is lost, only a success is accepted, and only if the item is free.
struct finish {
  std::string_view id{};
  item_ref item{};
  lease_epoch epoch = 0;
  item_state state = item_state::pending;
  std::string error{};
  /// If absent, the stored result stays, and the answer for an ended item puts it here.
  std::optional<std::string> result{};

  bool is_accepted = false;
};

struct retry_failed {};

/// Removes items that have ended: one by its id or, without that, all that ended at least `age` ago.
struct forget {
  std::optional<std::string_view> id{};
  std::chrono::milliseconds age{};

  std::uint64_t answer = 0;
};

/// Makes all earlier writes survive a loss of power or a failover, as far as that is up to us.
struct sync {};

/// A call or a pause that the limits of a later run must allow for.
struct history_entry {
  /// Left out when it is added, which stands for the current time.
  std::chrono::steady_clock::time_point at{};
  /// Of the pause, or of the longest window that the call counts in.
  std::chrono::milliseconds length{};
  /// Absent for a pause.
  std::optional<std::int64_t> cost{};
  std::string key{};
};

struct count {
  store_counts answer{};
};

struct find {
  std::string_view id{};

  std::optional<record> answer{};
};

struct list {
  list_options options{};

  page answer{};
};

struct set_result {
  std::string_view id{};
  std::string_view bytes{};
  std::optional<item_state> only_if{};
};

/// Gives a named value, and may replace it.
struct exchange {
  std::string_view name{};
  bool replaces = false;
  std::optional<std::string_view> value{};

  std::optional<std::string> answer{};
};

using request = std::variant<add, claim, start, save_progress, finish, retry_failed, forget, sync,
                             history_entry, count, find, list, set_result, exchange>;

/// Other than those that are `noexcept`, members are for one thread at a time.
class backend {
 public:
  using clock = std::chrono::steady_clock;

  virtual ~backend() = default;

  /// Whether other processes may change it meanwhile.
  [[nodiscard]] virtual bool is_shared() const noexcept = 0;
  [[nodiscard]] virtual bool is_read_only() const noexcept = 0;
  /// The least time that a batch takes for the distance to the store.
  [[nodiscard]] virtual clock::duration round_trip() const noexcept { return {}; }
  [[nodiscard]] virtual bool holds_claims(lease_epoch /*epoch*/) const noexcept { return true; }

  /// What still held when the store was opened, oldest first. Called once.
  [[nodiscard]] virtual std::vector<history_entry> take_history() = 0;

  /// Carries out the requests in order, and returns once they are stored. After `closing` is requested, it
  /// no longer waits for a server to come back. Throws `errc::unavailable`, and is then not called again.
  virtual void execute(std::span<request> batch, const std::stop_token& closing) = 0;

  /// When `execute` must next be called, with or without requests.
  [[nodiscard]] virtual clock::time_point next_duty() const { return clock::time_point::max(); }

  /// From now on, has `on_lost` called, from any thread, when the claims up to an epoch are lost.
  virtual void watch_claims(std::function<void(lease_epoch)> /*on_lost*/) {}
};

}  // namespace weir::detail::stored
