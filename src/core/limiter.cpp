#include "core/limiter.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

// How long an idle key remembers the pace that it learnt.
constexpr ticks pace_memory = std::chrono::minutes{1};

}  // namespace

ticks limiter::widened(const rate& allowed) const noexcept { return widened_window(allowed, rules_->slack); }

instant limiter::rates_open_at() const noexcept {
  instant opens = instant::min();
  for (const rate& allowed : rules_->rates) {
    if (reserved_ >= allowed.calls) return never;
    const std::int64_t must_expire = calls_.total() + reserved_ + 1 - allowed.calls;
    if (must_expire > 0) opens = std::max(opens, after(calls_.time_of(must_expire), widened(allowed)));
  }
  return opens;
}

instant limiter::throttle_opens_at() const noexcept {
  if (!pacer_) return paused_until_;
  return std::max(paused_until_, pacer_->opens_at(reserved_, calls_under_way()));
}

void limiter::record_call(instant now) {
  count_call();
  catch_up(now);
  if (pacer_) pacer_->note_call(now, calls_under_way());
}

void limiter::catch_up(instant now) {
  if (!has_unclocked_calls()) return;
  std::int64_t most_calls = 0;
  ticks longest{};
  for (const rate& allowed : rules_->rates) {
    most_calls = std::max<std::int64_t>(most_calls, allowed.calls);
    longest = std::max(longest, widened(allowed));
  }
  calls_.record(now, calls_made_ - calls_.total());
  calls_.forget(most_calls, now - longest, rules_->spare_records);
}

void limiter::note_success(const pacer::call& accepted, instant now) {
  if (!pacer_) return;
  pacer_->note_success(accepted, now);
  if (pacer_->is_obsolete()) pacer_.reset();
}

void limiter::note_refusal(const pacer::refusal& refused, bool adaptive) {
  paused_until_ = std::max(paused_until_, after(refused.at, refused.pause));
  if (!adaptive) return;
  catch_up(refused.at);
  if (!pacer_) pacer_ = std::make_unique<pacer>(calls_, calls_under_way());
  pacer_->note_refusal(refused);
}

instant limiter::forgettable_at() const noexcept {
  if (calls_.total() == 0) return paused_until_;
  const instant last_call = calls_.time_of(calls_.total());
  instant at = pacer_ ? after(std::max(paused_until_, last_call), pace_memory) : paused_until_;
  for (const rate& allowed : rules_->rates) at = std::max(at, after(last_call, widened(allowed)));
  return at;
}

}  // namespace weir::detail
