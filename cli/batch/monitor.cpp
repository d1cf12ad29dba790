#include "batch/monitor.hpp"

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

bool is_colour_wanted() {
  const char* refusal = ::secure_getenv("NO_COLOR");
  return refusal == nullptr || *refusal == '\0';
}

}  // namespace

monitor::monitor(const batch_options& options, const tally& counts, const item_reader& reader, printer& to)
    : options_(&options), counts_(&counts), to_(&to), has_colour_(is_colour_wanted()) {
  if (options.output.is_quiet || !console::live_columns()) return;
  counter_ = std::jthread{[this, &reader](const std::stop_token& stop) {
    items_in_file_ = reader.count_items(stop).value_or(0);
  }};
}

void monitor::tick(const weir::queue_stats& queue, bool is_winding_down) {
  if (options_->output.is_quiet || is_closed_) return;
  if (!is_winding_down) explain_wait(queue);
  show_progress(is_winding_down ? "stopping" : held_by_text(queue.held_by));
}

void monitor::note_throttle(const attempt& refused, std::string_view key) {
  const seconds pause = refused.retry_after ? seconds{*refused.retry_after} : 1s;
  if (options_->output.is_quiet || pause > options_->limits.max_pause) return;
  // Requests that were refused together make one pause.
  const clock::time_point ends = clock::now() + std::chrono::round<clock::duration>(pause);
  if (key == paused_key_ && ends < pause_ends_ + 1s) return;
  pause_ends_ = ends;
  paused_key_ = key;
  to_->say(fmt::format("throttled by HTTP {}: pausing{} for {}{} (attempt {})",
                       refused.http_status.value_or(0), key.empty() ? "" : " " + shortened(key),
                       spoken(pause), refused.retry_after ? "" : " or more", refused.number));
}

void monitor::note_repeat(const step& work, const item& input) {
  if (options_->output.is_quiet || counts_->repeats > most_repeats_named) return;
  to_->say("skipped a repeat, since a state runs equal items once: " + shown_name(work, input));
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
  const bool sums_up = !options_->output.is_quiet && !(has_met_fatal_error && counts_->ended() == 0);
  if (sums_up) to_->say(counts_->summary(clock::now() - began_, total()));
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

// Without a live line, nothing else would show that weir waits for other processes.
void monitor::explain_wait(const weir::queue_stats& queue) {
  const clock::time_point now = clock::now();
  const std::uint64_t unended = counts_->read - counts_->ended();
  if (std::exchange(ended_when_seen_, counts_->ended()) != counts_->ended() || counts_->running != 0 ||
      unended == 0) {
    stalled_since_ = now;
  }
  if (now < stalled_since_ + 1s || now < next_explanation_) return;
  if (queue.held_by == weir::hold::shared) {
    to_->say(
        "waiting for the shared limit: other processes hold its slots, have spent its rate, or were "
        "throttled");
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
                     .running = counts_->running,
                     .total = total(),
                     .per_second = pace(),
                     .held_by = std::move(held_by)};
  to_->print_later([this, line = live_line(now, *columns, has_colour_)](console& to) {
    is_drawing_ = false;
    to.set_live_line(line);
  });
}

std::string monitor::held_by_text(weir::hold cause) const {
  const seconds pause_left = pause_ends_ - clock::now();
  switch (cause) {
    case weir::hold::limit: return "held by -j";
    case weir::hold::rate: return "held by --rate";
    case weir::hold::key: return "held by --per";
    case weir::hold::shared: return "held by --share";
    case weir::hold::backoff: return "waiting to retry";
    case weir::hold::throttle:
      return pause_left > 0s ? "throttled for " + spoken(pause_left) : "slowed by throttles";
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
