// weir::blocking: putting a thread to sleep, unless that would stop the very work that it waits for.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

#include <weir/detail/operation.hpp>

#include "runtime/engine.hpp"
#include "runtime/execution/context.hpp"

namespace weir::detail::inline WEIR_ABI {

class operation::sleeper {
 public:
  void wake() {
    const std::scoped_lock lock{mutex_};
    is_done_ = true;
    if (blocked_pool_ != nullptr) --blocked_pool_->blocked_threads;
    woken_.notify_one();  // Under the lock, since the sleeper destroys this as soon as it knows.
  }

  bool has_woken() {
    const std::scoped_lock lock{mutex_};
    return is_done_;
  }

  void sleep() {
    std::unique_lock lock{mutex_};
    woken_.wait(lock, [&] { return is_done_; });
  }

  /// Whether this is the only thread left that could do the queue's work. One that also waits for other
  /// queues is not counted as lost to a pool, since their work may be all that it still waits for.
  bool would_starve(engine& queue, bool is_only_queue) {
    context& home = queue.home();
    if (home.pool != nullptr) return false;
    if (is_only_thread_of_process()) return true;
    {
      const context_pin pinned{home};
      const asio::any_io_executor executor = queue.executor();
      if (!executor) return false;
      const thread_role role = role_of_this_thread(executor);
      if (role.threads != thread_role::unknown) {
        return role.threads == 1 || (is_only_queue && is_last_of(role.threads, home));
      }
      if (home.clock.is_simulated() && role.runs_it) return true;
      if (!home.clock.is_simulated() && !role.runs_it) return false;

      home.threads.count_this_thread();
      if (home.threads.has_several()) return false;
      asio::post(executor, [probed = queue.shared_home()] { probed->threads.count_this_thread(); });
    }
    std::unique_lock lock{mutex_};
    return !woken_.wait_for(lock, probe_timeout, [&] { return is_done_; }) && !home.threads.has_several();
  }

 private:
  bool is_last_of(std::size_t threads, context& pool) {
    const std::scoped_lock lock{mutex_};
    if (is_done_) return false;
    blocked_pool_ = &pool;
    return ++pool.blocked_threads >= threads;
  }

  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_done_ = false;
  context* blocked_pool_ = nullptr;
};

void operation::block() {
  sleeper blocked;
  sleeper_ = &blocked;
  caller_.blocked_runner = current_thread.active_runner;
  prepare(nullptr);
  const std::vector<engine*> others = other_queues();
  begin();
  if (blocked.has_woken()) return;

  const auto needs_this_thread = [&](engine* queue) {
    return queue != nullptr && blocked.would_starve(*queue, others.empty());
  };
  const bool starves = needs_this_thread(engine_.get()) || std::ranges::any_of(others, needs_this_thread);
  if (starves) give_up();
  {
    const busy_scope busy{user_code::may_block};
    blocked.sleep();
  }
  if (starves) {
    throw error(errc::would_deadlock, "weir::blocking was used on the only thread that could do the work");
  }
}

void operation::wake_sleeper() noexcept { sleeper_->wake(); }

}  // namespace weir::detail::inline WEIR_ABI
