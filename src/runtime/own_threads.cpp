#include "runtime/own_threads.hpp"

#include <utility>

#include <weir/detail/launch.hpp>

#include "runtime/make_engine.hpp"
#include "runtime/waits/idle_wait.hpp"

namespace weir::detail::inline WEIR_ABI {

own_threads::own_threads(queue_options options) : pool_(std::make_shared<thread_pool>()) {
  context::of(pool_->executor())->pool = pool_.get();
  queue_ = make_engine(pool_->executor(), std::move(options));
}

bool own_threads::wait_until_idle() noexcept {
  if (pool_->executor().running_in_this_thread() || queue_->home().pins_of_this_thread() != 0) return false;
  for (std::uint64_t callbacks = pool_->wait_for_callbacks();;) {
    std::make_shared<idle_wait>(queue_)->block();
    const std::uint64_t earlier = std::exchange(callbacks, pool_->wait_for_callbacks());
    if (earlier == callbacks) return true;
  }
}

own_threads::~own_threads() {
  if (wait_until_idle()) {
    pool_->stop();
    pool_->join();
    return;
  }
  pool_->detach();
  auto stop = [pool = pool_](const std::exception_ptr& /*never_set*/) { pool->stop(); };
  std::make_shared<idle_wait>(queue_)->start(
      std::make_unique<plain_receiver<idle_wait, decltype(stop)>>(stop), {}, {}, true);
}

}  // namespace weir::detail::inline WEIR_ABI
