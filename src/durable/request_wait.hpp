#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <weir/detail/answer.hpp>

#include "durable/store_thread.hpp"

namespace weir::detail::inline WEIR_ABI {

inline failure failure_of(errc code) noexcept { return access::make<failure>(cause_of(code)); }

inline failure failure_of(errc code, std::string message) {
  return access::make<failure>(cause_of(code, std::move(message)));
}

inline result<void> check_sizes(std::string_view id, std::string_view value) {
  if (id.size() > stored::longest_id) {
    return failure_of(errc::invalid_task, "an id or a name must not be longer than 16 MiB");
  }
  if (value.size() > stored::longest_value) {
    return failure_of(errc::invalid_task, "a payload, a result or a value must not be longer than 256 MiB");
  }
  return {};
}

inline result<void> check_thread(bool is_blocking) {
  if (!is_blocking || !store_thread::is_calling()) return {};
  return failure_of(errc::would_deadlock, "weir::blocking was used on a store's own thread");
}

/// Waits for one request, and gives its `answer`. It owns the strings that the request views.
template <class T, class Request>
class request_wait : public answer<T> {
 public:
  /// `queue` is null unless the wait belongs to one.
  request_wait(store_thread& store, std::shared_ptr<engine> queue, std::string own_name = {},
               std::string own_value = {})
      : answer<T>(std::move(queue), operation::on_cancel::stops_tasks),
        name(std::move(own_name)),
        value(std::move(own_value)),
        store_(store.shared_from_this()) {}

  const std::string name;
  const std::string value;
  Request request{};
  bool writes = false;

 protected:
  void begin() noexcept override {
    if (const result<void> safe = check_thread(this->is_blocking()); !safe) return end(safe.error());
    if (const result<void> checked = check(); !checked) return end(checked.error());
    if (!send()) end(failure_of(errc::unavailable, "the store has been closed"));
  }

  [[nodiscard]] virtual result<void> check() const {
    if (writes && store_->is_read_only) return failure_of(errc::unavailable, "the store is read-only");
    return check_sizes(name, value);
  }

  void cancel() noexcept override { end(failure_of(errc::cancelled)); }

  /// This one does not complete the wait, so it may be called under a lock.
  virtual bool send() {
    const auto self = std::static_pointer_cast<request_wait>(this->shared_from_this());
    return store_->post(std::move(request), [self](Request& answered, const result<void>& status) {
      if (!status) return self->end(status.error());
      if constexpr (std::is_void_v<T>) {
        self->end({});
      } else {
        self->end(std::move(answered.answer));
      }
    });
  }

  void end(result<T> given) noexcept {
    if (has_ended_.exchange(true)) return;
    this->set(std::move(given));
    this->complete();
  }

 private:
  const std::shared_ptr<store_thread> store_;  // No handle: a wait does not keep the store open.
  std::atomic<bool> has_ended_{false};
};

}  // namespace weir::detail::inline WEIR_ABI
