#pragma once

// What weir keeps for one Asio execution context. It outlives that context for as long as a job or a queue
// does, and makes its destruction safe, in this order:
//
// 1. Each queue on it is shut down, which cancels its tasks.
// 2. The handlers of unfinished waits are destroyed uncalled, as Asio does with its own.
// 3. Threads that are in the middle of posting to it, and so hold a pin, are waited for.

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>

#include "runtime/execution/clock.hpp"
#include "runtime/execution/serializer.hpp"
#include "runtime/execution/thread_pool.hpp"

namespace weir::detail::inline WEIR_ABI {

/// A queue, as its context sees it.
class context_user {
 public:
  virtual void shut_down() = 0;
  /// Follows `shut_down`, once no other thread can be posting.
  virtual void release_executor() noexcept = 0;

 protected:
  ~context_user() = default;
};

class context {
 public:
  explicit context(const asio::execution_context& owner) noexcept : owner_(&owner) {}

  static std::shared_ptr<context> of(const asio::any_io_executor& executor);
  [[nodiscard]] bool serves(const asio::any_io_executor& executor) const;

  /// Returns false if the context has been shut down.
  bool add_user(const std::shared_ptr<context_user>& queue);
  void remove_user(const context_user& queue) noexcept;

  /// Lists a wait whose handler belongs to this context. Returns false if that has been shut down.
  bool add_wait(operation& wait);
  /// Returns false if it is not listed. Whoever gets true owns the handler.
  bool remove_wait(operation& wait) noexcept;
  [[nodiscard]] bool has_wait(const operation& wait) noexcept;

  void shut_down();

  [[nodiscard]] int pins_of_this_thread() const noexcept;

  /// Comes before posting work or setting a timer, since a queue's own threads are made on demand.
  void ensure_a_thread() const {
    if (pool != nullptr) pool->ensure_a_thread();
  }

  context_clock clock;
  thread_census threads;
  serializer_pool serializers{threads};
  /// The threads that run this context, if they are a queue's own. Set before it is shared.
  thread_pool* pool = nullptr;
  /// Threads of an Asio pool that sleep until it has done some work.
  std::atomic<std::size_t> blocked_threads{0};

 private:
  friend context_pin;

  std::atomic<const asio::execution_context*> owner_;  // Null once it is gone.
  std::atomic<int> pins_{0};

  std::mutex mutex_;  // Guards what follows.
  std::map<const context_user*, std::weak_ptr<context_user>> users_;
  list<operation, in_context> waits_;
  bool is_shut_down_ = false;
};

/// Keeps an execution context from finishing its shutdown while another thread posts to it. Take the pin
/// first, and check that the context is alive second.
class context_pin {
 public:
  explicit context_pin(context& pinned) noexcept;
  context_pin(const context_pin&) = delete;
  context_pin& operator=(const context_pin&) = delete;
  ~context_pin();

 private:
  friend context;

  context* pinned_;
  const context_pin* outer_;
};

}  // namespace weir::detail::inline WEIR_ABI
