#pragma once

// Keeps what a shared limit knows of a scheduler. It makes requests from the difference, and turns decisions
// into grants. So the scheduler reports nothing, and costs no more for being shareable.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/limit_service.hpp"
#include "core/scheduler.hpp"

namespace weir::detail {

class sync_state {
 public:
  sync_state(scheduler& local, const queue_options& options) noexcept;

  /// Whether a request is called for. Takes constant time.
  [[nodiscard]] bool has_news() const noexcept;

  /// Grants freed slots to waiting tasks without asking, while the limit still counts them as ours. Does
  /// nothing under rates, since there each call needs a grant of its own.
  void reuse_slots();

  // As in `limit_client`. A request that is never answered is simply made again.
  limit_request make_request(std::span<const std::string> due_keys, bool complete);
  void apply(std::span<const limit_decision> decisions);

 private:
  struct figures {
    std::int64_t weight = 0;
    std::int64_t reserved = 0;
    std::int64_t calls = 0;
    instant paused_until = instant::min();
    std::int64_t reserved_cost = 0;
    std::uint64_t cost = 0;
    bool has_refund = false;

    static figures of(const limiter& actual) noexcept;
    friend bool operator==(const figures&, const figures&) = default;
  };

  struct account {
    key_state* key = nullptr;  // Null for the limiter of all tasks.
    figures known{};
    bool has_place = false;  // In the limiter's line.
    bool is_due = false;     // Its turn may have come, and no request has made use of that.

    /// The weight that the limit is sure to count as ours. Zero unless its last answer covered this limiter.
    std::int64_t reusable = 0;

    // Of the last request.
    std::optional<std::size_t> stated_at{};
    figures stated{};
    bool keeps_place = false;
  };

  struct want {
    account* of_key;  // Or that of all tasks.
    std::int32_t weight;
    std::int64_t cost;
  };

  [[nodiscard]] limiter& limiter_of(const account& kept) const noexcept;
  [[nodiscard]] figures actual(const account& kept) const noexcept;
  account& open_account(std::string_view key);
  std::size_t state(account& kept, bool keeps_place, limit_request& into);
  void credit(const want& granted);
  void close_settled_accounts();

  scheduler* local_;
  bool has_rates_;
  account all_;
  std::unordered_map<const key_state*, account> keys_;  // Each keeps its key in memory.
  std::vector<want> asked_;
  std::optional<want> in_line_for_;
  bool has_due_keys_ = false;
  bool has_reused_slots_ = false;  // Since the last request. Another then finds out whether that may go on.
  // Wants in one request. While the limit is full, few can be granted at a time, and so few are sent.
  static constexpr std::size_t least_batch = 4;
  static constexpr std::size_t most_batch = 64;
  std::size_t batch_ = most_batch;
};

}  // namespace weir::detail
