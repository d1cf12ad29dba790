#pragma once

// A durable queue's handler, or the task of one `run`, with its type erased.

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <weir/detail/task_traits.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Nothing, if the callable gives nothing.
using item_value = std::optional<std::string>;

class item_work {
 public:
  virtual ~item_work() = default;

  [[nodiscard]] virtual bool is_empty() const noexcept = 0;
  [[nodiscard]] virtual bool is_coroutine() const noexcept = 0;

  /// For a plain callable.
  virtual result<item_value> call(const std::string& payload, attempt& now) = 0;
  /// For a coroutine.
  virtual asio::awaitable<result<item_value>> start(const std::string& payload, attempt& now) = 0;
};

template <class Outcome>
result<item_value> to_item_value(Outcome given) {
  if constexpr (std::is_same_v<Outcome, failure>) {
    return given;
  } else if constexpr (!is_a<Outcome, result>) {
    return item_value{std::move(given)};
  } else if constexpr (std::is_void_v<typename Outcome::value_type>) {
    return given ? result<item_value>{} : result<item_value>{given.error()};
  } else {
    return given ? detail::to_item_value(*std::move(given)) : result<item_value>{given.error()};
  }
}

template <class Outcome>
asio::awaitable<result<item_value>> await_item_value(asio::awaitable<Outcome> attempt) {
  if (!attempt.valid()) throw error(errc::invalid_task);
  if constexpr (std::is_void_v<Outcome>) {
    co_await std::move(attempt);
    co_return result<item_value>{};
  } else {
    Outcome given = co_await std::move(attempt);
    co_return detail::to_item_value(std::move(given));
  }
}

/// `Payload` is `const std::string` for a handler, and absent for a task.
template <class F, class... Payload>
class typed_item_work final : public item_work {
  using traits = task_traits<F, Payload...>;

 public:
  template <class From>
  typed_item_work(std::in_place_t /*tag*/, From&& callable) : callable_(std::forward<From>(callable)) {}

 private:
  [[nodiscard]] bool is_empty() const noexcept override { return detail::is_empty_callable(callable_); }
  [[nodiscard]] bool is_coroutine() const noexcept override { return traits::is_coroutine; }

  result<item_value> call([[maybe_unused]] const std::string& payload,
                          [[maybe_unused]] attempt& now) override {
    if constexpr (std::is_void_v<typename traits::returned>) {
      invoke(payload, now);
    } else if constexpr (!traits::is_coroutine) {
      return detail::to_item_value(invoke(payload, now));
    }
    return {};
  }

  asio::awaitable<result<item_value>> start([[maybe_unused]] const std::string& payload,
                                            [[maybe_unused]] attempt& now) override {
    if constexpr (traits::is_coroutine) {
      return detail::await_item_value(invoke(payload, now));
    } else {
      return {};
    }
  }

  decltype(auto) invoke([[maybe_unused]] const std::string& payload, attempt& now) {
    return detail::invoke_task(callable_, now, static_cast<Payload&>(payload)...);
  }

  F callable_;
};

template <class... Payload, class F>
std::shared_ptr<item_work> make_item_work(F&& callable) {
  using traits = task_traits<std::decay_t<F>, Payload...>;
  using value = typename traits::value;
  constexpr bool can_be_stored =
      std::disjunction_v<std::is_void<value>, std::is_constructible<std::string, value>>;
  static_assert(can_be_stored || !traits::is_valid,
                "weir: a durable queue stores bytes, so its work must give a std::string or nothing.");
  if constexpr (traits::is_valid && can_be_stored && can_be_kept<F>()) {
    return std::make_shared<typed_item_work<std::decay_t<F>, Payload...>>(std::in_place,
                                                                          std::forward<F>(callable));
  } else {
    return nullptr;
  }
}

}  // namespace weir::detail::inline WEIR_ABI
