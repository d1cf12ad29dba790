#pragma once

#include <memory>

#include <weir/options.hpp>

#include "runtime/engine.hpp"
#include "runtime/execution/thread_pool.hpp"

namespace weir::detail::inline WEIR_ABI {

/// An engine on threads of its own. They end once this has been destroyed and the queue is idle.
class own_threads {
 public:
  explicit own_threads(queue_options options);
  own_threads(const own_threads&) = delete;
  own_threads& operator=(const own_threads&) = delete;
  ~own_threads();

  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return queue_; }

  /// Also waits for callbacks, which may add more tasks. Returns false at once on a thread that the queue may
  /// itself be waiting for.
  bool wait_until_idle() noexcept;

 private:
  std::shared_ptr<thread_pool> pool_;
  std::shared_ptr<engine> queue_;
};

}  // namespace weir::detail::inline WEIR_ABI
