#include <weir/detail/operation.hpp>

#include <optional>
#include <tuple>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/crew.hpp"
#include "runtime/engine.hpp"

#include WEIR_ASIO_HEADER(system_executor.hpp)

namespace weir::detail::inline WEIR_ABI {

operation::~operation() = default;

void operation::start(std::unique_ptr<receiver> handler, asio::any_io_executor home,
                      asio::cancellation_slot slot, bool direct) {
  receiver_ = std::move(handler);
  if (home) caller_.slot = slot;
  prepare(home);
  self_ = shared_from_this();

  if (!direct) {
    std::optional<context::pin> pinned;
    if (!home && engine_) pinned.emplace(engine_->home());
    if (!park(home ? home : executor_for_callback())) return;
  }
  if (slot.is_connected()) {
    // The slot is never cleared: that would race with its owner, and a late signal does no harm.
    slot.assign([weak = weak_from_this()](asio::cancellation_type type) {
      const std::shared_ptr<operation> self = weak.lock();
      if (self && (self->effect_ == on_cancel::gives_up || type != asio::cancellation_type::total)) {
        self->cancel();
      }
    });
  }
  begin();
}

// A queue's own threads either stay for the callback, or are ending and must not be given it.
asio::any_io_executor operation::executor_for_callback() {
  asio::any_io_executor executor = work_executor();
  if (!engine_ || engine_->home().own_threads == nullptr || !engine_->home().serves(executor)) {
    return executor;
  }
  owed_ = engine_->home().own_threads->owe_callback();
  return owed_ ? executor : asio::system_executor{};
}

bool operation::park(const asio::any_io_executor& home) {
  home_context_ = engine_ && engine_->home().serves(home) ? engine_->shared_home() : context::of(home);
  home_ = asio::prefer(home, asio::execution::outstanding_work_t::tracked);
  if (home_context_->park(*this)) return true;
  receiver_.reset();
  home_ = nullptr;
  self_.reset();
  return false;
}

asio::any_io_executor operation::work_executor() const {
  asio::any_io_executor executor = engine_ ? engine_->executor() : nullptr;
  return executor ? executor : asio::system_executor{};
}

void operation::complete() noexcept {
  if (sleeper_ != nullptr) return wake_sleeper();
  std::shared_ptr<operation> self = std::move(self_);
  if (!home_context_) {
    const crew::occupation occupied{crew::work::is_usually_brief};
    return deliver();
  }

  const std::shared_ptr<context> alive = home_context_;
  const context::pin pinned{*alive};
  if (!alive->unpark(*this)) return;
  const asio::any_io_executor home = std::exchange(home_, nullptr);
  asio::post(home, [self = std::move(self)] {
    const crew::occupation occupied{crew::work::is_usually_brief};
    self->deliver();
  });
}

void operation::complete_unnested() noexcept {
  // Another thread goes on with a long chain. This one cannot put it off, as user code in it may wait for it.
  constexpr int deepest = 16;
  thread_local int depth = 0;
  if (depth >= deepest && resumes_user_code()) {
    return asio::post(asio::system_executor{}, [this] { complete_unnested(); });
  }
  ++depth;
  complete();
  --depth;
}

void operation::deliver() {
  const std::shared_ptr<void> paid_on_return = std::move(owed_);
  std::exchange(receiver_, nullptr)->deliver(*this);
}

void operation::cancel_borrowing_tasks() noexcept {
  if (effect_ == on_cancel::stops_borrowing_tasks && &engine_->home() != home_context_.get()) cancel();
}

void operation::abandon() noexcept {
  bool may_be_borrowed_from = false;
  if (effect_ == on_cancel::stops_borrowing_tasks) {
    // The tasks must end before the frame that they refer to, which the handler owns, is destroyed.
    // On this context they are about to be destroyed, and that completes us.
    if (&engine_->home() == home_context_.get()) return;
    const context::pin pinned{engine_->home()};
    if (const crew* threads = engine_->executor() ? engine_->home().own_threads : nullptr) {
      threads->wait_while_busy([&] { return !home_context_->is_parked(*this); });
      may_be_borrowed_from = true;
    }
  }
  if (!home_context_->unpark(*this)) return;
  // A task that has still not ended may be waiting for the dying context itself. A leak is the least harm.
  if (may_be_borrowed_from) std::ignore = receiver_.release();
  receiver_.reset();
  owed_.reset();
  home_ = nullptr;
  on_abandoned();
}

}  // namespace weir::detail::inline WEIR_ABI
