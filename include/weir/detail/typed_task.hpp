#pragma once

// The thin typed layer over `task`: calling a callable, and driving coroutines.

#include <cstddef>
#include <memory>
#include <stop_token>
#include <tuple>
#include <type_traits>
#include <utility>

#include <weir/detail/task.hpp>
#include <weir/detail/task_traits.hpp>

namespace weir::detail::inline WEIR_ABI {

/// A worker's time on duty. If its coroutine is destroyed in mid-task, the task settles as cancelled.
class shift {
 public:
  explicit shift(worker& on_duty) noexcept;
  shift(const shift&) = delete;
  shift& operator=(const shift&) = delete;
  ~shift();

  /// Ends the last task's attempt, and gives the next task or null. `slot` identifies the coroutine.
  [[nodiscard]] task* next(asio::cancellation_slot slot) noexcept;

  /// Whether the task ended on another executor, as one does that hands its last step to a pool.
  [[nodiscard]] bool has_strayed() const noexcept;
  [[nodiscard]] asio::awaitable<void> come_back() const;

  [[nodiscard]] const std::stop_token& stop_token() const noexcept { return *stop_; }

 private:
  worker* worker_;
  const std::stop_token* stop_;
};

template <class Outcome, class Base>
class coroutine_task : public valued<typename value_in<Outcome>::type, Base> {
 public:
  [[nodiscard]] driver coroutine_driver() const noexcept final { return &drive; }

 private:
  virtual asio::awaitable<Outcome> start(const std::stop_token& stop) = 0;

  // Typed, so that it awaits the task's own coroutine with no frame in between.
  static asio::awaitable<void> drive(std::shared_ptr<worker> self) {
    shift duty{*self};
    for (;;) {
      // The last task may have been stopped, or have changed these.
      co_await asio::this_coro::reset_cancellation_state();
      co_await asio::this_coro::throw_if_cancelled(true);
      const asio::cancellation_state state = co_await asio::this_coro::cancellation_state;

      auto* current = static_cast<coroutine_task*>(duty.next(state.slot()));
      if (current == nullptr) co_return;
      try {
        asio::awaitable<Outcome> attempt = current->start(duty.stop_token());
        if (!attempt.valid()) {
          current->failed = cause_of(errc::invalid_task);
        } else if constexpr (std::is_void_v<Outcome>) {
          co_await std::move(attempt);
        } else {
          current->store(co_await std::move(attempt));
        }
      } catch (...) {
        current->failed = cause_of_current_exception();
      }
      if (duty.has_strayed()) {
        co_await asio::this_coro::throw_if_cancelled(false);
        co_await duty.come_back();
      }
    }
  }
};

/// Gives `Derived`, which has `invoke(stop_token)`, the base that suits what that returns.
template <class Derived, class Traits, class Base, bool = Traits::is_coroutine>
class callable_task : public valued<typename Traits::value, Base> {
  void call(const std::stop_token& stop) final {
    auto& self = static_cast<Derived&>(*this);
    if constexpr (std::is_void_v<typename Traits::returned>) {
      self.invoke(stop);
    } else {
      this->store(self.invoke(stop));
    }
  }
};

template <class Derived, class Traits, class Base>
class callable_task<Derived, Traits, Base, true> : public coroutine_task<typename Traits::outcome, Base> {
  typename Traits::returned start(const std::stop_token& stop) final {
    return static_cast<Derived&>(*this).invoke(stop);
  }
};

template <class F>
class closure_task final : public callable_task<closure_task<F>, task_traits<F>, task> {
 public:
  template <class From>
  closure_task(std::in_place_t /*tag*/, From&& callable) : callable_(std::forward<From>(callable)) {
    this->has_callable = true;
    this->wants_stop_token = takes_stop_token<F>;
    if (detail::is_empty_callable(callable_)) {
      this->failed = cause_of(errc::invalid_task, "the task is empty");
    }
  }

  ~closure_task() override { closure_task::wrap_up(); }

  decltype(auto) invoke(const std::stop_token& stop) { return detail::invoke_task(callable_, stop); }

 private:
  void wrap_up() noexcept override {
    if (this->has_callable) std::destroy_at(std::addressof(callable_));
    this->has_callable = false;
  }

  // An optional's flag would cost a whole word.
  union {
    F callable_;
  };
};

template <class F>
task_ref make_task(F&& callable) {
  if constexpr (task_traits<std::decay_t<F>>::is_valid && can_be_kept<F>()) {
    return task_ref{new closure_task<std::decay_t<F>>(std::in_place, std::forward<F>(callable))};
  } else {
    return nullptr;
  }
}

/// The task must go straight to `queue`.
template <class F>
task_ref make_task_for(engine& queue, F&& callable) {
  if constexpr (task_traits<std::decay_t<F>>::is_valid && can_be_kept<F>()) {
    using type = closure_task<std::decay_t<F>>;
    if (slab_cell cell =
            alignof(type) <= alignof(std::max_align_t) ? cell_for_task(queue, sizeof(type)) : nullptr) {
      task* made = ::new (cell.get()) type(std::in_place, std::forward<F>(callable));
      made->is_in_slab = true;
      std::ignore = cell.release();
      return task_ref{made};
    }
  }
  return detail::make_task(std::forward<F>(callable));
}

}  // namespace weir::detail::inline WEIR_ABI
