#include "batch/monitor.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "output/quoting.hpp"
#include "state/location.hpp"
#include "state/stored_outcome.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t most_repeats_named = 3;
constexpr std::uint64_t many_failures = 10;

bool is_colour_wanted() {
  const char* refusal = ::secure_getenv("NO_COLOR");
  return refusal == nullptr || *refusal == '\0';
}

}  // namespace

monitor::monitor(const batch_options& options, const step& work, const tally& counts,
                 const queue_watch& watch, const item_reader& reader, printer& to)
    : options_(&options),
      work_(&work),
      counts_(&counts),
      watch_(&watch),
      to_(&to),
      has_colour_(is_colour_wanted()) {
  if (options.output.is_quiet || !console::live_columns()) return;
  counter_ = std::jthread{[this, &reader](const std::stop_token& stop) {
    items_in_file_ = reader.count_items(stop).value_or(0);
  }};
}

void monitor::tick(const weir::task_queue& queue, bool is_winding_down) {
  if (options_->output.is_quiet || is_closed_) return;
  if (!is_winding_down) explain_wait(queue);
  show_progress(is_winding_down ? "stopping" : held_by_text());
}

void monitor::note_quotas(const std::vector<weir::quota>& quotas) {
  const auto share_left = [](const weir::quota& each) {
    const auto left = static_cast<double>(std::int64_t{each.remaining});
    return each.limit ? left / static_cast<double>(std::max<std::int64_t>(*each.limit, 1)) : left;
  };
  if (!quotas.empty()) quota_ = std::ranges::min(quotas, {}, share_left);
}

void monitor::note_repeat(const item& input) {
  if (options_->output.is_quiet || counts_->repeats > most_repeats_named) return;
  to_->say("skipped a repeat, since a state runs equal items once: " + shown_name(*work_, input));
}

void monitor::note_earlier_output(std::string_view record) {
  if (!overwrites_output_) return;
  const std::optional<stored_outcome> stored = decode(record);
  if (!stored || stored->notes.unprinted) return;
  if (options_->output.is_json || !stored->ended.last.out.empty()) is_output_missing_ = true;
  if (stored->ended.is_truncated) ++truncated_outputs_;
}

void monitor::close(bool has_met_fatal_error) {
  is_closed_ = true;
  to_->print_later([](console& to) { to.set_live_line(""); });
  const bool sums_up = !options_->output.is_quiet && (!has_met_fatal_error || counts_->ended() != 0);
  if (sums_up) to_->say(counts_->summary(clock::now() - began_, total()));
  if (sums_up && counts_->failed >= many_failures) {
    for (std::string& line : counts_->failures.lines()) to_->say(std::move(line));
  }
  if (is_output_missing_) to_->say(missing_output_warning(*options_, truncated_outputs_));
  if (sums_up && !counts_->is_all_done() && !has_met_fatal_error) {
    to_->say(counts_->advice(*options_, overwrites_output_));
  }
}

std::optional<std::uint64_t> monitor::total() const {
  if (counts_->has_read_all) return counts_->read;
  if (items_in_file_ == 0) return std::nullopt;
  return std::max<std::uint64_t>(items_in_file_, counts_->read);
}

// Without a live line, nothing else would show that weir waits for a quota, or for other processes.
void monitor::explain_wait(const weir::task_queue& tasks) {
  const clock::time_point now = clock::now();
  const std::uint64_t unended = counts_->read - counts_->ended();
  if (std::exchange(ended_when_seen_, counts_->ended()) != counts_->ended() || counts_->running != 0 ||
      unended == 0) {
    stalled_since_ = now;
  }
  if (now < stalled_since_ + 1s || now < next_explanation_) return;
  const weir::queue_stats queue = tasks.stats();
  const bool is_quota_spent = quota_ && std::int64_t{quota_->remaining} == 0;
  if (queue.held_by == weir::hold::quota || (queue.held_by == weir::hold::key && is_quota_spent)) {
    if (std::exchange(has_explained_quota_, true)) return;
    const bool has_reset = quota_ && quota_->reset;
    to_->say(fmt::format(
        "the server's quota is spent; waiting{} until there is more, and keeping within it from here on",
        has_reset ? " up to " + spoken(*quota_->reset) : ""));
  } else if (queue.held_by == weir::hold::shared) {
    to_->say(
        "waiting for the shared limit: other processes hold its slots, have spent its rate, or were "
        "throttled");
  } else if (options_->state && queue.pending != 0 &&
             queue.succeeded + queue.failed + queue.retries + queue.throttles == 0 &&
             (queue.held_by == weir::hold::rate || queue.held_by == weir::hold::throttle ||
              queue.held_by == weir::hold::key)) {
    to_->say("an earlier run has spent the rate, or was told to wait: " + held_by_text());
  } else if (options_->state && is_url(*options_->state) && queue.running + queue.pending == 0) {
    to_->say("waiting for items that other workers hold");
  } else {
    return;
  }
  next_explanation_ = now + 30s;
}

void monitor::show_progress(std::string held_by) {
  const std::optional<std::size_t> columns = console::live_columns();
  if (!columns || is_drawing_.exchange(true)) return;
  const progress now{.done = counts_->succeeded + counts_->repeats + counts_->already_done,
                     .failed = counts_->failed + counts_->already_failed,
                     .running = static_cast<std::uint64_t>(std::max<std::int64_t>(watch_->now().running, 0)),
                     .total = total(),
                     .per_second = pace(),
                     .held_by = std::move(held_by),
                     .quota_left = quota_ ? std::optional<std::int64_t>{quota_->remaining} : std::nullopt,
                     .bytes = work_->bytes_moved()};
  to_->print_later([this, line = live_line(now, *columns, has_colour_)](console& to) {
    is_drawing_ = false;
    to.set_live_line(line);
  });
}

std::string monitor::held_by_text() const {
  const queue_watch::view queue = watch_->now();
  const seconds left = queue.until ? seconds{*queue.until - clock::now()} : seconds{};
  const std::string for_how_long = left >= 1s ? " for " + spoken(left) : "";
  switch (queue.waiting > 0 ? queue.held_by : weir::hold::nothing) {
    case weir::hold::limit: return "held by -j";
    case weir::hold::rate:
      return (options_->limits.rates.empty() ? "held by --cost-rate" : "held by --rate") + for_how_long;
    case weir::hold::key: return (options_->limits.per ? "held by --per" : "held by a host") + for_how_long;
    case weir::hold::shared: return "held by --share";
    case weir::hold::backoff: return "waiting to retry";
    case weir::hold::throttle: return left >= 1s ? "throttled" + for_how_long : "slowed by throttles";
    case weir::hold::quota: return "held by the quota" + for_how_long;
    case weir::hold::outage: return "waiting for the server";
    default:
      return counts_->has_read_all || counts_->read > counts_->ended() + counts_->running
                 ? ""
                 : "waiting for input";
  }
}

// Items a second, over the last ten seconds or the last ten items, whichever took longer. Skipped items are
// left out.
double monitor::pace() {
  const sample now{clock::now(), counts_->ended() - counts_->done_earlier - counts_->repeats};
  if (samples_.empty()) samples_.push_back({began_, 0});
  if (samples_.back().ended != now.ended) samples_.push_back(now);
  while (samples_.size() > 10 && samples_[1].at < now.at - 10s) samples_.pop_front();
  const sample& first = samples_.front();
  return static_cast<double>(now.ended - first.ended) / seconds{now.at - first.at}.count();
}

}  // namespace cli
