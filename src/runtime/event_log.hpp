#pragma once

// The events that wait for `queue_options::on_event`. They are noted under the lock, and delivered outside it
// in batches, by one thread at a time, so they arrive in order.
//
// A thread delivers only what it finds. What other threads note meanwhile is left for the next update, or
// for a runner, so that no caller is kept here for ever.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <weir/detail/task.hpp>
#include <weir/event.hpp>
#include <weir/options.hpp>

#include "core/scheduler.hpp"
#include "runtime/execution/clock.hpp"

namespace weir::detail::inline WEIR_ABI {

inline std::chrono::steady_clock::time_point to_time_point(instant when) noexcept {
  using clock = std::chrono::steady_clock;
  return clock::time_point{std::chrono::duration_cast<clock::duration>(when)};
}

class event_log {
 public:
  event_log(const queue_options& options, const context_clock& clock) noexcept
      : options_(&options), clock_(&clock) {}

  // --- Under the lock. An event for which there is no memory is dropped.

  void note_added(const task& added, const task_options& options) noexcept;
  void note(event_kind kind, const task& subject, std::int64_t attempt, std::size_t slot,
            const cause_ptr& failed) noexcept;
  /// Does nothing unless the hold is a new one.
  void note_hold(const hold_state& now) noexcept;

  void begin_update() noexcept {
    now_ = never;
    has_had_turn_ = false;
  }
  /// Has what was noted delivered in this update.
  void hurry() noexcept {
    is_urgent_ = true;
    has_had_turn_ = false;
  }
  [[nodiscard]] bool is_due() const noexcept { return is_urgent_ || noted_.size() >= batch_size; }
  /// Whether events wait, and nobody is delivering.
  [[nodiscard]] bool needs_delivery() const noexcept { return !noted_.empty() && !is_delivering_; }
  [[nodiscard]] bool has_had_turn() const noexcept { return has_had_turn_; }
  [[nodiscard]] bool is_idle() const noexcept { return noted_.empty() && !is_delivering_; }
  /// No task starts while this holds, so a slow callback slows the queue and does not fill the memory.
  [[nodiscard]] bool is_backed_up() const noexcept { return is_delivering_ && noted_.size() > most_waiting; }

  void begin_delivery() noexcept {
    batch_.swap(noted_);
    is_delivering_ = true;
    is_urgent_ = false;
  }
  void end_delivery() noexcept {
    is_delivering_ = false;
    has_had_turn_ = !noted_.empty();
  }

  // --- Between those two, without the lock

  void deliver() noexcept;

 private:
  struct labels {
    std::string name;
    std::string key;
  };

  static constexpr std::size_t batch_size = 128;
  static constexpr std::size_t most_waiting = 4096;

  event& append(event_kind kind);

  const queue_options* options_;
  const context_clock* clock_;

  std::vector<event> noted_;
  // By id. The scheduler forgets them before a task settles.
  std::unordered_map<std::uint64_t, labels> labels_;
  hold last_reason_ = hold::nothing;
  std::string last_key_;
  instant last_until_ = never;
  instant now_ = never;  // Read once in an update.
  bool is_delivering_ = false;
  bool has_had_turn_ = false;
  bool is_urgent_ = false;

  // These belong to whoever is delivering.
  std::vector<event> batch_;
  bool has_thrown_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
