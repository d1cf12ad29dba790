#include <weir/detail/operation.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "queue/context.hpp"
#include "queue/crew.hpp"
#include "queue/engine.hpp"

#include WEIR_ASIO_HEADER(system_executor.hpp)

namespace weir::detail::inline WEIR_ABI {
namespace {

// How long a blocked thread of an io_context waits for a sign that the io_context has another.
constexpr std::chrono::seconds patience{2};

bool is_only_thread_of_process() noexcept {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

}  // namespace

struct operation::sleeper {
  void wake() {
    const std::scoped_lock lock{mutex};
    is_done = true;
    woken.notify_one();  // Under the lock, since the sleeper destroys this as soon as it knows.
  }

  bool has_woken() {
    const std::scoped_lock lock{mutex};
    return is_done;
  }

  void sleep() {
    std::unique_lock lock{mutex};
    woken.wait(lock, [&] { return is_done; });
  }

  /// Whether this is the only thread that could do the queue's work.
  bool would_starve(engine& queue) {
    if (queue.home().own_threads != nullptr) return false;
    if (is_only_thread_of_process()) return true;
    {
      const context::pin pinned{queue.home()};
      const asio::any_io_executor executor = queue.executor();
      const blockage effect = executor ? blockage_of(executor) : blockage::harmless;
      if (effect != blockage::takes_a_thread) return effect == blockage::stops_it;
      if (queue.home().clock.is_simulated()) return true;
      queue.home().note_thread();
      if (queue.home().has_several_threads()) return false;
      asio::post(executor, [probed = queue.shared_home()] { probed->note_thread(); });
    }
    std::unique_lock lock{mutex};
    return !woken.wait_for(lock, patience, [&] { return is_done; }) && !queue.home().has_several_threads();
  }

  std::mutex mutex;
  std::condition_variable woken;
  bool is_done = false;
};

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
    if (!park(home ? home : work_executor())) return;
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

bool operation::park(const asio::any_io_executor& home) {
  home_context_ = engine_ && engine_->home().serves(home) ? engine_->shared_home() : context::of(home);
  home_ = asio::prefer(home, asio::execution::outstanding_work_t::tracked);
  if (home_context_->park(*this)) return true;
  receiver_.reset();
  home_ = nullptr;
  self_.reset();
  return false;
}

void operation::block() {
  sleeper blocked;
  sleeper_ = &blocked;
  caller_.blocked_runner = running_here;
  prepare(nullptr);
  begin();
  if (blocked.has_woken()) return;

  const crew::occupation occupied;
  const bool starves = engine_ && blocked.would_starve(*engine_);
  if (starves) give_up();
  blocked.sleep();
  if (starves) {
    throw error(errc::would_deadlock, "weir::blocking was used on the only thread that could do the work");
  }
}

asio::any_io_executor operation::work_executor() const {
  asio::any_io_executor executor = engine_ ? engine_->executor() : nullptr;
  return executor ? executor : asio::system_executor{};
}

void operation::complete() noexcept {
  if (sleeper_ != nullptr) return sleeper_->wake();
  std::shared_ptr<operation> self = std::move(self_);
  if (!home_context_) return deliver();

  const std::shared_ptr<context> alive = home_context_;
  const context::pin pinned{*alive};
  if (!alive->unpark(*this)) return;
  const asio::any_io_executor home = std::exchange(home_, nullptr);
  asio::post(home, [self = std::move(self)] { self->deliver(); });
}

void operation::deliver() { std::exchange(receiver_, nullptr)->deliver(*this); }

void operation::abandon() noexcept {
  if (effect_ == on_cancel::stops_borrowing_tasks) {
    // The tasks must end before the frame that they refer to, which the handler owns, is destroyed.
    // On this context they are about to be destroyed, and that completes us.
    if (&engine_->home() == home_context_.get()) return;
    cancel();
    if (engine_->home().own_threads != nullptr) {
      while (home_context_->is_parked(*this)) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  }
  if (!home_context_->unpark(*this)) return;
  receiver_.reset();
  home_ = nullptr;
  on_abandoned();
}

}  // namespace weir::detail::inline WEIR_ABI
