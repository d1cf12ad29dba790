#include "runtime/event_log.hpp"

#include <new>
#include <utility>

#include "runtime/runner.hpp"
#include "runtime/unobserved.hpp"

namespace weir::detail::inline WEIR_ABI {

event& event_log::append(event_kind kind) {
  if (now_ == never) now_ = clock_->now();
  event& added = noted_.emplace_back();
  added.kind = kind;
  added.time = to_time_point(now_);
  return added;
}

void event_log::note_added(const task& added, const task_options& options) noexcept try {
  if (!options.name.empty() || !options.key.empty()) {
    labels_.emplace(id_of(added), labels{std::string{options.name}, std::string{options.key}});
  }
  note(event::added, added, 0, 0, nullptr);
} catch (const std::bad_alloc&) {
  return;
}

void event_log::note(event_kind kind, const task& subject, std::int64_t attempt, std::size_t slot,
                     const cause_ptr& failed) noexcept try {
  event& noted = append(kind);
  noted.id = id_of(subject);
  noted.attempt = attempt;
  noted.slot = slot;
  if (failed) {
    noted.failure = access::make<failure>(failed);
    is_urgent_ = true;  // The callback may want to stop the queue.
  }
  if (kind == event::started && last_reason_ != hold::limit && last_key_.empty()) {
    last_reason_ = hold::nothing;
  }

  const auto known = labels_.empty() ? labels_.end() : labels_.find(noted.id);
  if (known == labels_.end()) return;
  noted.name = known->second.name;
  noted.key = known->second.key;
  if (kind == event::settled) labels_.erase(known);
} catch (const std::bad_alloc&) {
  return;
}

void event_log::note_hold(const hold_state& now) noexcept try {
  if (now.reason == last_reason_ && now.until == last_until_ && now.key == last_key_) return;
  // A busy queue reaches its limit again after every task, which is no news.
  if (now.reason == hold::nothing && last_reason_ == hold::limit) return;
  last_reason_ = now.reason;
  last_until_ = now.until;
  last_key_ = now.key;
  if (now.reason == hold::nothing) return;

  event& noted = append(event::held);
  noted.reason = now.reason;
  noted.key = now.key;
  if (now.until != never) noted.until = to_time_point(now.until);
} catch (const std::bad_alloc&) {
  return;
}

void event_log::deliver() noexcept {
  for (const event& each : batch_) {
    try {
      options_->on_event(each);
    } catch (...) {
      if (std::exchange(has_thrown_, true)) continue;
      const auto thrown = access::make<failure>(cause_of_current_exception());
      report_unobserved(*options_, cause_ptr{cause{.code = errc::task_failed,
                                                   .message = "on_event threw: " + thrown.message(),
                                                   .exception = thrown.exception()}});
    }
  }
  batch_.clear();
}

}  // namespace weir::detail::inline WEIR_ABI
