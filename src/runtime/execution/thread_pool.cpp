#include "runtime/execution/thread_pool.hpp"

#include <chrono>
#include <exception>
#include <utility>

namespace weir::detail::inline WEIR_ABI {

thread_pool::~thread_pool() {
  // Completions posted just before the stop must still run.
  io_.restart();
  io_.poll();
}

void thread_pool::stop() noexcept {
  const std::scoped_lock lock{mutex_};
  is_stopping_ = true;
  stop_if_due();
}

void thread_pool::stop_if_due() noexcept {
  if (!is_stopping_ || callbacks_ended_ != callbacks_expected_) return;
  is_stopped_ = true;
  io_.stop();
}

void thread_pool::join() noexcept {
  wait_for_callbacks();
  for (std::thread& each : threads_) each.join();  // No thread is added after the stop.
}

void thread_pool::detach() noexcept {
  const std::scoped_lock lock{mutex_};
  is_detached_ = true;
  for (std::thread& each : std::exchange(threads_, {})) each.detach();
}

std::shared_ptr<void> thread_pool::expect_callback() {
  {
    const std::scoped_lock lock{mutex_};
    if (is_stopping_) return nullptr;
    ++callbacks_expected_;
  }
  return {this, [this](void* /*same*/) {
            const std::scoped_lock lock{mutex_};
            if (++callbacks_ended_ == callbacks_expected_) all_callbacks_ended_.notify_all();
            stop_if_due();
          }};
}

std::uint64_t thread_pool::wait_for_callbacks() {
  std::unique_lock lock{mutex_};
  all_callbacks_ended_.wait(lock, [&] { return callbacks_ended_ == callbacks_expected_; });
  return callbacks_ended_;
}

void thread_pool::wait_while_busy(const std::function<bool()>& is_over) const {
  for (int quiet_ms = 0; quiet_ms < 1000 && !is_over(); quiet_ms = busy_ == 0 ? quiet_ms + 1 : 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

void thread_pool::mark_busy(user_code kind) noexcept {
  static const unsigned cores = std::thread::hardware_concurrency();
  current_thread.idle_in_pool = nullptr;
  for (int tries = 0; ++busy_ >= size_; ++tries) {
    if (kind == user_code::may_block || size_ <= cores || tries == 20) return grow_beyond(busy_);
    // Brief work needs no more threads than there are cores. So stay free for a moment, and add a thread
    // only if the others seem to have blocked.
    --busy_;
    std::this_thread::sleep_for(std::chrono::microseconds{100});
  }
}

void thread_pool::mark_free() noexcept {
  --busy_;
  current_thread.idle_in_pool = this;
}

void thread_pool::grow_beyond(std::size_t threads) {
  const std::scoped_lock lock{mutex_};
  while (!is_stopped_ && size_ <= threads) {
    try {
      threads_.emplace_back([self = shared_from_this()] {
        current_thread.idle_in_pool = self.get();
        self->io_.run();
        current_thread.idle_in_pool = nullptr;
      });
    } catch (const std::exception&) {
      if (size_ == 0) throw;
      return;  // The system has no more to give, and fewer will do the work.
    }
    ++size_;
    if (!is_detached_) continue;
    threads_.back().detach();
    threads_.pop_back();
  }
}

}  // namespace weir::detail::inline WEIR_ABI
