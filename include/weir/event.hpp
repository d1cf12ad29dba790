#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <weir/failure.hpp>
#include <weir/stats.hpp>

namespace weir {

enum class event_kind : std::uint8_t {
  added,    ///< A task was given to the queue.
  started,  ///< One of its attempts began.
  ended,    ///< That attempt ended.
  settled,  ///< The task has its result.
  held,     ///< Tasks wait, for a new reason or until a new time.
};

/// What `queue_options::on_event` is told.
struct event {
  using enum event_kind;

  event_kind kind = added;
  /// Numbers the queue's tasks from 1. It is 0 for `held`.
  std::uint64_t id = 0;
  std::string name{};
  /// For `held`, the key that is held, or empty if the whole queue is.
  std::string key{};
  /// The attempt's number, from 1. For `settled`, how many there were.
  std::int64_t attempt = 0;
  /// For `started` and `ended`.
  std::size_t slot = 0;
  /// On the queue's clock, which `virtual_time` may simulate.
  std::chrono::steady_clock::time_point time{};
  /// For `ended` and `settled`. Empty on success.
  std::optional<weir::failure> failure{};
  /// For `held`: why, and until when if that is known.
  hold reason = hold::nothing;
  std::optional<std::chrono::steady_clock::time_point> until{};
};

/// A task or a permit in the middle of an attempt; see `task_queue::running_tasks`.
struct running_task {
  std::uint64_t id = 0;
  std::string name{};
  std::string key{};
  std::int64_t attempt = 0;
  std::size_t slot = 0;
  /// When the attempt began, to within a few milliseconds.
  std::chrono::steady_clock::time_point start{};
};

}  // namespace weir
