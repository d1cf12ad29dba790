#pragma once

// The typed side of a feed: its inputs, and the function to call on each.

#include <functional>
#include <memory>
#include <stop_token>
#include <tuple>
#include <type_traits>
#include <utility>

#include <weir/detail/feed.hpp>
#include <weir/detail/input_readers.hpp>
#include <weir/detail/typed_task.hpp>
#include <weir/with_options.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Stands for `fn` where the elements are themselves the tasks.
struct call_each {};

/// What is to be called, without the `with_options` around it.
template <class Fn>
auto& function_in(Fn& given) noexcept {
  if constexpr (is_a<Fn, described_function>) {
    return given.fn;
  } else {
    return given;
  }
}

template <class Fn>
using function_of = std::remove_reference_t<decltype(detail::function_in(std::declval<std::decay_t<Fn>&>()))>;

template <class Inputs, class Fn>
using element_of = typename input_reader<Inputs, function_of<Fn>>::held::type;

template <class Inputs, class Fn>
using item_traits =
    std::conditional_t<std::is_same_v<std::decay_t<Fn>, call_each>, task_traits<element_of<Inputs, Fn>>,
                       task_traits<function_of<Fn>, element_of<Inputs, Fn>>>;

template <class First, class Returned, class... Rest>
void has_first_parameter(const std::function<Returned(First, Rest...)>&);

/// False for a generic or overloaded function too, whose parameters cannot be seen.
template <class Fn, class T>
concept takes_copy =
    requires(Fn& fn) { detail::has_first_parameter<std::remove_cv_t<T>>(std::function{fn}); };

/// `Inputs` is an lvalue reference for a borrowed range. `Base` is `range_item` or derives from it.
template <class Inputs, class Fn, class Base>
class range_source final : public feed::source {
  using function = function_of<Fn>;
  using reader = input_reader<Inputs, function>;
  using element = element_of<Inputs, Fn>;
  static constexpr bool elements_are_tasks = std::is_same_v<Fn, call_each>;
  static constexpr bool has_options = is_a<Fn, described_function>;

  class element_task final : public callable_task<element_task, item_traits<Inputs, Fn>, Base> {
   public:
    explicit element_task(function& fn) noexcept : fn_(&fn) {
      if constexpr (elements_are_tasks) {
        this->wants_stop_token = can_see_a_stop<element>;
      } else {
        this->wants_stop_token = can_see_a_stop<function, element&>;
      }
    }

    decltype(auto) invoke(attempt& now) {
      if constexpr (elements_are_tasks) {
        return detail::invoke_task(input.get(), now);
      } else {
        return detail::invoke_task(*fn_, now, input.get());
      }
    }

    [[nodiscard]] bool is_empty() noexcept {
      return elements_are_tasks ? detail::is_empty_callable(input.get()) : detail::is_empty_callable(*fn_);
    }

    typename reader::held input;
    [[no_unique_address]] std::conditional_t<has_options, item_options, std::tuple<>> own_options;

   private:
    [[nodiscard]] task_options options() const noexcept override {
      if constexpr (has_options) return own_options;
      return {};
    }

    void finalize() noexcept override {
      input.reset();
      if constexpr (has_options) own_options = {};
      if constexpr (requires { this->destination; }) {
        std::destroy_at(this->destination);
        ::new (static_cast<void*>(this->destination)) auto(this->read());
        this->discard_value();
      }
    }

    void clear_value() noexcept override { this->discard_value(); }

    function* fn_;
  };

 public:
  template <class From>
  range_source(Inputs&& inputs, From&& fn)
      : reader_(std::forward<Inputs>(inputs)), fn_(std::forward<From>(fn)) {}

 private:
  input_shape shape() override {
    input_shape known = reader_.shape();
    known.has_options = has_options;
    known.has_tasks_as_inputs = elements_are_tasks;
    known.lends_elements = known.lends_elements && !takes_copy<function, element>;
    known.runs_no_user_code = known.runs_no_user_code && !has_options;
    return known;
  }

  range_item* make_item() override { return new element_task(detail::function_in(fn_)); }

  void fetch([[maybe_unused]] const std::stop_token& stop,
             [[maybe_unused]] std::function<void()> then) override {
    if constexpr (is_a<reader, stream_reader>) reader_.fetch(stop, std::move(then));
  }

  void close([[maybe_unused]] std::function<void()> then) override {
    if constexpr (is_a<reader, stream_reader>) reader_.close(std::move(then));
  }

  bool advance() override { return reader_.advance(); }

  void load(range_item& blank) override {
    auto& loaded = static_cast<element_task&>(blank);
    reader_.load(blank, loaded.input);
    if (loaded.failed) return;
    if (loaded.is_empty()) loaded.failed = cause_of(errc::invalid_task, "the task is empty");
    if constexpr (has_options) {
      constexpr bool describes = std::is_invocable_r_v<item_options, decltype(fn_.describe)&, element&>;
      static_assert(describes,
                    "weir: in with_options(fn, describe), describe(input) must give weir::item_options.");
      if constexpr (describes) loaded.own_options = std::invoke(fn_.describe, loaded.input.get());
    }
  }

  reader reader_;
  Fn fn_;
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
