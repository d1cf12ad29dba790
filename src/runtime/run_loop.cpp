// Calls the tasks that have been granted slots, in the order of their grants.
//
// `run_tasks` is a posted handler. It calls plain tasks itself, and starts a worker when it meets a coroutine
// task. A worker goes on with the next task if that has its type of result, and ends otherwise. So a run of
// tasks costs one post and one co_spawn, not one for each.
//
// Both repeat `advance`: report the last attempt and choose the next step, in one update of the queue.

#include "runtime/run_loop.hpp"

#include <chrono>
#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <weir/detail/typed_task.hpp>

#include WEIR_ASIO_HEADER(bind_cancellation_slot.hpp)
#include WEIR_ASIO_HEADER(co_spawn.hpp)

namespace weir::detail::inline WEIR_ABI {
namespace {

struct step {
  enum class action : std::uint8_t { call, read_input, start_worker, linger, leave };

  action next;
  feed* reader = nullptr;      // For `read_input`.
  worker_loop kind = nullptr;  // For `start_worker`.
};

// Empty after a success, which is so common that it is not worth filling one in.
using optional_report = std::optional<attempt_report>;

// Outside the lock, since it runs user code. The task holds its slot meanwhile.
optional_report report_on(runner& self) noexcept {
  task* ended = self.current;
  if (ended == nullptr) return std::nullopt;
  if (ended->failed) {
    return report_failure(self.queue->options().retry, *ended, std::move(ended->failed),
                          self.stopped_by.load());
  }
  if (self.must_record_call) return report_not_called();
  ended->finalize();
  return std::nullopt;
}

// Gives the time, to within a tick of the coarse clock.
instant check_time_slice(queue_state& state, const context_clock& clock) {
  time_slice& slice = current_thread.slice;
  if (clock.is_simulated()) {
    slice.count_step();
  } else if (slice.needs_clock(coarse_now())) {
    slice.note_time(real_now());
  } else {
    return clock.at(slice.last_time());
  }
  const instant now = clock.is_simulated() ? clock.now() : clock.at(slice.last_time());
  if (state.core().has_unclocked_calls() && !state.core().needs_time()) state.core().advance(now);
  return now;
}

bool must_yield(const runner& self) noexcept {
  const time_slice& slice = current_thread.slice;
  return slice.is_spent() && (self.kind == nullptr || slice.is_continuing(&self));
}

// For a runner that has no task to take.
[[gnu::noinline]] step choose_other_step(queue_state& state, runner& self, bool has_worked) {
  if (state.core().has_unclocked_calls()) state.read_clock();
  current_thread.slice.demand_clock();
  if (self.kind != nullptr || current_thread.slice.is_spent()) return {step::action::leave};
  if (const task* first = state.next_granted()) {
    ++state.expected_runners;
    return {.next = step::action::start_worker, .kind = first->worker_kind()};
  }
  if (!has_worked || self.queue->home().pool == nullptr || state.expected_runners != 0) {
    return {step::action::leave};
  }
  ++state.expected_runners;
  self.is_expected = true;
  return {step::action::linger};
}

// Saves locking again, if nothing can come between this update and the call.
[[gnu::noinline]] void record_call_early(queue_state& state, runner& self) {
  if (!self.current->records_own_call && !state.has_effects_to_come()) std::ignore = state.record_call(self);
}

step choose_step(queue_state& state, runner& self, bool has_worked) {
  if (state.has_too_many_events()) return {step::action::leave};
  time_slice& slice = current_thread.slice;
  const instant now = check_time_slice(state, self.queue->home().clock);
  if (must_yield(self)) return choose_other_step(state, self, has_worked);
  if (feed* reader = state.take_read()) {
    slice.note_runner(&self);
    return {.next = step::action::read_input, .reader = reader};
  }
  task* granted = state.next_granted();
  if (granted == nullptr || granted->worker_kind() != self.kind) {
    return choose_other_step(state, self, has_worked);
  }
  slice.note_runner(&self);
  state.begin_attempt(self, *granted, now);
  if (self.must_record_call) record_call_early(state, self);
  return {step::action::call};
}

// A lock of its own, so that no effect comes between the time that is recorded and the call.
[[gnu::noinline]] bool record_call(runner& self) {
  bool may_call = false;
  self.queue->update([&](queue_state& state) { may_call = state.record_call(self); });
  return may_call;
}

// After a success. If this returns true, the runner has its next task and needs no `advance`.
bool try_next_input(runner& self) {
  return self.current != nullptr && self.current->is_reusable && self.queue->change([&](queue_state& state) {
    if (!state.may_skip_steps()) return false;
    const instant now = check_time_slice(state, self.queue->home().clock);
    if (must_yield(self) || !state.try_next_input(self, now)) return false;
    current_thread.slice.note_runner(&self);
    return true;
  });
}

void tell_queue(queue_state& state, runner& self, optional_report& report, feed* reader) {
  if (std::exchange(self.is_expected, false)) --state.expected_runners;
  if (report) {
    state.end_attempt(self, *report);
  } else if (self.current != nullptr) {
    state.end_successful_attempt(self);
  }
  if (reader != nullptr) reader->add_read_input(state);
}

// Never gives `read_input`. `slot` is a worker's cancellation slot.
template <class Runner>
step advance(Runner& self, optional_report& report, [[maybe_unused]] asio::cancellation_slot slot) {
  constexpr bool is_worker = std::is_same_v<Runner, worker>;
  const bool has_worked = self.current != nullptr;
  for (feed* reader = nullptr;; report = report_on(self)) {
    const auto report_back = [&](queue_state& state) { tell_queue(state, self, report, reader); };
    // User code that the last task set off runs before this, since it may wait for the slot we would take.
    const auto choose = [&](queue_state& state) {
      const step chosen = choose_step(state, self, has_worked);
      if constexpr (is_worker) {
        const auto own = chosen.next == step::action::call ? slot : asio::cancellation_slot{};
        if (own != self.own_slot) state.nested.identify(self, own);
      }
      return chosen;
    };
    const step chosen = self.queue->update(report_back, choose);

    reader = chosen.reader;
    if (reader != nullptr) {
      const busy_scope busy{user_code::may_block};
      if (!reader->read_input()) reader = nullptr;
    } else if (chosen.next != step::action::call || !is_worker || !self.must_record_call ||
               self.current->records_own_call || record_call(self)) {
      return chosen;
    }
  }
}

void call_plain(runner& self) noexcept {
  if (self.must_record_call && !self.current->records_own_call && !record_call(self)) return;
  try {
    self.current->call(self);
  } catch (...) {
    self.current->failed = cause_of_current_exception();
  }
}

// Returns whether the worker has already taken a task on this thread.
[[gnu::noinline]] bool start_worker(const std::shared_ptr<engine>& queue, worker_loop kind) {
  const auto started = std::make_shared<worker>(
      queue, kind, make_worker_executor(queue->unchecked_executor(), queue->home().serializers));
  started->is_expected = true;
  current_thread.slice.note_new_handler();
  asio::co_spawn(
      started->serial.executor, kind(started),
      asio::bind_cancellation_slot(started->signal.slot(), [started](const std::exception_ptr& failed) {
        if (failed) std::rethrow_exception(failed);
      }));
  return current_thread.slice.is_continuing(static_cast<runner*>(started.get()));
}

// Waking one of a queue's own threads costs as much as dozens of short tasks. So a runner that finds no more
// there stays a moment, and adds meanwhile post no other.
void linger() noexcept {
  const instant until = real_now() + std::chrono::microseconds{20};
  while (real_now() < until) continue;  // Not a yield, which on a busy machine would last milliseconds.
}

}  // namespace

[[gnu::flatten]] void run_tasks(const std::shared_ptr<engine>& queue) noexcept {
  runner self{queue, nullptr};
  self.is_expected = true;
  current_thread.slice = {};
  queue->home().threads.count_this_thread();

  for (optional_report report;;) {
    const step chosen =
        !report && try_next_input(self) ? step{step::action::call} : advance(self, report, {});
    report.reset();
    if (chosen.next == step::action::call) {
      const busy_scope busy{user_code::may_block};
      runner* const outer = std::exchange(current_thread.active_runner, &self);
      call_plain(self);
      report = report_on(self);
      current_thread.active_runner = outer;
    } else if (chosen.next == step::action::linger) {
      linger();
    } else if (chosen.next != step::action::start_worker || !start_worker(queue, chosen.kind)) {
      return;  // A worker that has yet to start will see to the rest.
    }
  }
}

// --- A worker's side. Its loop is `coroutine_task::work`, which knows the type of result.

worker_scope::worker_scope(worker& self) noexcept : worker_(&self), attempt_(&self) {
  if (serializer* serial = worker_->serial.serial) current_thread.active_runner = serial->owner = worker_;
}

worker_scope::~worker_scope() {
  if (worker_->current != nullptr) {
    worker_->current->failed = cause_of(errc::cancelled);
    worker_->stopped_by = stop_reason::cancelled;
    attempt_report report = *report_on(*worker_);
    worker_->queue->update([&](queue_state& state) {
      state.end_attempt(*worker_, report);
      state.nested.identify(*worker_, {});
    });
  }
  if (serializer* serial = worker_->serial.serial) {
    serial->owner = nullptr;
    if (current_thread.active_runner == worker_) current_thread.active_runner = nullptr;
    worker_->queue->home().serializers.release(*serial);
  }
}

[[gnu::flatten]] task* worker_scope::next_task(asio::cancellation_slot slot) noexcept {
  optional_report report = report_on(*worker_);
  if (report || slot != worker_->own_slot || !try_next_input(*worker_)) advance(*worker_, report, slot);
  return worker_->current;
}

bool worker_scope::is_on_own_executor() const noexcept { return worker_->serial.is_running_here(); }

asio::awaitable<void> worker_scope::return_to_own_executor() const {
  return asio::post(worker_->serial.executor, asio::use_awaitable);
}

}  // namespace weir::detail::inline WEIR_ABI
