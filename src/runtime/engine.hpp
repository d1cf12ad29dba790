#pragma once

// Carries out a scheduler's decisions on an executor. One mutex guards everything.
//
// Granted tasks stand in one list, and runners take them from its front. A pump is a posted handler: it
// calls plain tasks, and starts a worker coroutine when it meets a coroutine task. A worker goes on with
// the next task of its type, and ends when there is none. Whoever lets go of the lock while that list is
// not empty makes sure that a pump is on its way, so a task may suspend or block without holding up others.
//
// User code never runs under the lock. What would run it (destroying a callable, requesting a stop) is
// noted, and done by the same `section` after unlocking. Waiters too are woken after unlocking.
//
// The path that every task takes is flattened into a few functions, and `noinline` marks its side roads.

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <unordered_map>
#include <vector>

#include <weir/detail/feed.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>
#include <weir/stats.hpp>

#include "core/attempt_report.hpp"
#include "core/scheduler.hpp"
#include "runtime/brief_mutex.hpp"
#include "runtime/context.hpp"
#include "runtime/runner.hpp"
#include "runtime/sharing.hpp"
#include "runtime/slab_heap.hpp"

namespace weir::detail::inline WEIR_ABI {

class section;

class engine : public std::enable_shared_from_this<engine> {
 public:
  enum class if_full : std::uint8_t { refuse, wait };

  /// Throws `std::invalid_argument`.
  static std::shared_ptr<engine> make(const asio::any_io_executor& executor, queue_options options);

  engine(asio::any_io_executor executor, queue_options options);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine();

  // --- Outside a section

  [[nodiscard]] context& home() const noexcept { return *context_; }
  [[nodiscard]] const std::shared_ptr<context>& shared_home() const noexcept { return context_; }

  [[nodiscard]] slab_heap& slabs() noexcept { return slabs_; }

  /// Ready to be posted to. Null once the execution context is gone. Pin that first.
  [[nodiscard]] asio::any_io_executor executor();

  void report_unobserved(const cause_ptr& failed) const noexcept;
  /// A task that had us as its owner is gone. May destroy the engine.
  void lose_task() noexcept;

  /// The execution context is being destroyed: settles all that has not been called.
  void shut_down();
  void release_executor() noexcept;
  /// The `task_queue` is gone, though its jobs may keep the engine for long.
  void leave_shared_limit_when_idle();

  // --- Inside a section: tasks

  /// Takes a reference to the task, and settles it sooner or later.
  void submit(task& added, const task_options& options, if_full policy);
  void submit(item& taken);
  void cancel(task& unwanted);

  void record_call(task& called);
  void release_permit(task& holder);

  // --- Inside a section: waits

  /// Notes that `wait` has begun, and whether one of our own tasks is the one waiting.
  void suspend(operation& wait);
  /// Has `wait` resumed after unlocking.
  [[gnu::noinline]] void wake(operation& wait) noexcept;
  void wake_when_idle(operation& wait);
  [[nodiscard]] runner* runner_behind(const operation& wait) const noexcept;

  // --- Inside a section: feeds

  /// Why it refuses, if it does.
  std::optional<errc> enrol(feed& begun) noexcept;
  /// Has a runner call `pull`. The queue is not idle until `end_chore`.
  void add_chore(feed& hungry) noexcept;
  void end_chore() noexcept { --unfinished_; }
  void release_later(std::shared_ptr<void> kept);
  void count_outcome(std::optional<errc> code, std::uint64_t tasks = 1) noexcept;

  // --- Inside a section: the queue as a whole

  void close();
  void clear();
  void cancel_all();
  void set_paused(bool paused) noexcept { scheduler_.set_paused(paused && can_pause_); }
  /// Nobody will be left to resume it.
  void resume_for_good() noexcept {
    can_pause_ = false;
    set_paused(false);
  }
  void set_limit(std::int64_t limit);
  void set_rates(std::vector<rate> rates);
  [[nodiscard]] std::int64_t limit() const noexcept { return scheduler_.limit(); }
  [[nodiscard]] queue_stats stats() const noexcept;
  [[nodiscard]] bool is_held_only_by_keys() const noexcept { return scheduler_.is_held_only_by_keys(); }

  // --- Runners (engine_runners.cpp)

  /// Ends the worker's attempt, if it has one, and begins the next that it may take.
  [[gnu::flatten]] task* next_for(worker& self, asio::cancellation_slot slot) noexcept;
  /// The worker's coroutine was destroyed in mid-task.
  void abandon_attempt(worker& self) noexcept;

