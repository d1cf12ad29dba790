#pragma once

// A coroutine task needs a serial executor, so that a stop, or its own sub-coroutines, never run beside it.
// Nobody can ask an io_context whether one thread runs it, and an asio::strand doubles the cost of a task
// that suspends once. A lane is the part of a strand that is needed: mutual exclusion, for two atomic
// operations a handler, with no promise of order.
//
// Lanes are reused, and live as long as their context. So their executors count no references, and stay
// valid in a socket that outlives the task that made it.

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <weir/detail/asio.hpp>
#include <weir/detail/list.hpp>

#include "runtime/crew.hpp"

namespace weir::detail::inline WEIR_ABI {

class context;
struct runner;

class lane {
 public:
  explicit lane(context& home) noexcept : home_(&home) {}

  [[nodiscard]] bool is_held_here() const noexcept { return held_here_ == this; }

  [[nodiscard]] bool is_free() const noexcept { return state_ == state::free; }

  /// Calls `handler`, or leaves it to the thread that holds the lane.
  template <class Handler, class Executor>
  void run(Handler& handler, const Executor& underlying) {
    state expected = state::free;
    if (!state_.compare_exchange_strong(expected, state::held, std::memory_order_acquire)) {
      return defer(std::make_unique<deferred_handler<Handler, Executor>>(std::move(handler), underlying));
    }
    holding held{*this};
    handler();
    held.run_backlog();
  }

  /// The worker whose task runs here, or null. Touched only while the lane is held.
  runner* tenant = nullptr;

 private:
  enum class state : std::uint8_t { free, held, contended };

  struct deferred : link<deferred> {
    virtual ~deferred() = default;
    virtual void call() = 0;
    virtual void post_again(lane& target) = 0;
  };

  template <class Handler, class Executor>
  struct deferred_handler final : deferred {
    deferred_handler(Handler&& later, Executor on) : handler(std::move(later)), underlying(std::move(on)) {}

    void call() override { handler(); }
    void post_again(lane& target) override {
      asio::post(underlying,
                 [&target, again = std::move(handler), on = underlying]() mutable { target.run(again, on); });
    }

    Handler handler;
    Executor underlying;
  };

  class holding {
   public:
    explicit holding(lane& held) noexcept;
    holding(const holding&) = delete;
    holding& operator=(const holding&) = delete;
    ~holding();

    /// Lets go of the lane once its backlog is empty.
    void run_backlog();

   private:
    lane* lane_;
    bool is_held_ = true;
    lane* outer_lane_;
    runner* outer_runner_;
    crew::occupation occupied_{crew::work::is_usually_brief};
  };

  void defer(std::unique_ptr<deferred> later);
  std::unique_ptr<deferred> next_or_let_go() noexcept;

  static inline thread_local lane* held_here_ = nullptr;

  context* home_;
  std::atomic<state> state_{state::free};
  std::mutex mutex_;        // Guards `backlog_`, and every change to or from `contended`.
  list<deferred> backlog_;  // Owns them. Empty unless the lane is held.
};

/// Thread-safe.
class lane_pool {
 public:
  explicit lane_pool(context& home) noexcept : home_(&home) {}

  lane& rent();
  void give_back(lane& vacated) noexcept;

 private:
  context* home_;
  std::mutex mutex_;
  std::deque<lane> all_;
  std::vector<lane*> vacant_;
};

/// Runs handlers on `Underlying`, in a lane. Its properties are those of `Underlying`.
template <class Underlying>
class lane_executor {
 public:
  lane_executor(lane& serial, Underlying underlying) noexcept
      : lane_(&serial), underlying_(std::move(underlying)) {}

  [[nodiscard]] const Underlying& underlying() const noexcept { return underlying_; }

  template <class Property>
    requires asio::can_query_v<const Underlying&, Property>
  decltype(auto) query(const Property& property) const noexcept {
    return asio::query(underlying_, property);
  }

  template <class Property>
    requires asio::can_require_v<const Underlying&, Property> &&
             (!std::is_convertible_v<Property, asio::execution::blocking_t::always_t>)
  auto require(const Property& property) const noexcept {
    auto changed = asio::require(underlying_, property);
    return lane_executor<decltype(changed)>{*lane_, std::move(changed)};
  }

  template <class Handler>
  void execute(Handler handler) const {
    if (lane_->is_held_here() && query(asio::execution::blocking) != asio::execution::blocking_t::never) {
      return handler();
    }
    auto in_lane = [serial = lane_, handler = std::move(handler),
                    plain =
                        asio::prefer(underlying_, asio::execution::outstanding_work_t::untracked)]() mutable {
      serial->run(handler, plain);
    };
#if WEIR_ASIO_VERSION >= 102500
    underlying_.execute(std::move(in_lane));
#else
    asio::execution::execute(underlying_, std::move(in_lane));
#endif
  }

  friend bool operator==(const lane_executor&, const lane_executor&) noexcept = default;

 private:
  lane* lane_;
  Underlying underlying_;
};

}  // namespace weir::detail::inline WEIR_ABI
