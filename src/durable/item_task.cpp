#include "durable/item_task.hpp"

#include <atomic>
#include <functional>
#include <optional>
#include <stop_token>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/typed_task.hpp>

#include "durable/dispatcher.hpp"
#include "durable/request_wait.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

/// Gives true once the store has marked an item as running. Gives false if the store refuses, or the task is
/// asked to stop first.
class mark_wait final : public operation {
 public:
  mark_wait(std::shared_ptr<dispatcher> driver, item_ptr item, std::stop_token stop)
      : operation(nullptr, on_cancel::gives_up),
        driver_(std::move(driver)),
        item_(std::move(item)),
        stop_(std::move(stop)) {}

  [[nodiscard]] bool take() const noexcept { return is_marked_; }

 private:
  void begin() noexcept override {
    const auto self = std::static_pointer_cast<mark_wait>(shared_from_this());
    on_stop_.emplace(stop_, [this] { cancel(); });
    if (!has_ended_) driver_->mark_running(item_, [self](bool is_marked) { self->end(is_marked); });
  }

  void cancel() noexcept override { end(false); }

  void end(bool is_marked) noexcept {
    if (has_ended_.exchange(true)) return;
    is_marked_ = is_marked;
    complete();
  }

  const std::shared_ptr<dispatcher> driver_;
  const item_ptr item_;
  const std::stop_token stop_;
  std::atomic<bool> has_ended_{false};
  bool is_marked_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;  // Last, so that it ends first.
};

template <class Base>
class item_task : public Base {
 public:
  item_task(std::shared_ptr<dispatcher> driver, item_ptr item)
      : item_(std::move(item)), driver_(std::move(driver)) {
    this->wants_stop_token = true;
  }
  item_task(const item_task&) = delete;
  item_task& operator=(const item_task&) = delete;
  ~item_task() override { driver_->on_task_destroyed(*item_); }

 protected:
  /// Null if the work is not to be called.
  [[nodiscard]] std::shared_ptr<mark_wait> on_granted(const std::stop_token& stop) {
    was_called_ = false;
    if (!driver_->on_granted(*item_, held_)) return nullptr;
    return std::make_shared<mark_wait>(driver_, item_, stop);
  }

  /// If not, the attempt must return at once.
  [[nodiscard]] bool may_call(bool is_marked, const std::stop_token& stop) {
    if (!is_marked && !stop.stop_requested()) driver_->port().cancel(*this);
    was_called_ = driver_->port().begin_call(*this);
    return was_called_;
  }

  const item_ptr item_;
  dispatcher::call_context held_;

 private:
  void finalize() noexcept override {
    held_.work.reset();
    driver_->on_task_ended(*item_, this->read(), was_called_);
    held_.parts.reset();  // Only now, since it may close the store.
  }

  const std::shared_ptr<dispatcher> driver_;
  bool was_called_ = false;
};

class plain_item_task final : public item_task<valued<item_value>> {
 public:
  using item_task::item_task;

 private:
  void call(attempt& now) override {
    const std::stop_token& stop = now.stop_token();
    std::shared_ptr<mark_wait> marking = on_granted(stop);
    const bool is_marked = marking && launch(std::move(marking), blocking);
    if (may_call(is_marked, stop)) store(held_.work->call(item_->payload, now));
  }
};

class coroutine_item_task final : public item_task<coroutine_task<result<item_value>, task>> {
 public:
  using item_task::item_task;

 private:
  asio::awaitable<result<item_value>> start(attempt& now) override { return perform(&now); }

  asio::awaitable<result<item_value>> perform(attempt* now) {
    const std::stop_token& stop = now->stop_token();
    bool is_marked = false;
    if (std::shared_ptr<mark_wait> marking = on_granted(stop)) {
      auto marked = launch(std::move(marking), asio::use_awaitable);
      is_marked = co_await std::move(marked);
    }
    if (!may_call(is_marked, stop)) co_return result<item_value>{};
    co_return co_await held_.work->start(item_->payload, *now);
  }
};

}  // namespace

std::shared_ptr<task> make_item_task(std::shared_ptr<dispatcher> driver, item_ptr item, bool is_coroutine) {
  if (is_coroutine) return task_ref{new coroutine_item_task(std::move(driver), std::move(item))};
  return task_ref{new plain_item_task(std::move(driver), std::move(item))};
}

}  // namespace weir::detail::inline WEIR_ABI