 private:
  friend section;
  friend sharing;

  struct stop_request {
    std::stop_source source;
    std::shared_ptr<worker> coroutine;  // Null for a plain task.
    std::uint64_t attempt;
  };

  struct pump_step {
    enum class action : std::uint8_t { call, start_worker, linger, leave };

    action next;
    driver kind = nullptr;  // Of the worker to start.
  };

  // engine.cpp
  [[gnu::noinline]] void read_clock();
  [[gnu::noinline]] void end(task& uncalled, cause_ptr reason);
  void settle(task& ended) noexcept;
  void request_stop(runner& busy, stop_reason reason);
  void stop_running(stop_reason reason);
  [[gnu::noinline]] void update_alarm();

  // engine_waits.cpp
  void reconcile() {
    scheduler_.grant();
    if (scheduler_.has_reports() || standing_follow_ups_ != 0 || !nested_.empty()) follow_up();
    if (unfinished_ == 0) wake_idle_waiters();
  }
  [[gnu::noinline]] void follow_up();
  [[gnu::noinline]] void wake_idle_waiters() noexcept;
  [[nodiscard, gnu::noinline]] bool would_resume_user_code() const noexcept;
  void break_deadlock();
  [[gnu::noinline]] void forget_nested_wait(runner& parent) noexcept;

  // engine_runners.cpp
  [[gnu::flatten]] void pump() noexcept;
  pump_step advance_pump(runner& self, const attempt_report& judged, bool is_the_posted_one);
  [[gnu::noinline]] bool start_worker(driver kind);
  attempt_report call_plain(runner& self) noexcept;
  attempt_report judge(runner& self) noexcept;
  [[gnu::noinline]] attempt_report judge_failed(runner& self) noexcept;
  void conclude(runner& self, const attempt_report& judged);
  task* take(runner& self, section& locked);
  void begin_attempt(runner& self, task& granted, instant now);
  [[gnu::noinline]] void announce_call(runner& self);
  [[gnu::noinline]] static void renew_stop_state(runner& self, bool is_wanted);
  [[gnu::noinline]] void retire(runner& self) noexcept;
  [[gnu::noinline]] void identify(worker& self, asio::cancellation_slot slot);

  [[nodiscard]] task* next_granted() const noexcept { return static_cast<task*>(scheduler_.next_granted()); }
  [[nodiscard]] bool needs_pump() const noexcept {
    return !is_pump_posted_ && (next_granted() != nullptr || !chores_.empty());
  }

  const queue_options options_;
  const std::shared_ptr<context> context_;
  slab_heap slabs_;  // Open from when the tasks are many until there are none.

  brief_mutex mutex_;  // Guards all that follows.
  scheduler scheduler_;
  // Tasks share one reference to the engine, so as to spend only a plain pointer each. The count reaches
  // and leaves zero only under the lock.
  std::atomic<std::int64_t> owning_tasks_{0};
  std::shared_ptr<engine> kept_for_tasks_;
  /// Tasks that have not settled, and chores and clean-ups under way. The queue is idle at zero.
  std::int64_t unfinished_ = 0;
  /// One for each permit and one for a shared limit, so that a queue with neither tests for both at once.
  std::int64_t standing_follow_ups_;
  bool is_pump_posted_ = false;
  bool can_pause_ = true;
  bool is_closed_ = false;
  bool is_dead_ = false;
  queue_stats totals_;

  list<runner> runners_;  // Those with a task.
  std::unordered_map<std::uintptr_t, worker*> workers_by_slot_;
  list<feed> feeds_;
  list<feed, in_chores> chores_;
  list<operation, in_engine> idle_waiters_;
  list<operation, in_nested> nested_;
  std::vector<nested_wait> nested_scratch_;

  // For the current section to do after unlocking, so empty whenever the lock is free.
  bool has_user_work_ = false;  // Whether any of the next four holds something.
  list<entry> ending_;          // Tasks to wrap up, and then to settle.
  list<entry> unreferenced_;    // Settled tasks whose jobs are gone.
  std::vector<stop_request> stops_;
  std::vector<std::shared_ptr<void>> releases_;
  list<operation, in_engine> woken_;

  asio::any_io_executor
      executor_;  // Also readable, without the lock, by a thread that it runs or that has a pin.
  std::optional<alarm> alarm_;
  instant alarm_due_ = never;
  const std::unique_ptr<sharing> sharing_;  // Null without a shared limit.
};

}  // namespace weir::detail::inline WEIR_ABI
