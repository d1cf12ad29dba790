#include "batch/tally.hpp"

#include <fmt/core.h>

#include "output/live_line.hpp"
#include "output/quoting.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

// A URL may hold a password.
std::string status_command(const batch_options& options) {
  return "weir status " + (is_url(*options.state) ? "URL" : shell_quoted(*options.state));
}

}  // namespace

void tally::count(const outcome& ended) noexcept {
  if (ended.was_left) return;
  const bool is_worth_retrying = ended.last.number != 0 && ended.last.http_status.value_or(500) >= 500;
  if (ended.status == ending::timeout || (ended.status == ending::failed && is_worth_retrying)) {
    has_retryable_failure = true;
  }
  switch (ended.status) {
    case ending::ok: ++succeeded; break;
    case ending::interrupted: ++interrupted; break;
    default: ++failed; break;
  }
}

void tally::count_skipped(const weir::record& found) noexcept {
  if (found.state == weir::item_state::failed) {
    ++already_failed;
    return;
  }
  ++already_done;
  if (found.is_from_earlier_run) ++done_earlier;
}

std::string tally::summary(seconds took, std::optional<std::uint64_t> total) const {
  std::string text = fmt::format("{} succeeded, {} failed", succeeded, failed);
  const auto add = [&](std::uint64_t items, std::string_view what) {
    if (items != 0) text += fmt::format(", {} {}", items, what);
  };
  add(interrupted, "interrupted");
  add(repeats, repeats == 1 ? "repeat skipped" : "repeats skipped");
  add(already_done, "already done");
  add(already_failed, "already failed");
  add(total.value_or(read) - ended() - interrupted,
      fmt::format("{}left{}", total ? "" : "or more ", was_halted ? " by --halt" : ""));
  text += " in " + spoken(took);
  if (throttles != 0) {
    text += fmt::format("; throttled {}", throttles == 1 ? "once" : fmt::format("{} times", throttles));
  }
  return text;
}

std::string tally::advice(const batch_options& options, bool overwrites_output) const {
  if (!options.state) {
    return fmt::format(
        "{}with --state FILE, running the line again does only what is left",
        has_retryable_failure && options.limits.retries == 0 ? "--retries N tries again; " : "");
  }
  const bool has_only_failures_left = has_read_all && ended() == read;
  std::string text =
      fmt::format("run the same line again{} to {}", overwrites_output ? ", with >> for >," : "",
                  has_only_failures_left ? "retry the failures" : "do what is left");
  if (failed + already_failed == 0) return text;
  return fmt::format("{}; list {} with: {} --failed", text, has_only_failures_left ? "them" : "the failures",
                     status_command(options));
}

std::string missing_output_warning(const batch_options& options, std::uint64_t truncated) {
  const std::string warning = "what earlier runs printed is not printed again, so use >> for >; ";
  const std::string listing = status_command(options) + " --format json";
  if (truncated == 0) return warning + "to get it back: " + listing;
  return fmt::format("{}{} has it, but only the first {} KiB of {}; to get all, run with a new state",
                     warning, listing, most_output_stored >> 10U,
                     truncated == 1 ? "1 long output" : fmt::format("{} long outputs", truncated));
}

}  // namespace cli
