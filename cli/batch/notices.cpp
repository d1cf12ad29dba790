#include "batch/notices.hpp"

#include <chrono>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "output/live_line.hpp"

namespace cli {
namespace {

constexpr seconds long_pause{10};

}  // namespace

void notices::note_attempt(const item_context& context, const weir::result<void>& made) {
  if (context.ended.last.halt) return;
  note_spent_quotas(context);
  const auto server = [&] { return context.key.empty() ? "the server" : shown_key(*work_, context); };
  if (context.ended.last.was_throttled) {
    note_throttle(context);
  } else if (!made && made.error().code() == weir::errc::unavailable) {
    const std::string reason = made.error().message();
    if (!outages_.try_emplace(context.key, outage{reason, clock::now()}).second) return;
    say(fmt::format("{} is away ({}); waiting for it, for up to {} (--server-wait)", server(), reason,
                    spoken(options_->limits.server_wait)));
  } else if (const auto found = outages_.find(context.key);
             found != outages_.end() && context.attempt_began > found->second.began) {
    say(fmt::format("{} is back after {}", server(), spoken(clock::now() - found->second.began)));
    outages_.erase(found);
  }
}

const std::string* notices::outage_of(const std::string& key) const {
  const auto found = outages_.find(key);
  return found == outages_.end() ? nullptr : &found->second.reason;
}

std::optional<seconds> notices::quota_returns_in(const std::string& key) const {
  const auto found = spent_until_.find(key);
  if (found == spent_until_.end() || found->second < clock::now()) return std::nullopt;
  return found->second - clock::now();
}

void notices::note_spent_quotas(const item_context& context) {
  for (const weir::quota& each : context.ended.last.quotas) {
    if (each.remaining != 0 || each.refills || !each.reset || *each.reset < long_pause) continue;
    spent_until_[context.key] = clock::now() + std::chrono::round<clock::duration>(*each.reset);
  }
}

// After a key's first throttle, only a pause that would look like a hang is worth a line.
void notices::note_throttle(const item_context& context) {
  constexpr std::size_t most_keys_named = 10;
  const attempt& refused = context.ended.last;
  const seconds pause = refused.retry_after.value_or(refused.unstated_pause);
  if (pause > options_->limits.max_pause) return;

  const bool is_first =
      throttled_keys_.size() < most_keys_named && throttled_keys_.insert(context.key).second;
  const clock::time_point ends = clock::now() + std::chrono::round<clock::duration>(pause);
  if (!is_first && (pause < long_pause || ends < pause_ends_ + long_pause)) return;
  pause_ends_ = ends;
  std::string cause = status_of(refused);
  if (const std::string& reason = refused.throttle_reason; is_first && !reason.empty()) {
    cause = reason.starts_with(cause) ? reason : fmt::format("{} ({})", cause, reason);
  }
  say(fmt::format("throttled by {}: pausing{} for {}{}{}", cause,
                  context.key.empty() ? "" : " " + shown_key(*work_, context), spoken(pause),
                  refused.retry_after ? "" : " or more", is_first ? ", then going more slowly" : ""));
}

void notices::say(std::string message) {
  if (!options_->output.is_quiet) to_->say(std::move(message));
}

}  // namespace cli
