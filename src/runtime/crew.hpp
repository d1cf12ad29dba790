#pragma once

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
#include <weir/options.hpp>

#include WEIR_ASIO_HEADER(io_context.hpp)

namespace weir::detail::inline WEIR_ABI {

class context;
class engine;

/// A queue's own threads. One is always kept free of user code, for timers and for the next task.
class crew : public std::enable_shared_from_this<crew> {
 public:
  enum class work : std::uint8_t { may_block, is_usually_brief };

  /// Marks the calling thread, if it is of a crew, as busy with user code. May be nested.
  class occupation {
   public:
    explicit occupation(work kind) noexcept {
      if (crew_ != nullptr) crew_->occupy(kind);
    }
    occupation(const occupation&) = delete;
    occupation& operator=(const occupation&) = delete;
    ~occupation() {
      if (crew_ != nullptr) crew_->vacate();
    }

   private:
    crew* crew_ = unoccupied_;
  };

  crew();
  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;
  ~crew();

  [[nodiscard]] asio::io_context::executor_type executor() noexcept { return io_.get_executor(); }

  void ensure_a_thread() noexcept {
    if (size_.load(std::memory_order_relaxed) == 0) grow_beyond(0);
  }

  /// Counts a callback as owed until the result is destroyed. Null once the threads are to end.
  [[nodiscard]] std::shared_ptr<void> owe_callback();

  /// Waits until none is owed, and returns how many ever were.
  std::uint64_t wait_for_callbacks();

  /// Waits for `is_over`, unless the threads have run no user code for a second.
  void wait_while_busy(const std::function<bool()>& is_over) const;

  /// Lets the threads end once their current handlers have, and no callback is owed.
  void stop() noexcept;
  void join() noexcept;

  /// From now on nobody will join the threads, and the last to end destroys the crew.
  void detach() noexcept;

 private:
  void occupy(work kind) noexcept;
  void vacate() noexcept;
  void stop_if_due() noexcept;
  void grow_beyond(std::size_t threads) noexcept;

  /// This thread's crew, unless the thread is occupied.
  static inline thread_local crew* unoccupied_ = nullptr;

  std::atomic<std::size_t> size_{0};
  std::atomic<std::size_t> occupied_{0};

  std::mutex mutex_;  // Guards the next six.
  std::vector<std::thread> threads_;
  bool is_stopping_ = false;
  bool is_stopped_ = false;
  bool is_detached_ = false;
  std::uint64_t callbacks_owed_ = 0;
  std::uint64_t callbacks_paid_ = 0;
  std::condition_variable all_paid_;

  asio::io_context io_;
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
};

/// A queue on threads of its own, which end after the lease does, once the queue is idle.
class crew_lease {
 public:
  explicit crew_lease(queue_options options);
  crew_lease(const crew_lease&) = delete;
  crew_lease& operator=(const crew_lease&) = delete;
  ~crew_lease();

  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return queue_; }

  /// Also for callbacks, which may add more. Returns false at once on a thread that the queue may be waiting
  /// for.
  bool wait_until_idle() noexcept;

 private:
  std::shared_ptr<crew> crew_;
  std::shared_ptr<engine> queue_;
};

}  // namespace weir::detail::inline WEIR_ABI
