#pragma once

// Joins an operation to a completion token.

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <weir/blocking.hpp>
#include <weir/detail/asio.hpp>
#include <weir/detail/awaiter.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/type_tests.hpp>
#include <weir/options.hpp>
#include <weir/use_awaiter.hpp>

namespace weir::detail::inline WEIR_ABI {

using default_token = asio::use_awaitable_t<>;

/// Tells a token from the options that could stand in its place.
template <class Token, class Options>
concept token_not = !std::is_convertible_v<Token, Options>;

/// For a handler whose executor is an ordinary one, or that has none.
template <class Operation, class Handler>
class plain_receiver final : public receiver {
 public:
  explicit plain_receiver(Handler handler) : handler_(std::move(handler)) {}

  void deliver(operation& finished) override {
    std::move(handler_)(static_cast<Operation&>(finished).take());
  }

 private:
  Handler handler_;
};

/// For a handler whose executor does not fit in `any_io_executor`, such as a future's.
template <class Operation, class Handler, bool Dispatches>
class relaying_receiver final : public receiver {
 public:
  explicit relaying_receiver(Handler handler)
      : work_(asio::make_work_guard(handler)), handler_(std::move(handler)) {}

  void deliver(operation& finished) override {
    auto call = [handler = std::move(handler_), kept = finished.shared_from_this()]() mutable {
      std::move(handler)(static_cast<Operation&>(*kept).take());
    };
    if constexpr (Dispatches) {
      asio::dispatch(work_.get_executor(), std::move(call));
    } else {
      asio::post(work_.get_executor(), std::move(call));
    }
  }

 private:
  decltype(asio::make_work_guard(std::declval<Handler&>())) work_;
  Handler handler_;
};

/// That of an `any_completion_handler` does not.
template <class Executor>
concept takes_posts = !asio::execution::is_executor<Executor>::value ||
                      asio::can_require<Executor, asio::execution::blocking_t::never_t>::value;

/// Move-only, since an operation can be started only once.
template <class Operation, bool IsFuture>
class initiation {
 public:
  using executor_type = asio::any_io_executor;

  explicit initiation(std::shared_ptr<Operation> wait) noexcept : wait_(std::move(wait)) {}
  initiation(initiation&&) noexcept = default;
  initiation& operator=(initiation&&) noexcept = default;
  ~initiation() = default;

  [[nodiscard]] executor_type get_executor() const noexcept { return wait_->work_executor(); }

  template <class Handler>
  void operator()(Handler handler) {
    // The handler may run, and destroy this object, before `start` returns.
    const std::shared_ptr<Operation> wait = std::move(wait_);
    // Without the second argument, Boost 1.81 finds these ambiguous for a `std::ref`.
    const asio::cancellation_slot slot =
        asio::get_associated_cancellation_slot(handler, asio::cancellation_slot{});
    using own_executor = asio::associated_executor_t<Handler, executor_type>;
    if constexpr (IsFuture || !takes_posts<own_executor>) {
      // Setting a promise is safe anywhere, and posting it would start Asio's system threads. Any other
      // handler is dispatched from the queue's executor.
      wait->start(std::make_unique<relaying_receiver<Operation, Handler, true>>(std::move(handler)), {}, slot,
                  IsFuture);
    } else if constexpr (std::is_convertible_v<own_executor, executor_type>) {
      executor_type home = asio::get_associated_executor(handler, executor_type{});
      wait->start(std::make_unique<plain_receiver<Operation, Handler>>(std::move(handler)), std::move(home),
                  slot, false);
    } else {
      // Such as an io_context::strand, which belongs to a context but cannot be erased.
      executor_type home;
      if constexpr (requires {
                      home = asio::get_associated_executor(handler, home).context().get_executor();
                    }) {
        home = asio::get_associated_executor(handler, home).context().get_executor();
      }
      const bool direct = !home;
      wait->start(std::make_unique<relaying_receiver<Operation, Handler, false>>(std::move(handler)),
                  std::move(home), slot, direct);
    }
  }

 private:
  std::shared_ptr<Operation> wait_;
};

template <class Instantiated>
void refuse_task_options() {
  static_assert(always_false<Instantiated>,
                "weir: a range takes no task_options. To give its inputs a key, a priority or the like, pass "
                "weir::with_options(fn, describe) in the place of fn.");
}

template <class Operation, class Token>
auto launch(std::shared_ptr<Operation> wait, Token&& token) {
  using given = decltype(wait->take());
  using token_type = std::decay_t<Token>;
  constexpr bool is_options =
      std::is_same_v<token_type, task_options> || std::is_same_v<token_type, item_options>;
  if constexpr (is_options) {
    refuse_task_options<Token>();
    return detail::launch(std::move(wait), default_token{});  // So that no second error follows.
  } else if constexpr (std::is_same_v<token_type, use_awaiter_t>) {
    return awaiter<Operation>{std::move(wait)};
  } else if constexpr (!std::is_same_v<token_type, blocking_t>) {
    token_type own = std::forward<Token>(token);
    return asio::async_initiate<token_type, void(given)>(
        initiation<Operation, is_a<token_type, asio::use_future_t>>{std::move(wait)}, own);
  } else if constexpr (std::is_same_v<given, std::exception_ptr>) {
    wait->block();
    if (const std::exception_ptr failed = wait->take()) std::rethrow_exception(failed);
  } else {
    wait->block();
    return wait->take();
  }
}

}  // namespace weir::detail::inline WEIR_ABI
