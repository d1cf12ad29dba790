// Calling tasks: pumps, workers, and the end of each attempt.

#include <chrono>
#include <exception>
#include <utility>

#include <weir/detail/typed_task.hpp>

#include "runtime/crew.hpp"
#include "runtime/engine.hpp"
#include "runtime/lane.hpp"
#include "runtime/section.hpp"

#include WEIR_ASIO_HEADER(bind_cancellation_slot.hpp)
#include WEIR_ASIO_HEADER(co_spawn.hpp)

namespace weir::detail::inline WEIR_ABI {
namespace {

// Waking one of a queue's own threads costs as much as dozens of short tasks. So a pump that runs dry there
// stays a moment, and adds meanwhile post no other.
void linger() noexcept {
  const instant until = real_now() + std::chrono::microseconds{20};
  while (real_now() < until) continue;  // Not a yield, which on a busy machine would last milliseconds.
}

}  // namespace

void engine::pump() noexcept {
  runner self{shared_from_this(), nullptr};
  this_threads_slice = {};
  context_->note_thread();

  attempt_report judged;
  for (bool is_the_posted_one = true;;) {
    const pump_step step = advance_pump(self, judged, std::exchange(is_the_posted_one, false));
    switch (step.next) {
      case pump_step::action::call: judged = call_plain(self); break;
      case pump_step::action::start_worker:
        if (!start_worker(step.kind)) return;  // The worker will see to the rest when it starts.
        break;
      case pump_step::action::linger:
        linger();
        is_the_posted_one = true;
        break;
      case pump_step::action::leave: return;
    }
  }
}

// Ends the pump's attempt, if it has one, and decides what it does next.
engine::pump_step engine::advance_pump(runner& self, const attempt_report& judged, bool is_the_posted_one) {
  section locked{*this};
  if (is_the_posted_one) is_pump_posted_ = false;
  const bool has_worked = self.current != nullptr;
  conclude(self, judged);
  if (take(self, locked) != nullptr) return {pump_step::action::call};
  if (this_threads_slice.is_spent()) return {pump_step::action::leave};
  if (const task* first = next_granted()) {
    if (woken_.empty()) locked.hold_back_pump();  // Resuming a wait can run user code.
    return {pump_step::action::start_worker, first->coroutine_driver()};
  }
  if (!has_worked || context_->own_threads == nullptr) return {pump_step::action::leave};
  for (; !woken_.empty(); locked.catch_up()) locked.wake_waiters();
  if (is_pump_posted_) return {pump_step::action::leave};
  is_pump_posted_ = true;  // While it lingers, it stands for a posted one.
  return {pump_step::action::linger};
}

attempt_report engine::call_plain(runner& self) noexcept {
  const crew::occupation occupied{crew::work::may_block};
  runner* const outer = std::exchange(running_here, &self);
  if (self.must_record_call) announce_call(self);
  try {
    self.current->call(self.stop_token);
  } catch (...) {
    self.current->failed = cause_of_current_exception();
  }
  const attempt_report judged = judge(self);
  running_here = outer;
  return judged;
}

// Returns whether the worker has already taken a task on this thread.
bool engine::start_worker(driver kind) {
  const auto started =
      std::make_shared<worker>(shared_from_this(), kind, make_serial(executor_, context_->lanes));
  this_threads_slice.note_fresh_turn();
  asio::co_spawn(
      started->serial.executor, kind(started),
      asio::bind_cancellation_slot(started->signal.slot(), [started](const std::exception_ptr& failed) {
        if (failed) std::rethrow_exception(failed);
      }));
  return this_threads_slice.is_continuing(static_cast<runner*>(started.get()));
}

task* engine::next_for(worker& self, asio::cancellation_slot slot) noexcept {
  const attempt_report judged = judge(self);
  {
    section locked{*this};
    conclude(self, judged);
    if (take(self, locked) == nullptr) slot = {};
    if (slot != self.own_slot) identify(self, slot);
  }
  if (self.must_record_call) announce_call(self);
  return self.current;
}

void engine::abandon_attempt(worker& self) noexcept {
  self.current->failed = cause_of(errc::cancelled);
  const attempt_report judged = judge(self);
  const section locked{*this};
  conclude(self, judged);
  retire(self);
  identify(self, {});
}

// Outside the lock, since it runs user code. The task holds its slot meanwhile.
attempt_report engine::judge(runner& self) noexcept {
  if (self.current == nullptr) return {};
  if (self.current->failed) return judge_failed(self);
  self.current->wrap_up();
  return {};
}

attempt_report engine::judge_failed(runner& self) noexcept {
  task& ended = *self.current;
  const stop_reason stopped = self.stopped_by.load(std::memory_order_acquire);
  attempt_report judged = report_failure(options_.retry, ended, ended.failed, stopped);
  if (judged.is_last) {
    ended.failed = judged.failure;
    ended.wrap_up();
  } else {
    ended.failed = nullptr;
  }
  return judged;
}

void engine::conclude(runner& self, const attempt_report& judged) {
  if (self.current == nullptr) return;
  if (self.nested_wait != nullptr) forget_nested_wait(self);
  task& ended = *std::exchange(self.current, nullptr);
  ended.run_by = nullptr;

  attempt_report report = judged;
  if (report.failure) read_clock();
  if (!report.is_last && (is_dead_ || self.stopped_by.load() == stop_reason::cancelled)) {
    report.stopped = stop_reason::cancelled;
  }
  attempt_end next = scheduler_.end_attempt(ended, report);
  if (!next.settles) return;
  if (!report.is_last) return end(ended, std::move(next.failure));
  ended.failed = std::move(next.failure);
  scheduler_.finish(ended);
  settle(ended);
}

task* engine::take(runner& self, section& locked) {
  time_slice& slice = this_threads_slice;
  for (;;) {
    locked.catch_up();

    instant now = never;  // Unless it is read.
    if (context_->clock.is_simulated()) {
      slice.count_step();
      now = context_->clock.now();
    } else if (slice.is_look_due()) {
      const instant real = real_now();
      slice.look(real);
      now = context_->clock.at(real);
    }
    if (slice.is_spent() && (self.kind == nullptr || slice.is_continuing(&self))) break;

    if (feed* hungry = chores_.pop_front()) {
      hungry->pull(locked);
      slice.note_taker(&self);
      continue;
    }
    task* granted = next_granted();
    if (granted == nullptr || granted->coroutine_driver() != self.kind) break;
    if (!woken_.empty() && would_resume_user_code()) {  // It may wait for the very slot that we would hold.
      locked.wake_waiters();
      continue;
    }
    slice.note_taker(&self);
    begin_attempt(self, *granted, now);
    return granted;
  }
  retire(self);
  return nullptr;
}

void engine::begin_attempt(runner& self, task& granted, instant now) {
  if (!list<runner>::is_linked(self)) runners_.push_back(self);
  self.current = &granted;
  ++self.attempts;
  self.stopped_by.store(stop_reason::none, std::memory_order_relaxed);
  if (granted.wants_stop_token || self.has_stop_state) renew_stop_state(self, granted.wants_stop_token);
  granted.run_by = &self;

  scheduler::begin(granted);
  self.must_record_call = scheduler_.needs_time_for(granted);
  if (!self.must_record_call) {
    scheduler_.count_call(granted);
    if (now != never) scheduler_.advance(now);
  }
  if (granted.watched_by != nullptr) granted.watched_by->on_begun(granted);
}

// Never reused: the last task may have kept its token.
void engine::renew_stop_state(runner& self, bool is_wanted) {
  self.has_stop_state = is_wanted;
  self.stop_source = is_wanted ? std::stop_source{} : std::stop_source{std::nostopstate};
  self.stop_token = self.stop_source.get_token();
}

// The last thing before the call, so that no posting or thread start comes between its time and the task's.
void engine::announce_call(runner& self) {
  self.must_record_call = false;
  const section locked{*this};
  record_call(*self.current);
}

void engine::retire(runner& self) noexcept {
  if (list<runner>::is_linked(self)) list<runner>::remove(self);
  if (scheduler_.has_unclocked_calls()) read_clock();
  this_threads_slice.expect_a_gap();
}

shift::shift(worker& on_duty) noexcept : worker_(&on_duty), stop_(&on_duty.stop_token) {
  if (lane* rented = worker_->serial.rented) running_here = rented->tenant = worker_;
}

shift::~shift() {
  if (worker_->current != nullptr) worker_->queue->abandon_attempt(*worker_);
  if (lane* rented = worker_->serial.rented) {
    rented->tenant = nullptr;
    if (running_here == worker_) running_here = nullptr;
    worker_->queue->home().lanes.give_back(*rented);
  }
}

bool shift::has_strayed() const noexcept {
  const serial_executor& own = worker_->serial;
  return own.rented != nullptr ? !own.rented->is_held_here() : !own.is_running_here(own.executor);
}

asio::awaitable<void> shift::come_back() const {
  return asio::post(worker_->serial.executor, asio::use_awaitable);
}

task* shift::next(asio::cancellation_slot slot) noexcept { return worker_->queue->next_for(*worker_, slot); }

}  // namespace weir::detail::inline WEIR_ABI
