// The life of a wait's handler: kept from `start`, and then either posted to its executor or, if that
// executor's context is destroyed first, destroyed uncalled.

#include <weir/detail/operation.hpp>

#include <optional>
#include <tuple>
#include <utility>

#include "runtime/engine.hpp"
#include "runtime/execution/context.hpp"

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
    std::optional<context_pin> pinned;
    if (!home && engine_) pinned.emplace(engine_->home());
    if (!join_context(home ? home : executor_for_callback())) return;
  }
  if (slot.is_connected()) {
    // The slot is never cleared: that would race with its owner, and a late signal does no harm.
    slot.assign([weak = weak_from_this()](asio::cancellation_type type) {
      const std::shared_ptr<operation> self = weak.lock();
      if (!self) return;
      constexpr auto allows_loss = asio::cancellation_type::terminal | asio::cancellation_type::partial;
      const auto honoured = self->effect_ == on_cancel::gives_up ? asio::cancellation_type::all : allows_loss;
      if ((type & honoured) != asio::cancellation_type::none) self->cancel();
    });
  }
  begin();
}

// A queue's own threads are kept going for the callback. If they are ending already, Asio's own run it.
asio::any_io_executor operation::executor_for_callback() {
  asio::any_io_executor executor = work_executor();
  if (!engine_ || engine_->home().pool == nullptr || !engine_->home().serves(executor)) {
    return executor;
  }
  pool_guard_ = engine_->home().pool->expect_callback();
  return pool_guard_ ? executor : asio::system_executor{};
}

bool operation::join_context(const asio::any_io_executor& home) {
  handler_context_ = engine_ && engine_->home().serves(home) ? engine_->shared_home() : context::of(home);
  handler_executor_ = asio::prefer(home, asio::execution::outstanding_work_t::tracked);
  if (handler_context_->add_wait(*this)) return true;
  receiver_.reset();
  handler_executor_ = nullptr;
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
  if (!handler_context_) {
    const busy_scope busy{user_code::is_usually_brief};
    return deliver();
  }

  const std::shared_ptr<context> alive = handler_context_;
  const context_pin pinned{*alive};
  if (!alive->remove_wait(*this)) return;
  const asio::any_io_executor home = std::exchange(handler_executor_, nullptr);
  asio::post(home, [self = std::move(self)] {
    const busy_scope busy{user_code::is_usually_brief};
    self->deliver();
  });
}

void operation::complete_unnested() noexcept {
  // A long chain goes on in another thread. This one cannot put it off until later, since user code further
  // up its stack may be waiting for it.
  constexpr int deepest = 16;
  int& depth = current_thread.nested_completions;
  if (depth >= deepest && resumes_user_code()) {
    return asio::post(asio::system_executor{}, [this] { complete_unnested(); });
  }
  ++depth;
  complete();
  --depth;
}

void operation::deliver() {
  const std::shared_ptr<void> released_on_return = std::move(pool_guard_);
  std::exchange(receiver_, nullptr)->deliver(*this);
}

void operation::cancel_borrowing_tasks() noexcept {
  if (effect_ == on_cancel::stops_borrowing_tasks && &engine_->home() != handler_context_.get()) cancel();
}

void operation::abandon() noexcept {
  bool may_be_borrowed_from = false;
  if (effect_ == on_cancel::stops_borrowing_tasks) {
    // The tasks must end before the frame that they refer to, which the handler owns, is destroyed.
    // On this context they are about to be destroyed, and that completes us.
    if (&engine_->home() == handler_context_.get()) return;
    const context_pin pinned{engine_->home()};
    if (const thread_pool* threads = engine_->executor() ? engine_->home().pool : nullptr) {
      threads->wait_while_busy([&] { return !handler_context_->has_wait(*this); });
      may_be_borrowed_from = true;
    }
  }
  if (!handler_context_->remove_wait(*this)) return;
  // A task that has still not ended may be waiting for the dying context itself. A leak is the least harm.
  if (may_be_borrowed_from) std::ignore = receiver_.release();
  receiver_.reset();
  pool_guard_.reset();
  handler_executor_ = nullptr;
  on_abandoned();
}

}  // namespace weir::detail::inline WEIR_ABI
