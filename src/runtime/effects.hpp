#pragma once

// What an update of a queue leaves to be done once its lock is released: all that could block, take long or
// run user code. `queue_state` fills this in, and the engine runs it.

#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>

#include "core/computation.hpp"
#include "runtime/event_log.hpp"
#include "runtime/runner.hpp"

namespace weir::detail::inline WEIR_ABI {

class effects {
 public:
  struct stop_request {
    std::stop_source source;
    std::shared_ptr<worker> coroutine;  // Null for a plain task.
    std::uint64_t attempt;
  };

  effects() = default;
  /// Leaves `other` empty.
  effects(effects&& other) noexcept;
  effects& operator=(effects&&) = delete;
  ~effects() = default;

  // --- Under the lock

  void deliver(event_log& events) noexcept { with_work().events_ = &events; }
  void wake(operation& wait) noexcept { woken_.push_back(wait); }
  void stop(stop_request request) { with_work().stops_.push_back(std::move(request)); }
  /// The task's callable is destroyed, and then it comes back through `next_finalized` to be settled.
  void finalize(task& ended) noexcept { with_work().to_finalize_.push_back(ended); }
  void dispose(task& unreferenced) noexcept { with_work().to_dispose_.push_back(unreferenced); }
  void release(std::shared_ptr<void> kept) { with_work().to_release_.push_back(std::move(kept)); }
  /// It comes back through `computed`.
  void compute(std::unique_ptr<computation> job) { with_work().computations_.push_back(std::move(job)); }

  [[nodiscard]] bool empty() const noexcept { return !has_work_ && woken_.empty(); }
  /// Whether there is more than waking. The queue is not idle until it has heard that this work is done.
  [[nodiscard]] bool has_work() const noexcept { return has_work_; }
  [[nodiscard]] bool has_tasks_to_finalize() const noexcept { return !to_finalize_.empty(); }
  [[nodiscard]] bool runs_user_code() const noexcept {
    return has_work_ || (!woken_.empty() && wakes_user_code());
  }

  // --- Without the lock

  void run() noexcept;

  // --- Under the lock again

  [[nodiscard]] bool has_delivered_events() const noexcept { return events_ != nullptr; }
  task* next_finalized() noexcept { return static_cast<task*>(to_finalize_.pop_front()); }
  [[nodiscard]] std::vector<std::unique_ptr<computation>>& computed() noexcept { return computations_; }

 private:
  effects& with_work() noexcept {
    has_work_ = true;
    return *this;
  }
  [[nodiscard, gnu::noinline]] bool wakes_user_code() const noexcept;

  bool has_work_ = false;
  event_log* events_ = nullptr;
  list<operation, in_engine> woken_;
  std::vector<stop_request> stops_;
  list<entry> to_finalize_;
  list<entry> to_dispose_;
  std::vector<std::shared_ptr<void>> to_release_;
  std::vector<std::unique_ptr<computation>> computations_;
};

}  // namespace weir::detail::inline WEIR_ABI
