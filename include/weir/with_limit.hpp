#pragma once

#include <ranges>
#include <utility>

#include <weir/detail/batch.hpp>

// These run on the caller's executor or, where the token has none, on threads of their own. They give a
// `std::vector<result<T>>` in input order. A limit below 1 means 1. A range passed as an lvalue is borrowed,
// and an rvalue is owned. Cancelling the wait cancels the tasks, and completes once they have ended.

namespace weir::inline WEIR_ABI {

/// Calls `fn(input)` for each input, at most `limit` at once. `fn` may take a stop token or an attempt too.
template <std::ranges::input_range Inputs, class Fn, class Token = detail::default_token>
[[nodiscard]] auto map_with_limit(Inputs&& inputs, Fn&& fn, detail::integer limit = 5, Token&& token = {}) {
  return detail::launch_batch({.queue = nullptr, .limit = limit}, std::forward<Inputs>(inputs),
                              std::forward<Fn>(fn), std::forward<Token>(token));
}

template <std::ranges::input_range Inputs, class Fn, detail::token_not<detail::integer> Token>
[[nodiscard]] auto map_with_limit(Inputs&& inputs, Fn&& fn, Token&& token) {
  return weir::map_with_limit(std::forward<Inputs>(inputs), std::forward<Fn>(fn), 5,
                              std::forward<Token>(token));
}

/// Runs a range of tasks, at most `limit` at once.
template <std::ranges::input_range Tasks, class Token = detail::default_token>
[[nodiscard]] auto run_with_limit(Tasks&& tasks, detail::integer limit = 5, Token&& token = {}) {
  return weir::map_with_limit(std::forward<Tasks>(tasks), detail::call_each{}, limit,
                              std::forward<Token>(token));
}

template <std::ranges::input_range Tasks, detail::token_not<detail::integer> Token>
[[nodiscard]] auto run_with_limit(Tasks&& tasks, Token&& token) {
  return weir::run_with_limit(std::forward<Tasks>(tasks), 5, std::forward<Token>(token));
}

}  // namespace weir::inline WEIR_ABI
