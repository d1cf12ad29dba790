#pragma once

#include <utility>

#include <weir/options.hpp>

namespace weir {

namespace detail {

template <class Fn, class Describe>
class described_function {
 public:
  described_function(Fn given, Describe describer) : fn(std::move(given)), describe(std::move(describer)) {}

  Fn fn;
  Describe describe;
};

}  // namespace detail

/// A function for `map` or `stream` whose inputs have options of their own. `describe(input)` gives the
/// `item_options`, once for each input. If it throws, that input fails.
template <class Fn, class Describe>
[[nodiscard]] auto with_options(Fn fn, Describe describe) {
  return detail::described_function<Fn, Describe>{std::move(fn), std::move(describe)};
}

}  // namespace weir
