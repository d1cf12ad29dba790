#include "runtime/crew.hpp"

#include <chrono>
#include <system_error>
#include <utility>

#include <weir/detail/launch.hpp>

#include "runtime/context.hpp"
#include "runtime/engine.hpp"
#include "runtime/idle_wait.hpp"

namespace weir::detail::inline WEIR_ABI {

crew::crew() { context::of(executor())->own_threads = this; }

crew::~crew() {
  // Completions posted just before the stop are still owed.
  io_.restart();
  io_.poll();
}

void crew::stop() noexcept {
  const std::scoped_lock lock{mutex_};
  is_stopping_ = true;
  stop_if_due();
}

void crew::stop_if_due() noexcept {
  if (!is_stopping_ || callbacks_paid_ != callbacks_owed_) return;
  is_stopped_ = true;
  io_.stop();
}

void crew::join() noexcept {
  wait_for_callbacks();
  for (std::thread& member : threads_) member.join();  // Unchanging since the stop.
}

void crew::detach() noexcept {
  const std::scoped_lock lock{mutex_};
  is_detached_ = true;
  for (std::thread& member : std::exchange(threads_, {})) member.detach();
}

std::shared_ptr<void> crew::owe_callback() {
  const std::scoped_lock lock{mutex_};
  if (is_stopping_) return nullptr;
  ++callbacks_owed_;
  return {this, [this](void* /*same*/) {
            const std::scoped_lock again{mutex_};
            if (++callbacks_paid_ == callbacks_owed_) all_paid_.notify_all();
            stop_if_due();
          }};
}

std::uint64_t crew::wait_for_callbacks() {
  std::unique_lock lock{mutex_};
  all_paid_.wait(lock, [&] { return callbacks_paid_ == callbacks_owed_; });
  return callbacks_paid_;
}

void crew::wait_while_busy(const std::function<bool()>& is_over) const {
  for (int quiet_ms = 0; quiet_ms < 1000 && !is_over(); quiet_ms = occupied_ == 0 ? quiet_ms + 1 : 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

void crew::occupy(work kind) noexcept {
  static const unsigned cores = std::thread::hardware_concurrency();
  unoccupied_ = nullptr;
  for (int looks = 0; ++occupied_ >= size_; ++looks) {
    if (kind == work::may_block || size_ <= cores || looks == 20) return grow_beyond(occupied_);
    // Brief work needs no more threads than there are cores. So we stay the free one for a moment, and add
    // one only if the others seem to have blocked.
    --occupied_;
    std::this_thread::sleep_for(std::chrono::microseconds{100});
  }
}

void crew::vacate() noexcept {
  --occupied_;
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
  for (std::uint64_t callbacks = crew_->wait_for_callbacks();;) {
    std::make_shared<idle_wait>(queue_)->block();
    const std::uint64_t earlier = std::exchange(callbacks, crew_->wait_for_callbacks());
    if (earlier == callbacks) return true;
  }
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
