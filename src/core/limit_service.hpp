#pragma once

// What a queue and a shared limit say to each other.
//
// The queue states what it holds, in totals rather than changes, and what it would start. The limit answers
// each want. Tasks stay in their wait queues meanwhile, so whatever can happen to a waiting task still can.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <weir/options.hpp>

namespace weir::detail {

struct limit_request {
  /// The queue's part in one limiter: that of a key or, with an empty key, that of all tasks.
  struct holding {
    std::string key{};
    std::int64_t weight = 0;
    /// Grants whose calls are still to come.
    std::int64_t reserved = 0;
    /// Calls, and a pause for a throttle, a spent quota or an outage, since the last request that was
    /// answered.
    std::int64_t new_calls = 0;
    ticks pause{};
    /// Whether it stays in the limiter's line although no want names the limiter.
    bool keeps_place = false;

    std::int64_t reserved_cost = 0;
    std::int64_t new_cost = 0;
    /// Cost that was stated, now or earlier, and was not spent after all. Its calls are no older than that
    /// age.
    std::int64_t refund = 0;
    ticks refund_age{};
  };

  struct want {
    std::size_t holding;  // 0 for a task without a key.
    std::int32_t weight;
    std::int64_t cost = 1;
  };

  /// The first is that of all tasks.
  std::vector<holding> holdings;
  /// In the order of their turns.
  std::vector<want> wants;
};

enum class limit_decision : std::uint8_t {
  granted,
  key_held,  // The limit will name the key as due when it is worth asking again.
  in_line,   // The limit will name the empty key. Every later want is answered likewise.
};

/// The queue's side. Called on the member's threads, and under none of its locks.
class limit_client {
 public:
  /// Nothing if there is no news, no due key, and no call for a `complete` one, which has every holding.
  virtual std::optional<limit_request> make_request(std::span<const std::string> due_keys, bool complete) = 0;
  /// Answers the last request, with one decision for each want.
  virtual void apply(std::span<const limit_decision> decisions) = 0;
  virtual void notice_lapse() = 0;
  /// Nothing will ever be granted again.
  virtual void give_up(const std::string& why) = 0;

 protected:
  ~limit_client() = default;
};

/// A queue's membership. Destroying it leaves, which waits for the limit: do that under no lock.
class limit_member {
 public:
  virtual ~limit_member() = default;

  // None of these blocks, or calls the client.
  /// The client has news.
  virtual void nudge() noexcept = 0;
  /// Once false, it stays so until the client has made another request.
  [[nodiscard]] virtual bool holds_lease() const = 0;
  /// Whether the limit is far away, and its last answer, a moment ago, showed no pause and nobody waiting.
  [[nodiscard]] virtual bool may_reuse_slots() const noexcept { return false; }
};

class limit_service {
 public:
  virtual ~limit_service() = default;

  [[nodiscard]] static const limit_service& of(const shared_limit& handle) noexcept {
    return *handle.service_;
  }

  /// Throws `std::invalid_argument` if a live member has other limits, and `errc::unavailable`.
  [[nodiscard]] virtual std::unique_ptr<limit_member> join(const queue_options& limits,
                                                           std::weak_ptr<limit_client> client) const = 0;
};

}  // namespace weir::detail
