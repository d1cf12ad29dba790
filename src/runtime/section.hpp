#pragma once

#include <memory>

#include "runtime/crew.hpp"
#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

/// Holds an engine's lock. When it ends, it grants what can be granted and does all that follows from the
/// changes made under it.
class section {
 public:
  explicit section(engine& queue) noexcept : queue_(&queue) { lock(); }
  section(const section&) = delete;
  section& operator=(const section&) = delete;
  ~section() {
    catch_up();
    unlock();
  }

  /// Does now what the end would do, short of unlocking for good. May let go of the lock meanwhile.
  void catch_up() noexcept {
    queue_->reconcile();
    while (queue_->has_user_work_) do_user_work();
  }

  /// Calls `user_code` without the lock. Must follow `catch_up`.
  template <class UserCode>
  void unlocked(crew::work kind, UserCode user_code) noexcept {
    if (!keep_alive_) keep_alive_ = queue_->shared_from_this();
    const context::pin pinned{queue_->home()};
    unlock();
    {
      const crew::occupation occupied{kind};
      user_code();
    }
    lock();
  }

  /// Lets go of the lock for as long as it takes to resume the waits that have been woken. The holder
  /// must own the engine.
  void wake_waiters() noexcept {
    unlock();
    lock();
  }

  /// The holder will see to the granted tasks itself, so none of this section's unlocking posts a pump.
  void hold_back_pump() noexcept { may_post_pump_ = false; }

 private:
  void lock() noexcept {
    queue_->mutex_.lock();
    if (queue_->scheduler_.needs_time()) queue_->read_clock();
  }

  void unlock() noexcept {
    if (queue_->scheduler_.needs_time() || queue_->alarm_due_ != never) queue_->update_alarm();
    const bool posts_pump = may_post_pump_ && queue_->needs_pump();
    if (posts_pump || !queue_->woken_.empty()) return unlock_and_wake(posts_pump);
    queue_->mutex_.unlock();
  }

  [[gnu::noinline]] void unlock_and_wake(bool posts_pump) noexcept;
  [[gnu::noinline]] void do_user_work() noexcept;

  engine* queue_;
  std::shared_ptr<engine> keep_alive_;  // User code may destroy whatever our caller knows the engine by.
  bool may_post_pump_ = true;
};

}  // namespace weir::detail::inline WEIR_ABI
