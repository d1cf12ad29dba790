#include "runtime/engine.hpp"

#include <memory>
#include <utility>

#include "runtime/unobserved.hpp"

namespace weir::detail::inline WEIR_ABI {

engine::engine(asio::any_io_executor executor, queue_options options, run_loop runs)
    : options_(std::move(options)),
      run_loop_(runs),
      context_(context::of(executor)),
      state_(*this, options_, context_->clock),
      executor_(std::move(executor)),
      timer_(std::in_place, context_->clock, executor_) {}

engine::~engine() {
  release_executor();
  context_->remove_user(*this);
}

void engine::add(task& added, const task_options& options) {
  adopt(added);
  bool was_added = false;
  try {
    update([&](queue_state& state) {
      state.add(added, options, arrival::if_there_is_room);
      was_added = true;
    });
  } catch (...) {
    // Once it was added, what failed is the runner or the timer that it needs.
    if (!was_added || withdraw(added)) throw;
  }
}

bool engine::withdraw(task& added) noexcept {
  bool is_withdrawn = false;
  update([&](queue_state& state) { is_withdrawn = state.withdraw(added); });
  return is_withdrawn;
}

// --- The loop

void engine::run_all_effects(lock_type& lock) {
  const std::shared_ptr<engine> kept = shared_from_this();  // User code may destroy the queue.
  std::exception_ptr unposted;
  try {
    while (state_.pending.has_work()) run_effects_and_relock(lock);
    std::optional<effects> due;
    unposted = unlock_and_run(lock, due);
  } catch (...) {
    if (lock) lock.unlock();  // Before `kept` goes.
    throw;
  }
  if (unposted) std::rethrow_exception(unposted);
}

void engine::run_effects_and_relock(lock_type& lock) {
  std::optional<effects> due;
  unlock_and_run(lock, due);  // If no runner could be posted, the next round tries again.
  lock.lock();
  state_.begin_update();
  if (due->has_work()) state_.on_effects_done(*due);
  state_.end_update();
}

std::exception_ptr engine::unlock_and_run(lock_type& lock, std::optional<effects>& due) {
  update_timer();
  const bool posts_runner = state_.needs_runner();
  if (posts_runner) ++state_.expected_runners;
  due.emplace(state_.take_effects());
  const context_pin pinned{*context_};
  lock.unlock();

  std::exception_ptr unposted = posts_runner ? post_runner() : nullptr;  // First, since user code may block.
  due->run();
  return unposted;
}

std::exception_ptr engine::post_runner() noexcept {
  try {
    context_->ensure_a_thread();
    asio::post(executor_, [self = shared_from_this()] { self->run_loop_(self); });
    return nullptr;
  } catch (...) {
    const std::scoped_lock lock{mutex_};
    --state_.expected_runners;
    return std::current_exception();
  }
}

// An Asio timer is not thread-safe, so this one effect is carried out under the lock.
void engine::reset_timer() {
  const bool is_over = state_.is_shut_down();
  const instant due = is_over ? never : state_.core().next_wake();
  if (due < timer_due_) {
    context_->ensure_a_thread();
    timer_due_ = never;  // In case setting it throws.
    timer_->set(due, [weak = weak_from_this()] {
      const std::shared_ptr<engine> self = weak.lock();
      if (!self) return;
      self->update([&](queue_state& /*has_read_the_clock*/) {
        self->timer_->cancel();
        self->timer_due_ = never;
      });
    });
    timer_due_ = due;
  } else if (due == never && timer_due_ != never && (is_over || !state_.core().has_calls_to_come())) {
    // A timer keeps its context running. It stays only if a call that is about to be made may need it again.
    timer_->cancel();
    timer_due_ = never;
  }
}

// --- Lifetime

void* engine::allocate_in_slab(std::size_t size) {
  constexpr std::int64_t deep_backlog = 4096;
  const bool is_deep = adopted_.load(std::memory_order_relaxed) >= deep_backlog;
  return is_deep && size <= task_slabs::largest_object ? slabs_.allocate(size) : nullptr;
}

void engine::adopt(task& added) noexcept {
  added.owner = this;
  if (adopted_.fetch_add(1, std::memory_order_relaxed) != 0) return;
  const std::scoped_lock lock{mutex_};
  kept_for_tasks_ = shared_from_this();
}

void engine::disown() noexcept {
  for (std::int64_t seen = adopted_.load(std::memory_order_relaxed); seen > 1;) {
    if (adopted_.compare_exchange_weak(seen, seen - 1, std::memory_order_release)) return;
  }
  std::shared_ptr<engine> destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  if (--adopted_ == 0) destroyed_after_unlocking = std::move(kept_for_tasks_);
}

void engine::set_listener(std::unique_ptr<update_listener> listener) {
  update([&](queue_state& state) {
    listener_ = std::move(listener);
    state.set_listener(*listener_);
  });
}

asio::any_io_executor engine::executor() {
  const std::scoped_lock lock{mutex_};
  if (state_.is_shut_down()) return nullptr;
  context_->ensure_a_thread();
  return executor_;
}

void engine::shut_down() {
  update([](queue_state& state) { state.shut_down(); });
}

void engine::release_executor() noexcept {
  const std::scoped_lock lock{mutex_};
  timer_.reset();
  executor_ = nullptr;
}

// --- What task.hpp declares

void* allocate_in_slab(engine& owner, std::size_t size) { return owner.allocate_in_slab(size); }

void deallocate_in_slab(void* memory) noexcept { task_slabs::deallocate(memory); }

void dispose(task* unreferenced) noexcept {
  engine* owner = unreferenced->owner;
  if (owner != nullptr && unreferenced->failed && !unreferenced->was_read && !unreferenced->is_permit) {
    if (unreferenced->failed->code != errc::cancelled) {
      report_unobserved(owner->options(), unreferenced->failed);
    } else if (unreferenced->was_refused) {
      report_unobserved(
          owner->options(),
          cause_of(errc::cancelled, "cancelled before the queue had accepted it, so it never ran"));
    }
  }
  if (unreferenced->is_in_slab) {
    std::destroy_at(unreferenced);
    task_slabs::deallocate(unreferenced);
  } else {
    delete unreferenced;
  }
  if (owner != nullptr) owner->disown();
}

void cancel(task& unwanted) noexcept {
  if (unwanted.settled.load(std::memory_order_acquire)) return;
  unwanted.owner->update([&](queue_state& state) { state.cancel(unwanted); });
}

}  // namespace weir::detail::inline WEIR_ABI
