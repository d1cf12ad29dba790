#include "durable/attempt.hpp"

#include <atomic>
#include <functional>
#include <optional>
#include <stop_token>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/typed_task.hpp>

#include "durable/dispatcher.hpp"
#include "durable/request_wait.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

enum class mark : std::uint8_t { made, refused, abandoned };

/// Waits until the store has marked an item as running, or the task is asked to stop.
class mark_wait final : public operation {
 public:
  mark_wait(store_thread& store, std::shared_ptr<const tracked_item> item, std::stop_token stop)
      : operation(nullptr, on_cancel::gives_up),
        store_(&store),
        item_(std::move(item)),
        stop_(std::move(stop)) {}

  [[nodiscard]] mark take() const noexcept { return ending_; }

 private:
  void begin() noexcept override {
    const auto self = std::static_pointer_cast<mark_wait>(shared_from_this());
    on_stop_.emplace(stop_, [this] { cancel(); });
    if (has_ended_) return;
    stored::start request{.id = item_->id, .item = item_->ticket, .term = item_->term};
    store_->post(std::move(request), [self](const stored::start& answered, const result<void>& status) {
      self->end(status && answered.is_accepted ? mark::made : mark::refused);
    });
  }

  void cancel() noexcept override { end(mark::abandoned); }

  void end(mark ending) noexcept {
    if (has_ended_.exchange(true)) return;
    ending_ = ending;
    complete();
  }

  store_thread* store_;
  std::shared_ptr<const tracked_item> item_;  // Its claim does not change while it has a task.
  std::stop_token stop_;
  std::atomic<bool> has_ended_{false};
  mark ending_ = mark::abandoned;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;  // Last, so that it ends first.
};

template <class Base>
class basic_attempt : public Base, private watcher {  // NOLINT(*-virtual-class-destructor): `task` has one.
 public:
  basic_attempt(std::shared_ptr<dispatcher> reports_to, std::shared_ptr<durable_parts> parts,
                tracked_item& item, std::shared_ptr<item_work> work)
      : work_(std::move(work)),
        item_(item.shared_from_this()),
        dispatcher_(std::move(reports_to)),
        parts_(std::move(parts)) {
    this->wants_stop_token = true;
    this->watched_by = this;
  }

 protected:
  [[nodiscard]] std::shared_ptr<mark_wait> make_mark_wait(const std::stop_token& stop) const {
    return std::make_shared<mark_wait>(dispatcher_->items_thread(), item_, stop);
  }

  /// Starts the attempt's clocks, and returns whether to call the work.
  bool may_call_after(mark ending, const std::stop_token& stop) {
    if (owes_call_ || ending == mark::refused) {
      const section locked{*this->owner};
      if (owes_call_) this->owner->record_call(*this);
      if (ending == mark::refused) item_->is_revoked = true;
    }
    return ending == mark::made && !stop.stop_requested();
  }

  std::shared_ptr<item_work> work_;
  const std::shared_ptr<tracked_item> item_;

 private:
  // The timeout and the rates count from the call of the work, not from the wait for the store before it.
  void on_begun(task& /*self*/) override {
    owes_call_ = std::exchange(this->run_by->must_record_call, false);
    dispatcher_->note_begun(*item_);
  }

  void on_settled(task& /*self*/) override { dispatcher_->note_settled(*item_, this->read()); }
  void wrap_up() noexcept override { work_.reset(); }

  const std::shared_ptr<dispatcher> dispatcher_;
  const std::shared_ptr<durable_parts> parts_;
  bool owes_call_ = false;
};

class plain_attempt final : public basic_attempt<valued<item_value>> {
 public:
  using basic_attempt::basic_attempt;

 private:
  void call(const std::stop_token& stop) override {
    if (!may_call_after(launch(make_mark_wait(stop), blocking), stop)) {
      return store(failure_of(errc::cancelled));
    }
    store(work_->call(item_->payload, stop));
  }
};

class coroutine_attempt final : public basic_attempt<coroutine_task<result<item_value>, task>> {
 public:
  using basic_attempt::basic_attempt;

 private:
  asio::awaitable<result<item_value>> start(const std::stop_token& stop) override { return perform(stop); }

  asio::awaitable<result<item_value>> perform(std::stop_token stop) {
    auto marking = launch(make_mark_wait(stop), asio::use_awaitable);
    const mark ending = co_await std::move(marking);
    if (!may_call_after(ending, stop)) co_return failure_of(errc::cancelled);
    co_return co_await work_->start(item_->payload, stop);
  }
};

}  // namespace

task_ref make_attempt(std::shared_ptr<dispatcher> reports_to, std::shared_ptr<durable_parts> parts,
                      tracked_item& item) {
  std::shared_ptr<item_work> work = item.owner != nullptr ? item.work.lock() : parts->handler;
  if (work->is_coroutine()) {
    item.attempt = new coroutine_attempt(std::move(reports_to), std::move(parts), item, std::move(work));
  } else {
    item.attempt = new plain_attempt(std::move(reports_to), std::move(parts), item, std::move(work));
  }
  return task_ref{item.attempt};
}

}  // namespace weir::detail::inline WEIR_ABI
