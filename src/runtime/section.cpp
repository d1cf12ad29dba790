#include "runtime/section.hpp"

#include <utility>

#include "runtime/crew.hpp"

namespace weir::detail::inline WEIR_ABI {

void section::unlock_and_wake(bool posts_pump) noexcept {
  const std::shared_ptr<engine> queue = queue_->shared_from_this();
  const context::pin pinned{queue->home()};
  list<operation, in_engine> woken;
  woken.splice(queue->woken_);
  if (posts_pump) queue->is_pump_posted_ = true;
  queue->mutex_.unlock();

  // The pump first, since resuming a wait can run user code.
  if (posts_pump) {
    queue->home().ensure_a_thread();
    asio::post(queue->executor_, [queue] { queue->pump(); });
  }
  while (operation* wait = woken.pop_front()) wait->resume();
}

void section::do_user_work() noexcept {
  list<entry> ending;
  list<entry> unreferenced;
  ending.splice(queue_->ending_);
  unreferenced.splice(queue_->unreferenced_);
  auto stops = std::exchange(queue_->stops_, {});
  auto releases = std::exchange(queue_->releases_, {});

  queue_->has_user_work_ = false;
  ++queue_->unfinished_;
  unlocked(crew::work::is_usually_brief, [&] {
    for (engine::stop_request& stop : stops) {
      stop.source.request_stop();
      if (!stop.coroutine) continue;
      asio::post(stop.coroutine->serial.executor, [target = stop.coroutine, attempt = stop.attempt] {
        if (target->attempts == attempt && target->current != nullptr) {
          target->signal.emit(asio::cancellation_type::terminal);
        }
      });
    }
    stops.clear();
    for (entry* each = ending.front(); each != nullptr; each = ending.next(*each)) {
      static_cast<task*>(each)->wrap_up();
    }
    while (entry* each = unreferenced.pop_front()) dispose(static_cast<task*>(each));
    releases.clear();
  });
  while (entry* each = ending.pop_front()) queue_->settle(*static_cast<task*>(each));
  --queue_->unfinished_;
  queue_->reconcile();
}

}  // namespace weir::detail::inline WEIR_ABI
