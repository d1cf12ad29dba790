#pragma once

// The typed side of a feed: any input range, and the function to call on its elements.

#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <weir/detail/feed.hpp>
#include <weir/detail/typed_task.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Keeps one element of `Range` valid while its task lives. This one is for elements made on the fly, and
/// for single-pass ranges, which overwrite theirs.
template <class Range>
class held_element {
  using reference = std::ranges::range_reference_t<Range>;
  static constexpr bool is_stable = std::ranges::forward_range<Range>;

 public:
  using type =
      std::conditional_t<is_stable, std::remove_cvref_t<reference>, std::ranges::range_value_t<Range>>;

  void hold(std::ranges::iterator_t<Range>& at) {
    if constexpr (std::is_constructible_v<type, reference>) {
      value_.emplace(*at);
    } else {
      value_.emplace(std::ranges::iter_move(at));
    }
  }
  type& get() noexcept { return *value_; }
  void reset() noexcept { value_.reset(); }

 private:
  std::optional<type> value_;
};

/// Elements that stay where they are. The iterator is kept because some, like a regex's, hold the element.
template <std::ranges::forward_range Range>
  requires std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>
class held_element<Range> {
 public:
  using type = std::remove_reference_t<std::ranges::range_reference_t<Range>>;

  void hold(const std::ranges::iterator_t<Range>& at) { address_ = std::addressof(*at_.emplace(at)); }
  type& get() noexcept { return *address_; }
  void reset() noexcept { at_.reset(); }

 private:
  std::optional<std::ranges::iterator_t<Range>> at_;
  type* address_ = nullptr;
};

template <class Inputs>
using element_of = typename held_element<std::remove_reference_t<Inputs>>::type;

/// Stands for `fn` where the elements are themselves the tasks.
struct call_each {};

template <class Inputs, class Fn>
using item_traits =
    std::conditional_t<std::is_same_v<std::decay_t<Fn>, call_each>, task_traits<element_of<Inputs>>,
                       task_traits<std::decay_t<Fn>, element_of<Inputs>>>;

template <class Range>
inline constexpr bool counts_integers = false;
template <std::integral From, class To>
inline constexpr bool counts_integers<std::ranges::iota_view<From, To>> =
    std::is_integral_v<To> || std::is_same_v<To, std::unreachable_sentinel_t>;

/// `Inputs` is an lvalue reference for a borrowed range. `Base` is `item` or derives from it.
template <class Inputs, class Fn, class Base>
class range_source final : public feed::source {
  using range = std::remove_reference_t<Inputs>;
  using element = element_of<Inputs>;
  static constexpr bool elements_are_tasks = std::is_same_v<Fn, call_each>;

  class element_task final : public callable_task<element_task, item_traits<Inputs, Fn>, Base> {
   public:
    explicit element_task(Fn& fn) noexcept : fn_(&fn) {
      this->wants_stop_token =
          elements_are_tasks ? takes_stop_token<element> : takes_stop_token<Fn, element&>;
    }

    decltype(auto) invoke(const std::stop_token& stop) {
      if constexpr (elements_are_tasks) {
        return detail::invoke_task(input.get(), stop);
      } else {
        return detail::invoke_task(*fn_, stop, input.get());
      }
    }

    [[nodiscard]] bool is_empty() noexcept {
      return elements_are_tasks ? detail::is_empty_callable(input.get()) : detail::is_empty_callable(*fn_);
    }

    held_element<range> input;

   private:
    void wrap_up() noexcept override {
      input.reset();
      if constexpr (requires { this->destination; }) {
        std::destroy_at(this->destination);
        ::new (static_cast<void*>(this->destination)) auto(this->read());
        this->discard_value();
      }
    }

    void clear_value() noexcept override { this->discard_value(); }

    Fn* fn_;
  };

 public:
  template <class From>
  range_source(Inputs&& inputs, From&& fn)
      : inputs_(std::forward<Inputs>(inputs)), fn_(std::forward<From>(fn)) {}

 private:
  input_shape shape() override {
    constexpr bool is_array = std::ranges::contiguous_range<range> && std::ranges::sized_range<range>;
    input_shape known{std::nullopt, is_array || counts_integers<std::remove_const_t<range>>};
    if constexpr (std::ranges::sized_range<range>) {
      known.size = static_cast<std::size_t>(std::ranges::size(inputs_));
    }
    if (known.is_inert) cursor_.emplace(inputs_);
    return known;
  }

  item* make_item() override { return new element_task(fn_); }

  // The step comes just before the read, so a slow producer is never waited for ahead of need.
  bool advance() override {
    if (!cursor_) cursor_.emplace(inputs_);
    if (std::exchange(cursor_->was_read, true)) ++cursor_->at;
    return cursor_->at != cursor_->end;
  }

  void load(item& blank) override {
    auto& loaded = static_cast<element_task&>(blank);
    loaded.input.hold(cursor_->at);
    if (loaded.is_empty()) loaded.failed = cause_of(errc::invalid_task, "the task is empty");
  }

  struct cursor {
    explicit cursor(range& inputs) : at(std::ranges::begin(inputs)), end(std::ranges::end(inputs)) {}

    std::ranges::iterator_t<range> at;
    std::ranges::sentinel_t<range> end;
    bool was_read = false;
  };

  Inputs inputs_;
  Fn fn_;
  std::optional<cursor> cursor_;
};

template <class Base, class Inputs, class Fn>
std::unique_ptr<feed::source> make_source(Inputs&& inputs, Fn&& fn) {
  if constexpr (item_traits<Inputs, Fn>::is_valid && can_be_kept<Fn>()) {
    return std::make_unique<range_source<Inputs, std::decay_t<Fn>, Base>>(std::forward<Inputs>(inputs),
                                                                          std::forward<Fn>(fn));
  } else {
    return nullptr;
  }
}

}  // namespace weir::detail::inline WEIR_ABI
