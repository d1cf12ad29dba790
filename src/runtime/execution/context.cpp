#include "runtime/execution/context.hpp"

#include <ranges>
#include <thread>
#include <utility>
#include <vector>

namespace weir::detail::inline WEIR_ABI {
namespace {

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

context_pin::context_pin(context& pinned) noexcept
    : pinned_(&pinned), outer_(std::exchange(current_thread.innermost_pin, this)) {
  ++pinned_->pins_;
}

context_pin::~context_pin() {
  current_thread.innermost_pin = outer_;
  --pinned_->pins_;
}

int context::pins_of_this_thread() const noexcept {
  int pins = 0;
  for (const context_pin* held = current_thread.innermost_pin; held != nullptr; held = held->outer_) {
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

bool context::add_user(const std::shared_ptr<context_user>& queue) {
  const std::scoped_lock lock{mutex_};
  if (!is_shut_down_) users_.emplace(queue.get(), queue);
  return !is_shut_down_;
}

void context::remove_user(const context_user& queue) noexcept {
  const std::scoped_lock lock{mutex_};
  users_.erase(&queue);
}

bool context::add_wait(operation& wait) {
  const std::scoped_lock lock{mutex_};
  if (!is_shut_down_) waits_.push_back(wait);
  return !is_shut_down_;
}

bool context::remove_wait(operation& wait) noexcept {
  const std::scoped_lock lock{mutex_};
  if (!decltype(waits_)::is_linked(wait)) return false;
  decltype(waits_)::remove(wait);
  return true;
}

bool context::has_wait(const operation& wait) noexcept {
  const std::scoped_lock lock{mutex_};
  return decltype(waits_)::is_linked(wait);
}

void context::shut_down() {
  std::vector<std::shared_ptr<context_user>> queues;
  std::vector<std::shared_ptr<operation>> waits;
  {
    const std::scoped_lock lock{mutex_};
    is_shut_down_ = true;
    std::erase_if(users_, [&](const auto& listed) {
      std::shared_ptr<context_user> queue = listed.second.lock();
      if (queue == nullptr) return false;  // Another thread is destroying it, and will remove it.
      queues.push_back(std::move(queue));
      return true;
    });
    for (operation* wait = waits_.front(); wait != nullptr; wait = waits_.next(*wait)) {
      waits.push_back(wait->shared_from_this());
    }
  }
  for (const auto& queue : queues) queue->shut_down();
  for (const auto& wait : std::views::reverse(waits)) wait->cancel_borrowing_tasks();
  for (const auto& wait : waits) wait->abandon();

  const auto others_are_done = [&] {
    const std::scoped_lock lock{mutex_};
    return users_.empty() && pins_ == pins_of_this_thread();
  };
  while (!others_are_done()) std::this_thread::yield();

  for (const auto& queue : queues) queue->release_executor();
  clock.shut_down();
  owner_ = nullptr;
}

}  // namespace weir::detail::inline WEIR_ABI
