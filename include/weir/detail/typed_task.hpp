#pragma once

// The thin typed layer over `task`: calling a callable, and driving coroutines.

#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <weir/attempt.hpp>
#include <weir/detail/invoke_task.hpp>
#include <weir/detail/task.hpp>
#include <weir/detail/task_traits.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Lives in a worker's coroutine. If that is destroyed in the middle of a task, the task reads `cancelled`.
class worker_scope {
 public:
  explicit worker_scope(worker& self) noexcept;
  worker_scope(const worker_scope&) = delete;
  worker_scope& operator=(const worker_scope&) = delete;
  ~worker_scope();

  /// Ends the last task's attempt, and gives the next task or null. `slot` identifies the coroutine.
  [[nodiscard]] task* next_task(asio::cancellation_slot slot) noexcept;

  [[nodiscard]] attempt& current_attempt() const noexcept { return *attempt_; }

  /// False if the task ended on another executor, as one does that hands its last step to a pool.
  [[nodiscard]] bool is_on_own_executor() const noexcept;
  [[nodiscard]] asio::awaitable<void> return_to_own_executor() const;

 private:
  worker* worker_;
  attempt* attempt_;
};

template <class Outcome, class Base>
class coroutine_task : public valued<typename value_in<Outcome>::type, Base> {
 public:
  [[nodiscard]] worker_loop worker_kind() const noexcept final { return &work; }

 private:
  virtual asio::awaitable<Outcome> start(attempt& now) = 0;

  // Typed, so that it awaits the task's own coroutine with no frame in between.
  static asio::awaitable<void> work(std::shared_ptr<worker> self) {
    worker_scope scope{*self};
    for (;;) {
      // The last task may have been stopped, or have changed these.
      co_await asio::this_coro::reset_cancellation_state();
      co_await asio::this_coro::throw_if_cancelled(true);
      const asio::cancellation_state state = co_await asio::this_coro::cancellation_state;

      auto* current = static_cast<coroutine_task*>(scope.next_task(state.slot()));
      if (current == nullptr) co_return;
      try {
        asio::awaitable<Outcome> started = current->start(scope.current_attempt());
        if (!started.valid()) {
          current->failed = cause_of(errc::invalid_task);
        } else if constexpr (std::is_void_v<Outcome>) {
          co_await std::move(started);
        } else {
          current->store(co_await std::move(started));
        }
      } catch (...) {
        current->failed = cause_of_current_exception();
      }
      if (!scope.is_on_own_executor()) {
        co_await asio::this_coro::throw_if_cancelled(false);
        co_await scope.return_to_own_executor();
      }
    }
  }
};

/// Gives `Derived`, which has `invoke(attempt&)`, the base that suits what that returns.
template <class Derived, class Traits, class Base, bool = Traits::is_coroutine>
class callable_task : public valued<typename Traits::value, Base> {
  void call(attempt& now) final {
    auto& self = static_cast<Derived&>(*this);
    if constexpr (std::is_void_v<typename Traits::returned>) {
      self.invoke(now);
    } else {
      this->store(self.invoke(now));
    }
  }
};

template <class Derived, class Traits, class Base>
class callable_task<Derived, Traits, Base, true> : public coroutine_task<typename Traits::outcome, Base> {
  typename Traits::returned start(attempt& now) final { return static_cast<Derived&>(*this).invoke(now); }
};

template <class F>
class closure_task final : public callable_task<closure_task<F>, task_traits<F>, task> {
 public:
  template <class From>
  closure_task(std::in_place_t /*tag*/, From&& callable) : callable_(std::forward<From>(callable)) {
    this->has_callable = true;
    this->wants_stop_token = can_see_a_stop<F>;
    if (detail::is_empty_callable(callable_)) {
      this->failed = cause_of(errc::invalid_task, "the task is empty");
    }
  }

  ~closure_task() override { closure_task::finalize(); }

  decltype(auto) invoke(attempt& now) { return detail::invoke_task(callable_, now); }

 private:
  void finalize() noexcept override {
    if (this->has_callable) std::destroy_at(std::addressof(callable_));
    this->has_callable = false;
  }

  // An optional's flag would cost a whole word.
  union {
    F callable_;
  };
};

/// An `owner`, if one is given, must adopt the task or outlive it.
template <class F>
task_ref make_task(F&& callable, engine* owner = nullptr) {
  if constexpr (task_traits<std::decay_t<F>>::is_valid && can_be_kept<F>()) {
    using type = closure_task<std::decay_t<F>>;
    const bool may_use_slab = owner != nullptr && alignof(type) == 8;
    void* const memory = may_use_slab ? detail::allocate_in_slab(*owner, sizeof(type)) : nullptr;
    if (memory == nullptr) return task_ref{new type(std::in_place, std::forward<F>(callable))};
    try {
      task_ref made{::new (memory) type(std::in_place, std::forward<F>(callable))};
      made->is_in_slab = true;
      return made;
    } catch (...) {
      detail::deallocate_in_slab(memory);
      throw;
    }
  } else {
    return nullptr;
  }
}

}  // namespace weir::detail::inline WEIR_ABI
