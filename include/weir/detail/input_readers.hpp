#pragma once

// The two ways to step through a feed's inputs: those of any input range, and those of another stream. Each
// has `held`, which keeps one input valid while its task lives.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <weir/detail/feed.hpp>
#include <weir/detail/invoke_task.hpp>
#include <weir/detail/launch.hpp>
#include <weir/stream.hpp>

namespace weir::detail::inline WEIR_ABI {

template <class T>
class held_value {
 public:
  using type = T;

  template <class From>
  void hold(From&& from) {
    value_.emplace(std::forward<From>(from));
  }
  T& get() noexcept { return *value_; }
  void reset() noexcept { value_.reset(); }

 private:
  std::optional<T> value_;
};

/// An element that stays where it is. The iterator is kept because some, like a regex's, hold the element.
template <class Iterator>
class held_position {
 public:
  using type = std::remove_reference_t<std::iter_reference_t<Iterator>>;

  void hold(const Iterator& at) { address_ = std::addressof(*at_.emplace(at)); }
  type& get() noexcept { return *address_; }
  void reset() noexcept { at_.reset(); }

 private:
  std::optional<Iterator> at_;
  type* address_ = nullptr;
};

template <class Range>
inline constexpr bool counts_integers = false;
template <std::integral From, class To>
inline constexpr bool counts_integers<std::ranges::iota_view<From, To>> =
    std::is_integral_v<To> || std::is_same_v<To, std::unreachable_sentinel_t>;

/// `Inputs` is an lvalue reference for a borrowed range.
template <class Inputs>
class range_reader {
  using range = std::remove_reference_t<Inputs>;
  using iterator = std::ranges::iterator_t<range>;
  using reference = std::ranges::range_reference_t<range>;
  static constexpr bool is_multi_pass = std::ranges::forward_range<range>;
  // Otherwise elements are made on the fly, or the next one overwrites this one.
  static constexpr bool elements_stay = is_multi_pass && std::is_lvalue_reference_v<reference>;
  using copy = std::conditional_t<is_multi_pass, std::remove_cvref_t<reference>, std::iter_value_t<iterator>>;

 public:
  using held = std::conditional_t<elements_stay, held_position<iterator>, held_value<copy>>;

  explicit range_reader(Inputs&& inputs) : inputs_(std::forward<Inputs>(inputs)) {}

  input_shape shape() {
    constexpr bool is_array = std::ranges::contiguous_range<range> && std::ranges::sized_range<range>;
    constexpr bool is_borrowed = std::is_reference_v<Inputs> || std::ranges::view<range>;
    input_shape known{.runs_no_user_code = is_array || counts_integers<std::remove_const_t<range>>,
                      .is_multi_pass = is_multi_pass,
                      .lends_elements = elements_stay && is_borrowed};
    if constexpr (std::ranges::sized_range<range>) {
      known.size = static_cast<std::size_t>(std::ranges::size(inputs_));
    }
    if (known.runs_no_user_code) cursor_.emplace(inputs_);
    return known;
  }

  // The step comes just before the read, so a slow producer is never waited for ahead of need.
  bool advance() {
    if (!cursor_) cursor_.emplace(inputs_);
    if (std::exchange(cursor_->was_read, true)) ++cursor_->at;
    return cursor_->at != cursor_->end;
  }

  void load(range_item& /*blank*/, held& input) {
    if constexpr (elements_stay) {
      input.hold(cursor_->at);
    } else if constexpr (std::is_constructible_v<copy, reference>) {
      input.hold(*cursor_->at);
    } else {
      input.hold(std::ranges::iter_move(cursor_->at));
    }
  }

 private:
  struct cursor {
    explicit cursor(range& inputs) : at(std::ranges::begin(inputs)), end(std::ranges::end(inputs)) {}

    iterator at;
    std::ranges::sentinel_t<range> end;
    bool was_read = false;
  };

  Inputs inputs_;
  std::optional<cursor> cursor_;
};

template <class Fn, class T>
concept takes_value = !std::is_void_v<T> && callable_with<Fn, T&>;

/// Gives `Fn` the values of a stream, and lets its failures pass by. If `Fn` takes no value it gets the
/// items.
template <class Inputs, class Fn>
class stream_reader {
  using item = std::ranges::range_value_t<Inputs>;
  using value = typename decltype(item::result)::value_type;

 public:
  using held = held_value<std::conditional_t<takes_value<Fn, value>, value, item>>;

  explicit stream_reader(Inputs&& inputs) : inputs_(std::forward<Inputs>(inputs)) {}

  static input_shape shape() noexcept {
    return {.is_stream = true, .owns_stream = !std::is_reference_v<Inputs>};
  }

  void fetch(const std::stop_token& stop, std::function<void()> then) {
    const auto wait = inputs_.make_item_wait();
    // This reader may be gone as soon as the wait has started, so the handler owns the stop callback.
    const auto on_stop = std::make_shared<std::optional<std::stop_callback<std::function<void()>>>>();
    auto keep = [this, stop, on_stop, then = std::move(then)](std::optional<item> read) {
      has_ended_ = !read || stop.stop_requested();
      if (read) fetched_.emplace(*std::move(read));
      then();
    };
    using handler = plain_receiver<typename decltype(wait)::element_type, decltype(keep)>;
    wait->start(std::make_unique<handler>(std::move(keep)), {}, {}, true);
    on_stop->emplace(stop, [weak = wait->weak_from_this()] {
      if (const auto unfinished = weak.lock()) unfinished->request_cancel();
    });
  }

  void close(std::function<void()> then) {
    auto on_stopped = [then = std::move(then)](const std::exception_ptr& /*never_set*/) { then(); };
    using handler = plain_receiver<void_operation, decltype(on_stopped)>;
    inputs_.handle_.make_stop_wait()->start(std::make_unique<handler>(std::move(on_stopped)), {}, {}, true);
  }

  // With nothing fetched, the question is whether the stream was cut short. One input stands for the rest.
  bool advance() noexcept { return fetched_ || !std::exchange(has_ended_, true); }

  void load(range_item& blank, held& input) {
    item read = *std::move(fetched_);
    fetched_.reset();
    blank.index = read.index;
    if constexpr (!takes_value<Fn, value>) {
      input.hold(std::move(read));
    } else if (read.result) {
      input.hold(*std::move(read.result));
    } else {
      blank.failed = access::cause_in(read.result.error());
    }
  }

 private:
  Inputs inputs_;
  std::optional<item> fetched_;
  bool has_ended_ = false;
};

template <class Inputs, class Fn>
using input_reader = std::conditional_t<is_a<std::remove_reference_t<Inputs>, stream>,
                                        stream_reader<Inputs, Fn>, range_reader<Inputs>>;

}  // namespace weir::detail::inline WEIR_ABI
