#include <weir/durable_queue.hpp>

#include <stdexcept>

#include "durable/dispatcher.hpp"
#include "durable/request_wait.hpp"
#include "durable/stored_options.hpp"
#include "durable/waits.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

/// `add` and `retry_failed`.
template <class Request>
class backlog_wait : public request_wait<void, Request> {
 public:
  explicit backlog_wait(std::shared_ptr<dispatcher> owner, std::string id = {}, std::string payload = {})
      : request_wait<void, Request>(owner->items_thread(), owner->port().queue(), std::move(id),
                                    std::move(payload)),
        dispatcher_(std::move(owner)) {}

 private:
  // The executor has no part in this, so blocking starves nothing.
  void prepare(const asio::any_io_executor& /*of_caller*/) override {
    if (this->is_blocking()) this->engine_ = nullptr;
  }

  bool send() override {
    return dispatcher_->post_before_claim([this] { return this->request_wait<void, Request>::send(); });
  }

  const std::shared_ptr<dispatcher> dispatcher_;
};

class add_wait final : public backlog_wait<stored::add> {
 public:
  add_wait(std::shared_ptr<dispatcher> owner, std::string id, std::string payload,
           const task_options& options)
      : backlog_wait(std::move(owner), std::move(id), std::move(payload)),
        fault_(fault_in(options)),
        options_(fault_ == nullptr ? encode_options(options) : "") {
    request = {
        .id = name, .payload = value, .options = options_, .priority = stored_priority(options.priority)};
  }

 private:
  [[nodiscard]] result<void> check() const override {
    if (fault_ != nullptr) return failure_of(errc::invalid_task, fault_);
    if (result<void> sized = check_sizes(options_, {}); !sized) return sized;
    return backlog_wait::check();
  }

  const char* fault_;
  const std::string options_;
};

class progress_wait final : public request_wait<void, stored::save_progress> {
 public:
  progress_wait(std::shared_ptr<dispatcher> owner, std::string id, std::string bytes)
      : request_wait(owner->items_thread(), nullptr, std::move(id), std::move(bytes)),
        dispatcher_(std::move(owner)) {}

 private:
  bool send() override {
    const auto self = std::static_pointer_cast<progress_wait>(shared_from_this());
    const auto done = [self](result<void> status) { self->end(std::move(status)); };
    if (result<void> posted = dispatcher_->save_progress(name, value, done); !posted) end(std::move(posted));
    return true;
  }

  const std::shared_ptr<dispatcher> dispatcher_;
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
  dispatcher_ = std::make_shared<detail::dispatcher>(*items.thread_, detail::queue_port{queue.engine_},
                                                     parts_, options);
  items.thread_->attach(dispatcher_);
}

durable_queue::~durable_queue() { dispatcher_->shut_down(); }

std::string durable_queue::progress(std::string_view id) const { return dispatcher_->progress_of(id); }

detail::answer_ptr<void> durable_queue::make_add(std::string id, std::string payload,
                                                 const task_options& options) const {
  return std::make_shared<detail::add_wait>(dispatcher_, std::move(id), std::move(payload), options);
}

detail::answer_ptr<void> durable_queue::make_save(std::string id, std::string bytes) const {
  return std::make_shared<detail::progress_wait>(dispatcher_, std::move(id), std::move(bytes));
}

detail::answer_ptr<outcome> durable_queue::make_run(std::string id, std::string payload,
                                                    std::shared_ptr<detail::item_work> task,
                                                    const task_options& options) const {
  item_options owned{options.priority, options.weight, std::string{options.key},
                     options.timeout,  options.cost,   std::string{options.name}};
  auto item = std::make_shared<detail::tracked_item>(std::move(id), std::move(payload), std::move(owned));
  return std::make_shared<detail::run_wait>(dispatcher_, std::move(item), std::move(task));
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
