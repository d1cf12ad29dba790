#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>

#include "runtime/crew.hpp"
#include "runtime/lane.hpp"
#include "runtime/timeline.hpp"

namespace weir::detail::inline WEIR_ABI {

/// What weir keeps for one Asio execution context. It outlives that context for as long as a job or a queue
/// does, and makes its destruction safe: queues on it are shut down, and handlers parked in weir's lists
/// are destroyed, as Asio does with its own.
class context {
 public:
  /// Keeps the execution context from finishing its shutdown, while a thread that it knows nothing of
  /// posts to it. Take it first, and check that the context is alive second.
  class pin {
   public:
    explicit pin(context& pinned) noexcept;
    pin(const pin&) = delete;
    pin& operator=(const pin&) = delete;
    ~pin();

   private:
    friend context;

    context* pinned_;
    const pin* outer_;
  };

  explicit context(const asio::execution_context& owner) noexcept : owner_(&owner) {}

  static std::shared_ptr<context> of(const asio::any_io_executor& executor);
  [[nodiscard]] bool serves(const asio::any_io_executor& executor) const;

  /// Returns false if the context has been shut down.
  bool enrol(const std::shared_ptr<engine>& queue);
  void strike(const engine& queue) noexcept;

  /// Returns false if the context has been shut down.
  bool park(operation& wait);
  /// Returns false if it is not parked. Whoever gets true has the handler.
  bool unpark(operation& wait) noexcept;
  [[nodiscard]] bool is_parked(const operation& wait) noexcept;

  void shut_down();

  [[nodiscard]] int pins_of_this_thread() const noexcept;

  /// Comes before posting work or setting a timer, since a queue's own threads are made on demand.
  void ensure_a_thread() const noexcept {
    if (own_threads != nullptr) own_threads->ensure_a_thread();
  }

  /// Called by each thread that runs our work, so that we learn whether there are several.
  void note_thread() noexcept;
  [[nodiscard]] bool has_several_threads() const noexcept { return has_several_threads_.load(); }

  timeline clock;
  lane_pool lanes{*this};
  /// The threads that run this context, if they are a queue's own. Set before it is shared.
  crew* own_threads = nullptr;
  /// Threads of a pool that sleep until it has done some work.
  std::atomic<std::size_t> blocked_threads{0};

 private:
  std::atomic<const asio::execution_context*> owner_;  // Null once it is gone.
  std::atomic<int> pins_{0};
  std::atomic<const void*> first_thread_{nullptr};
  std::atomic<bool> has_several_threads_{false};

  std::mutex mutex_;  // Guards what follows.
  std::map<const engine*, std::weak_ptr<engine>> engines_;
  list<operation, in_context> parked_;
  bool is_shut_down_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
