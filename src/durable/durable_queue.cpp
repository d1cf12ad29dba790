#include <weir/durable_queue.hpp>

#include <stdexcept>

#include "durable/dispatcher.hpp"
#include "durable/request_wait.hpp"
#include "runtime/section.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

/// `add` and `retry_failed`.
template <class Request>
class backlog_wait final : public request_wait<void, Request> {
 public:
  explicit backlog_wait(std::shared_ptr<dispatcher> owner, std::string id = {}, std::string payload = {})
      : request_wait<void, Request>(owner->items_thread(), owner->queue(), std::move(id), std::move(payload)),
        dispatcher_(std::move(owner)) {}

 private:
  // The executor has no part in this, so blocking starves nothing.
  void prepare(const asio::any_io_executor& /*of_caller*/) override {
    if (this->is_blocking()) this->engine_ = nullptr;
  }

  // In one section, so that the next claim comes after the request.
  bool send() override {
    const section locked{*dispatcher_->queue()};
    dispatcher_->expect_backlog();
    return request_wait<void, Request>::send();
  }

  const std::shared_ptr<dispatcher> dispatcher_;
};

class outcome_wait final : public answer<outcome> {
 public:
  outcome_wait(std::shared_ptr<dispatcher> owner, std::shared_ptr<tracked_item> item,
               std::shared_ptr<item_work> work)
      : answer(owner->queue(), on_cancel::stops_tasks),
        dispatcher_(std::move(owner)),
        item_(std::move(item)),
        work_(std::move(work)) {
    item_->work = work_;
  }

 private:
  [[nodiscard]] result<void> check() const {
    if (result<void> safe = check_thread(is_blocking()); !safe) return safe;
    if (work_->is_empty()) return failure_of(errc::invalid_task, "the task is empty");
    if (const char* fault = fault_in(item_->options)) return failure_of(errc::invalid_task, fault);
    return check_sizes(item_->id, item_->payload);
  }

  void begin() noexcept override {
    if (const result<void> checked = check(); !checked) {
      set(checked.error());
      return resume();
    }
    const section locked{*engine_};
    is_suspended = true;
    item_ = dispatcher_->run(*this, item_);
  }

  void cancel() noexcept override {
    const section locked{*engine_};
    if (is_suspended) dispatcher_->withdraw(*this, *item_);
  }

  void on_abandoned() noexcept override { cancel(); }

  void resume() noexcept override {
    work_.reset();
    complete();
  }

  const std::shared_ptr<dispatcher> dispatcher_;
  std::shared_ptr<tracked_item> item_;
  std::shared_ptr<item_work> work_;
};

/// `on_idle` and `stop`.
class drain_wait final : public answer<void> {
 public:
  drain_wait(std::shared_ptr<dispatcher> owner, bool stops)
      : answer(owner->queue(), stops ? on_cancel::stops_tasks : on_cancel::gives_up),
        dispatcher_(std::move(owner)),
        stops_(stops) {}

 private:
  void begin() noexcept override {
    const section locked{*engine_};
    is_suspended = true;
    if (stops_) dispatcher_->stop();
    if (engine_->runner_behind(*this) != nullptr) return fail_with(failure_of(errc::would_deadlock));
    if (const result<void> safe = check_thread(is_blocking()); !safe) return fail_with(safe.error());
    if (stops_) return dispatcher_->wake_when_stopped(*this);
    dispatcher_->wake_when_idle(*this);
  }

  void cancel() noexcept override {
    const section locked{*engine_};
    if (is_suspended) fail_with(failure_of(errc::cancelled));
  }

  void on_abandoned() noexcept override { cancel(); }

  void fail_with(const failure& cause) noexcept {
    set(cause);
    engine_->wake(*this);
  }

  const std::shared_ptr<dispatcher> dispatcher_;
  const bool stops_;
};

}  // namespace
}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

durable_queue::durable_queue(const store& items, task_queue& queue, const durable_options& options,
                             std::shared_ptr<detail::item_work> handler) {
  if (options.max_crashes < 1) throw std::invalid_argument("weir: max_crashes must be at least 1");
  if (handler && handler->is_empty()) throw std::invalid_argument("weir: the handler must not be empty");
  if (items.thread_->is_read_only) throw std::invalid_argument("weir: the store must not be read-only");
  parts_ = std::make_shared<detail::durable_parts>(detail::durable_parts{items, std::move(handler)});
  dispatcher_ = std::make_shared<detail::dispatcher>(*items.thread_, queue.engine_, parts_, options);
  items.thread_->attach(dispatcher_);
}

durable_queue::~durable_queue() {
  const detail::section locked{*dispatcher_->queue()};
  dispatcher_->stop();
  dispatcher_->cancel_uncalled();
}

detail::answer_ptr<void> durable_queue::make_add(std::string id, std::string payload) const {
  auto wait = std::make_shared<detail::backlog_wait<detail::stored::add>>(dispatcher_, std::move(id),
                                                                          std::move(payload));
  wait->request = {.id = wait->name, .payload = wait->value};
  return wait;
}

detail::answer_ptr<outcome> durable_queue::make_run(std::string id, std::string payload,
                                                    std::shared_ptr<detail::item_work> task,
                                                    const task_options& options) const {
  auto item = std::make_shared<detail::tracked_item>(std::move(id), std::move(payload), options);
  return std::make_shared<detail::outcome_wait>(dispatcher_, std::move(item), std::move(task));
}

detail::answer_ptr<void> durable_queue::make_idle_wait() const {
  return std::make_shared<detail::drain_wait>(dispatcher_, false);
}

detail::answer_ptr<void> durable_queue::make_retry() const {
  return std::make_shared<detail::backlog_wait<detail::stored::retry_failed>>(dispatcher_);
}

detail::answer_ptr<void> durable_queue::make_stop() const {
  return std::make_shared<detail::drain_wait>(dispatcher_, true);
}

}  // namespace weir::inline WEIR_ABI
