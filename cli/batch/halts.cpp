#include "batch/halts.hpp"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include "output/live_line.hpp"

namespace cli {

halts::waiter::waiter(halts& owner, const item_context& context) : owner_(&owner), context_(&context) {
  if (!context.key.empty()) owner.waiters_.insert(this);
}

void halts::halt(const item_context& context, const halt_request& asked) {
  if (run_->is_winding_down()) return;
  const std::string advice = asked.come_back ? "; try again in " + spoken(*asked.come_back) : "";
  if (asked.whole_run || context.key.empty()) {
    to_->say(fmt::format("stopping: {}{}", asked.reason, advice));
    run_->wind_down();
  } else if (reasons_.try_emplace(context.key, asked.reason).second) {
    to_->say(fmt::format("stopping for {}: {}{}", shown_key(*work_, context), asked.reason, advice));
  }
}

// This uses the queue's counts, because they change before a failed item's slot goes to the next item.
void halts::halt_if_too_many_failed() {
  const std::optional<int> limit = options_->limits.halt;
  if (!limit || run_->is_winding_down()) return;
  const weir::queue_stats totals = queue_->stats();
  if (std::cmp_less(totals.failed + totals.timed_out, *limit)) return;
  run_->wind_down();
  counts_->was_halted = true;
}

const std::string* halts::reason_for(const std::string& key) const {
  const auto found = reasons_.find(key);
  return found == reasons_.end() ? nullptr : &found->second;
}

void halts::dismiss_waiters() {
  if (reasons_.empty()) return;
  for (waiter* each : waiters_) {
    const item_context& context = *each->context_;
    if (!context.is_in_task && context.ended.status != ending::ok && reasons_.contains(context.key)) {
      each->signal_.emit(asio::cancellation_type::terminal);
    }
  }
}

}  // namespace cli
