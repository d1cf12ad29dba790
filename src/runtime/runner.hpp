#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <stop_token>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>

#include "core/attempt_report.hpp"
#include "runtime/executors.hpp"
#include "runtime/time_slice.hpp"

namespace weir::detail::inline WEIR_ABI {

/// Whatever calls tasks, one at a time: a pump for plain tasks, or a worker for coroutines. It holds what a
/// task needs only while it runs. The engine's lock guards every change.
struct runner : link<runner> {
  runner(std::shared_ptr<engine> owner, driver of_kind) noexcept : queue(std::move(owner)), kind(of_kind) {}

  const std::shared_ptr<engine> queue;
  const driver kind;  // Null for a pump.

  task* current = nullptr;
  std::uint64_t attempts = 0;  // Tells a late stop that it is for an earlier task.
  bool must_record_call = false;
  std::atomic<stop_reason> stopped_by{stop_reason::none};
  bool has_stop_state = false;  // Only if the task takes a token.
  std::stop_source stop_source{std::nostopstate};
  std::stop_token stop_token;
  operation* nested_wait = nullptr;
};

struct worker : runner, std::enable_shared_from_this<worker> {
  worker(std::shared_ptr<engine> owner, driver of_kind, serial_executor on) noexcept
      : runner(std::move(owner), of_kind), serial(std::move(on)) {}

  const serial_executor serial;
  asio::cancellation_signal signal;  // Touched only on `serial`.
  /// The slot that the task's own awaits are given, which tells them from those of other coroutines.
  asio::cancellation_slot own_slot;
};

/// The runner whose task this thread is in the middle of, where that is known.
inline constinit thread_local runner* running_here = nullptr;

}  // namespace weir::detail::inline WEIR_ABI
