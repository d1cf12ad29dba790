#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <weir/attempt.hpp>
#include <weir/detail/external_wait.hpp>
#include <weir/detail/invoke_task.hpp>
#include <weir/result.hpp>

namespace weir::detail::inline WEIR_ABI {
template <class T, class Fn>
class callback_task;
}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

/// Ends one attempt of a task made by `from_callback`. It can be copied, and called from any thread. Only the
/// first call counts, and if the last copy is destroyed uncalled the attempt fails.
template <class T>
class done {
 public:
  void operator()(result<T> outcome) const noexcept {
    if (state_) state_->end(std::move(outcome));
  }
  void operator()() const noexcept
    requires std::is_void_v<T>
  {
    (*this)(result<T>{});
  }

 private:
  template <class, class>
  friend class detail::callback_task;

  struct state {
    state() = default;
    state(const state&) = delete;
    state& operator=(const state&) = delete;
    ~state() {
      if (!has_ended) end(fail("the task's callback was destroyed without being called"));
    }

    void end(result<T> outcome) noexcept {
      if (has_ended.exchange(true)) return;
      wait->given.emplace(std::move(outcome));
      std::exchange(wait, nullptr)->finish();
    }

    std::shared_ptr<detail::external_outcome<result<T>>> wait =
        std::make_shared<detail::external_outcome<result<T>>>();
    std::atomic<bool> has_ended{false};
  };

  done() = default;

  std::shared_ptr<state> state_ = std::make_shared<state>();
};

}  // namespace weir::inline WEIR_ABI

namespace weir::detail::inline WEIR_ABI {

template <class T, class Fn>
class callback_task {
 public:
  explicit callback_task(Fn fn) : fn_(std::move(fn)) {}

  asio::awaitable<result<T>> operator()(attempt& now) { return start(now); }

  template <class Input>
  asio::awaitable<result<T>> operator()(Input& input, attempt& now) {
    return start(now, input);
  }

 private:
  template <class... Input>
  asio::awaitable<result<T>> start(attempt& now, Input&... input) {
    done<T> finish;
    auto wait = finish.state_->wait;
    try {
      call(std::move(finish), now, input...);
    } catch (...) {
      wait->thrown =
          std::current_exception();  // The work may have begun, so the attempt still waits for `done`.
    }
    return detail::receive_outcome(std::move(wait));
  }

  template <class... Input>
  void call(done<T> finish, [[maybe_unused]] attempt& now, Input&... input) {
    if constexpr (takes_stop_token<Fn, Input&..., done<T>>) {
      fn_(input..., std::move(finish), now.stop_token());
    } else if constexpr (can_see_a_stop<Fn, Input&..., done<T>>) {
      fn_(input..., std::move(finish), now);
    } else if constexpr (callable_with<Fn, Input&..., done<T>>) {
      fn_(input..., std::move(finish));
    } else {
      static_assert(always_false<Fn>,
                    "weir: from_callback<T> calls fn(done), or fn(input, done) for a range, where done is a "
                    "weir::done<T>. A std::stop_token or a weir::attempt& may follow.");
    }
  }

  Fn fn_;
};

}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

/// Makes a task of a callback API. Each attempt calls `fn(done)`, and holds its slot until `done(result<T>)`.
/// As the function of a range it calls `fn(input, done)`. A stop token or an attempt may follow `done`.
template <class T, class Fn>
[[nodiscard]] auto from_callback(Fn fn) {
  return detail::callback_task<T, Fn>{std::move(fn)};
}

}  // namespace weir::inline WEIR_ABI
