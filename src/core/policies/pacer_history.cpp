#include "core/policies/pacer_history.hpp"

#include <algorithm>
#include <cmath>

namespace weir::detail {
namespace {

constexpr ticks burst = std::chrono::milliseconds{2};  // Calls this close leave together.

// A stated wait is good to within this share of itself, and this many seconds.
constexpr double wait_error_share = 0.02;
constexpr double wait_error = 0.001;

// Any call under way may yet be refused, and what came before it is then needed.
constexpr std::int64_t calls_to_keep(std::int64_t under_way) noexcept { return 2048 + (2 * under_way); }

void apply_stated_wait(evidence& found, double wait) noexcept {
  found.stated_wait = wait;
  const double error = wait_error + (wait_error_share * std::min(wait, 1.0));
  const bool may_be_rounded_up = wait == std::floor(wait);
  const double at_least = may_be_rounded_up ? wait - 1 : wait - error;
  if (at_least < found.seen_open_by) found.shut_until = std::max(found.shut_until, at_least);
  if (wait + error > found.shut_until) found.said_open_by = std::min(found.seen_open_by, wait + error);
}

}  // namespace

double evidence::forgotten_since(double time) const noexcept {
  const double span = -accepted.front();
  if (forgotten == 0 || time >= -span) return 0;
  if (span <= 0) return forgotten;
  return std::min(forgotten, std::floor((-span - time) / span * static_cast<double>(accepted.size())));
}

double evidence::last_pace() const noexcept {
  if (round_begins == accepted.size()) return 0;
  const auto round = accepted.begin() + static_cast<std::ptrdiff_t>(round_begins);
  const auto from = std::lower_bound(round, accepted.end() - 1, -1.0);
  return *from < 0 ? static_cast<double>(accepted.end() - from) / -*from : 0;
}

call_history::call_history(const call_log& earlier, std::int64_t under_way)
    : first_number_(std::max<std::int64_t>(earlier.total() - calls_to_keep(under_way), 0) + 1) {
  while (next_number() <= earlier.total()) calls_.push_back({earlier.likely_time_of(next_number())});
}

void call_history::note_call(instant at, std::int64_t under_way) {
  calls_.push_back(
      {.at = at, .at_once = static_cast<std::uint16_t>(std::min<std::int64_t>(under_way, UINT16_MAX))});
  for (; std::ssize(calls_) > calls_to_keep(under_way); ++first_number_) calls_.pop_front();
}

void call_history::note_success(std::int64_t number, std::int64_t at_once, instant at) noexcept {
  if (!holds(number)) return;
  record& answered = calls_[index_of(number)];
  answered.heard = answer::accepted;
  answered.ended = at;
  answered.at_once = static_cast<std::uint16_t>(at_once);
}

void call_history::note_refusal(std::int64_t number, instant at) noexcept {
  if (!holds(number)) return;
  record& answered = calls_[index_of(number)];
  answered.heard = answer::refused;
  answered.ended = at;
}

std::size_t call_history::index_of(std::int64_t number) const noexcept {
  return static_cast<std::size_t>(std::clamp(number, first_number_, next_number() - 1) - first_number_);
}

evidence call_history::gather(std::int64_t first, std::int64_t refused, std::int64_t at_once,
                              std::optional<ticks> stated_wait, instant now) const {
  const std::size_t index = index_of(refused);
  const record& signal = calls_[index];
  evidence found;
  found.at_once = static_cast<double>(at_once);
  found.refusal_took = seconds_in(std::max(signal.ended, signal.at) - signal.at);
  found.forgotten = static_cast<double>(first_number_ - 1);
  find_accepted(found, index_of(first), index);
  const std::size_t after_burst = find_overtakers(found, index);
  find_reopening(found, index, after_burst, now);
  if (stated_wait) apply_stated_wait(found, seconds_in(*stated_wait));

  // Those that it ran beside were accepted, even if they have yet to say so.
  found.most_at_once = std::max(found.most_at_once, found.at_once - 1);
  // Nobody took notes before the first refusal. If calls had come and gone, as many probably ran at once.
  const auto lately =
      static_cast<double>(found.accepted.end() - std::ranges::lower_bound(found.accepted, -1.0));
  if (first == 0 && lately >= found.at_once) {
    found.most_at_once = found.at_once + (lately > found.at_once + 1 ? 1 : 0);
  }
  return found;
}

void call_history::find_accepted(evidence& found, std::size_t first, std::size_t refused) const {
  const instant origin = calls_[refused].at;
  instant first_end = never;
  for (std::size_t index = 0; index < refused; ++index) {
    const record& made = calls_[index];
    if (made.heard == answer::refused) continue;
    found.accepted.push_back(seconds_in(made.at - origin));
    if (made.ended > origin) first_end = std::min(first_end, made.ended);
    if (index < first) {
      ++found.round_begins;
    } else {
      found.most_at_once = std::max<double>(found.most_at_once, made.at_once);
    }
  }
  found.first_end = first_end != never ? seconds_in(first_end - origin) : found.refusal_took;
}

// Calls that leave together arrive in any order, so those that were not refused must have come first.
std::size_t call_history::find_overtakers(evidence& found, std::size_t refused) const {
  const instant origin = calls_[refused].at;
  std::size_t index = refused + 1;
  for (; index < calls_.size() && calls_[index].at - origin <= burst; ++index) {
    if (calls_[index].heard == answer::refused) {
      ++found.further_refusals;
      continue;
    }
    found.accepted.push_back(0);
    // Unless it only took the place of a call that had ended.
    if (calls_[index].at_once == 0 || calls_[index].at_once > found.at_once) ++found.at_once;
  }
  return index;
}

void call_history::find_reopening(evidence& found, std::size_t refused, std::size_t next,
                                  instant now) const noexcept {
  const instant origin = calls_[refused].at;
  for (; next < calls_.size() && calls_[next].heard == answer::refused; ++next) {
    found.shut_until = seconds_in(calls_[next].at - origin);
    ++found.further_refusals;
  }
  const bool was_accepted = next < calls_.size() && calls_[next].heard == answer::accepted;
  found.said_open_by = found.seen_open_by = seconds_in((was_accepted ? calls_[next].at : now) - origin);
}

}  // namespace weir::detail
