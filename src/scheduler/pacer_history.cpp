#include "scheduler/pacer_history.hpp"

#include <algorithm>
#include <cmath>

namespace weir::detail {
namespace {

constexpr std::int64_t calls_remembered = 2048;

// A stated wait is good to within this share of itself, and this many seconds.
constexpr double wait_error_share = 0.02;
constexpr double wait_error = 0.001;

void apply_stated_wait(evidence& found, double wait) noexcept {
  const double error = wait_error + (wait_error_share * std::min(wait, 1.0));
  const bool may_be_rounded_up = wait == std::floor(wait);
  const double at_least = may_be_rounded_up ? wait - 1 : wait - error;
  if (at_least < found.seen_open_by) found.shut_until = std::max(found.shut_until, at_least);
  if (wait + error > found.shut_until) found.said_open_by = std::min(found.seen_open_by, wait + error);
}

}  // namespace

double evidence::last_pace() const noexcept {
  if (round_begins == accepted.size()) return 0;
  const auto round = accepted.begin() + static_cast<std::ptrdiff_t>(round_begins);
  const auto from = std::lower_bound(round, accepted.end() - 1, -1.0);
  return *from < 0 ? static_cast<double>(accepted.end() - from) / -*from : 0;
}

call_history::call_history(const call_log& earlier)
    : first_number_(std::max<std::int64_t>(earlier.total() - calls_remembered, 0) + 1) {
  while (next_number() <= earlier.total()) calls_.push_back({earlier.likely_time_of(next_number())});
}

void call_history::note_call(instant at) {
  calls_.push_back({at});
  if (std::ssize(calls_) <= calls_remembered) return;
  calls_.pop_front();
  ++first_number_;
}

void call_history::note_success(std::int64_t number, std::int64_t at_once) noexcept {
  if (!holds(number)) return;
  record& answered = calls_[index_of(number)];
  if (answered.heard != answer::unknown) return;
  answered.heard = answer::accepted;
  answered.at_once = static_cast<std::uint16_t>(at_once);
}

void call_history::note_refusal(std::int64_t number) noexcept {
  if (holds(number)) calls_[index_of(number)].heard = answer::refused;
}

std::size_t call_history::index_of(std::int64_t number) const noexcept {
  return static_cast<std::size_t>(std::clamp(number, first_number_, next_number() - 1) - first_number_);
}

evidence call_history::gather(std::int64_t first, std::int64_t refused, std::int64_t at_once,
                              std::optional<ticks> stated_wait, instant now) const {
  evidence found;
  const instant origin = time_of(refused);
  const std::size_t begin = index_of(first);
  const std::size_t end = index_of(refused);
  for (std::size_t index = 0; index < end; ++index) {
    const record& made = calls_[index];
    if (made.heard == answer::refused) continue;
    found.accepted.push_back(seconds_in(made.at - origin));
    if (index < begin) {
      ++found.round_begins;
    } else {
      found.most_at_once = std::max<double>(found.most_at_once, made.at_once);
    }
  }
  found.at_once = static_cast<double>(at_once);
  // Those that it ran beside were accepted, even if they have yet to say so.
  found.most_at_once = std::max(found.most_at_once, found.at_once - 1);
  // Before the first refusal nobody took notes. If calls had come and gone, as many probably ran at once.
  const auto lately = found.accepted.end() - std::ranges::lower_bound(found.accepted, -1.0);
  if (first == 0 && lately > at_once) found.most_at_once = found.at_once;

  find_reopening(found, end, now);
  if (stated_wait) apply_stated_wait(found, seconds_in(*stated_wait));
  return found;
}

void call_history::find_reopening(evidence& found, std::size_t refused, instant now) const noexcept {
  const instant origin = calls_[refused].at;
  std::size_t next = refused + 1;
  for (; next < calls_.size() && calls_[next].heard == answer::refused; ++next) {
    found.shut_until = seconds_in(calls_[next].at - origin);
  }
  const bool was_accepted = next < calls_.size() && calls_[next].heard == answer::accepted;
  found.said_open_by = found.seen_open_by = seconds_in((was_accepted ? calls_[next].at : now) - origin);
}

}  // namespace weir::detail
