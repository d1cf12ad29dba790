#include "runtime/context.hpp"

#include <ranges>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

thread_local const context::pin* innermost_pin = nullptr;

class context_service final : public asio::execution_context::service {
 public:
  static inline asio::execution_context::id id;  // NOLINT(cert-err58-cpp): it is empty.

  explicit context_service(asio::execution_context& owner)
      : service(owner), state(std::make_shared<detail::context>(owner)) {}

  const std::shared_ptr<detail::context> state;

 private:
  void shutdown() override { state->shut_down(); }
};

}  // namespace

context::pin::pin(context& pinned) noexcept : pinned_(&pinned), outer_(std::exchange(innermost_pin, this)) {
  ++pinned_->pins_;
}

context::pin::~pin() {
  innermost_pin = outer_;
  --pinned_->pins_;
}

int context::pins_of_this_thread() const noexcept {
  int pins = 0;
  for (const pin* held = innermost_pin; held != nullptr; held = held->outer_) {
    pins += held->pinned_ == this ? 1 : 0;
  }
  return pins;
}

std::shared_ptr<context> context::of(const asio::any_io_executor& executor) {
  return asio::use_service<context_service>(asio::query(executor, asio::execution::context)).state;
}

bool context::serves(const asio::any_io_executor& executor) const {
  return owner_.load() == &asio::query(executor, asio::execution::context);
}

bool context::enrol(const std::shared_ptr<engine>& queue) {
  const std::scoped_lock lock{mutex_};
  if (!is_shut_down_) engines_.emplace(queue.get(), queue);
  return !is_shut_down_;
}

void context::strike(const engine& queue) noexcept {
  const std::scoped_lock lock{mutex_};
  engines_.erase(&queue);
}

bool context::park(operation& wait) {
  const std::scoped_lock lock{mutex_};
  if (!is_shut_down_) parked_.push_back(wait);
  return !is_shut_down_;
}

bool context::unpark(operation& wait) noexcept {
  const std::scoped_lock lock{mutex_};
  if (!decltype(parked_)::is_linked(wait)) return false;
  decltype(parked_)::remove(wait);
  return true;
}

bool context::is_parked(const operation& wait) noexcept {
  const std::scoped_lock lock{mutex_};
  return decltype(parked_)::is_linked(wait);
}

void context::shut_down() {
  std::vector<std::shared_ptr<engine>> queues;
  std::vector<std::shared_ptr<operation>> waits;
  {
    const std::scoped_lock lock{mutex_};
    is_shut_down_ = true;
    std::erase_if(engines_, [&](const auto& enrolled) {
      std::shared_ptr<engine> queue = enrolled.second.lock();
      if (queue == nullptr) return false;  // Another thread is destroying it, and will strike it.
      queues.push_back(std::move(queue));
      return true;
    });
    for (operation* wait = parked_.front(); wait != nullptr; wait = parked_.next(*wait)) {
      waits.push_back(wait->shared_from_this());
    }
  }
  for (const auto& queue : queues) queue->shut_down();
  for (const auto& wait : std::views::reverse(waits)) wait->cancel_borrowing_tasks();
  for (const auto& wait : waits) wait->abandon();

  const auto others_are_done = [&] {
    const std::scoped_lock lock{mutex_};
    return engines_.empty() && pins_ == pins_of_this_thread();
  };
  while (!others_are_done()) std::this_thread::yield();

  for (const auto& queue : queues) queue->release_executor();
  clock.shut_down();
  owner_ = nullptr;
}

void context::note_thread() noexcept {
  if (has_several_threads_.load(std::memory_order_relaxed)) return;
  const void* const this_thread = static_cast<const void*>(&innermost_pin);
  const void* first = first_thread_.load(std::memory_order_relaxed);
  if (first == nullptr && first_thread_.compare_exchange_strong(first, this_thread)) return;
  if (first != this_thread) has_several_threads_ = true;
}

}  // namespace weir::detail::inline WEIR_ABI
