#pragma once

// A coroutine task needs a serial executor, so that a stop, or its own sub-coroutines, never run beside it.
// An asio::strand would double the cost of a task that suspends once. A serializer is the part of a strand
// that is needed: mutual exclusion, for two atomic operations a handler, with no promise of order. A handler
// that finds it held is left in a backlog, which the holder runs before it lets go.
//
// Serializers are reused, and live as long as their context. So their executors count no references, and
// stay valid in a socket that outlives the task that made it.

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <weir/detail/asio.hpp>
#include <weir/detail/list.hpp>

#include "runtime/execution/thread_pool.hpp"
#include "runtime/execution/thread_state.hpp"

namespace weir::detail::inline WEIR_ABI {

class serializer {
 public:
  explicit serializer(thread_census& threads) noexcept : threads_(&threads) {}

  [[nodiscard]] bool is_held_here() const noexcept { return current_thread.held_serializer == this; }
  [[nodiscard]] bool is_free() const noexcept { return state_ == state::free; }

  /// If it is free, no handler runs through it again.
  void hold_for_ever() noexcept {
    state expected = state::free;
    state_.compare_exchange_strong(expected, state::held);
  }

  /// Calls `handler`, or leaves it to the thread that holds the serializer.
  template <class Handler, class Executor>
  void run(Handler& handler, const Executor& underlying) {
    state expected = state::free;
    if (!state_.compare_exchange_strong(expected, state::held, std::memory_order_acquire)) {
      return defer(std::make_unique<deferred_handler<Handler, Executor>>(std::move(handler), underlying));
    }
    guard held{*this};
    handler();
    held.run_backlog();
  }

  /// The worker whose task runs here, or null. Touched only while the serializer is held.
  runner* owner = nullptr;

 private:
  enum class state : std::uint8_t { free, held, contended };

  struct deferred : link<deferred> {
    virtual ~deferred() = default;
    virtual void call() = 0;
    virtual void post_again(serializer& target) = 0;
  };

  template <class Handler, class Executor>
  struct deferred_handler final : deferred {
    deferred_handler(Handler&& later, Executor on) : handler(std::move(later)), underlying(std::move(on)) {}

    void call() override { handler(); }
    void post_again(serializer& target) override {
      asio::post(underlying,
                 [&target, again = std::move(handler), on = underlying]() mutable { target.run(again, on); });
    }

    Handler handler;
    Executor underlying;
  };

  class guard {
   public:
    explicit guard(serializer& held) noexcept;
    guard(const guard&) = delete;
    guard& operator=(const guard&) = delete;
    ~guard();

    /// Lets go once the backlog is empty.
    void run_backlog();

   private:
    serializer* held_;
    bool is_held_ = true;
    serializer* outer_serializer_;
    runner* outer_runner_;
    busy_scope busy_{user_code::is_usually_brief};
  };

  void defer(std::unique_ptr<deferred> later);
  std::unique_ptr<deferred> next_or_let_go() noexcept;

  thread_census* threads_;
  std::atomic<state> state_{state::free};
  std::mutex mutex_;        // Guards `backlog_`, and every change to or from `contended`.
  list<deferred> backlog_;  // Owns them. Empty unless the serializer is held.
};

/// Thread-safe.
class serializer_pool {
 public:
  explicit serializer_pool(thread_census& threads) noexcept : threads_(&threads) {}

  serializer& acquire();
  void release(serializer& unused) noexcept;

 private:
  thread_census* threads_;
  std::mutex mutex_;
  std::deque<serializer> all_;
  std::vector<serializer*> unused_;
};

/// Runs handlers on `Underlying`, through a serializer. Its properties are those of `Underlying`.
template <class Underlying>
class serial_executor {
 public:
  serial_executor(serializer& serial, Underlying underlying) noexcept
      : serial_(&serial), underlying_(std::move(underlying)) {}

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
    return serial_executor<decltype(changed)>{*serial_, std::move(changed)};
  }

  template <class Handler>
  void execute(Handler handler) const {
    if (serial_->is_held_here() && query(asio::execution::blocking) != asio::execution::blocking_t::never) {
      return handler();
    }
    auto serialized =
        [serial = serial_, handler = std::move(handler),
         plain = asio::prefer(underlying_, asio::execution::outstanding_work_t::untracked)]() mutable {
          serial->run(handler, plain);
        };
#if WEIR_ASIO_VERSION >= 102500
    underlying_.execute(std::move(serialized));
#else
    asio::execution::execute(underlying_, std::move(serialized));
#endif
  }

  friend bool operator==(const serial_executor&, const serial_executor&) noexcept = default;

 private:
  serializer* serial_;
  Underlying underlying_;
};

}  // namespace weir::detail::inline WEIR_ABI
