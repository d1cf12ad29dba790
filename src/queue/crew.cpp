#include "queue/crew.hpp"

#include <system_error>
#include <utility>

#include <weir/detail/launch.hpp>

#include "queue/context.hpp"
#include "queue/engine.hpp"
#include "queue/idle_wait.hpp"

namespace weir::detail::inline WEIR_ABI {

crew::crew() { context::of(executor())->own_threads = this; }

crew::~crew() {
  // Completions posted just before the stop are still owed.
  io_.restart();
  io_.poll();
}

void crew::stop() noexcept {
  const std::scoped_lock lock{mutex_};
  is_stopped_ = true;
  io_.stop();
}

void crew::join() noexcept {
  for (std::thread& member : threads_) member.join();  // Unchanging since the stop.
}

void crew::detach() noexcept {
  const std::scoped_lock lock{mutex_};
  is_detached_ = true;
  for (std::thread& member : std::exchange(threads_, {})) member.detach();
}

void crew::occupy() noexcept {
  unoccupied_ = nullptr;
  const std::size_t occupied = occupied_.fetch_add(1, std::memory_order_relaxed) + 1;
  if (size_.load(std::memory_order_relaxed) <= occupied) grow_beyond(occupied);
}

void crew::vacate() noexcept {
  occupied_.fetch_sub(1, std::memory_order_relaxed);
  unoccupied_ = this;
}

void crew::grow_beyond(std::size_t threads) noexcept {
  const std::scoped_lock lock{mutex_};
  while (!is_stopped_ && size_ <= threads) {
    try {
      threads_.emplace_back([self = shared_from_this()] {
        unoccupied_ = self.get();
        self->io_.run();
        unoccupied_ = nullptr;
      });
    } catch (const std::system_error&) {
      // The system has no more threads to give. Fewer will do the work, but none cannot.
      if (size_ == 0) std::terminate();
      return;
    }
    ++size_;
    if (!is_detached_) continue;
    threads_.back().detach();
    threads_.pop_back();
  }
}

crew_lease::crew_lease(queue_options options)
    : crew_(std::make_shared<crew>()), queue_(engine::make(crew_->executor(), std::move(options))) {}

bool crew_lease::wait_until_idle() noexcept {
  if (crew_->executor().running_in_this_thread() || queue_->home().pins_of_this_thread() != 0) return false;
  std::make_shared<idle_wait>(queue_)->block();
  return true;
}

crew_lease::~crew_lease() {
  if (wait_until_idle()) {
    crew_->stop();
    crew_->join();
    return;
  }
  crew_->detach();
  auto stop = [threads = crew_](const std::exception_ptr& /*never_set*/) { threads->stop(); };
  std::make_shared<idle_wait>(queue_)->start(
      std::make_unique<plain_receiver<idle_wait, decltype(stop)>>(stop), {}, {}, true);
}

}  // namespace weir::detail::inline WEIR_ABI
