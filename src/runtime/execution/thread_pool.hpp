#pragma once

// The threads of a queue that is given no executor. They are made on demand: before a thread runs user code
// it marks itself busy, and if it was the last free one it starts another. So timers fire, and the next task
// starts, however long tasks block.

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <weir/detail/asio.hpp>

#include "runtime/execution/thread_state.hpp"

#include WEIR_ASIO_HEADER(io_context.hpp)

namespace weir::detail::inline WEIR_ABI {

enum class user_code : std::uint8_t { may_block, is_usually_brief };

class thread_pool : public std::enable_shared_from_this<thread_pool> {
 public:
  thread_pool() = default;
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;
  ~thread_pool();

  [[nodiscard]] asio::io_context::executor_type executor() noexcept { return io_.get_executor(); }

  /// Throws if there is none, and none can be made.
  void ensure_a_thread() {
    if (size_.load(std::memory_order_relaxed) == 0) grow_beyond(0);
  }

  /// Keeps the threads going for a callback until the result is destroyed. Null after `stop`.
  [[nodiscard]] std::shared_ptr<void> expect_callback();

  /// Waits until no callback is expected, and returns how many there have been.
  std::uint64_t wait_for_callbacks();

  /// Waits for `is_over`, unless the threads have run no user code for a second.
  void wait_while_busy(const std::function<bool()>& is_over) const;

  /// Lets the threads end once their current handlers have, and no callback is expected.
  void stop() noexcept;
  void join() noexcept;

  /// From now on nobody will join the threads, and the last to end destroys the pool.
  void detach() noexcept;

 private:
  friend class busy_scope;

  void mark_busy(user_code kind) noexcept;
  void mark_free() noexcept;
  void stop_if_due() noexcept;
  void grow_beyond(std::size_t threads);

  std::atomic<std::size_t> size_{0};
  std::atomic<std::size_t> busy_{0};

  std::mutex mutex_;  // Guards this group.
  std::vector<std::thread> threads_;
  bool is_stopping_ = false;
  bool is_stopped_ = false;
  bool is_detached_ = false;
  std::uint64_t callbacks_expected_ = 0;
  std::uint64_t callbacks_ended_ = 0;
  std::condition_variable all_callbacks_ended_;

  asio::io_context io_;
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
};

/// Marks the calling thread, if it is a pool's, as busy with user code. May be nested.
class busy_scope {
 public:
  explicit busy_scope(user_code kind) noexcept {
    if (pool_ != nullptr) pool_->mark_busy(kind);
  }
  busy_scope(const busy_scope&) = delete;
  busy_scope& operator=(const busy_scope&) = delete;
  ~busy_scope() {
    if (pool_ != nullptr) pool_->mark_free();
  }

 private:
  thread_pool* pool_ = current_thread.idle_in_pool;
};

}  // namespace weir::detail::inline WEIR_ABI
