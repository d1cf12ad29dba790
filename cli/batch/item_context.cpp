#include "batch/item_context.hpp"

#include <fmt/core.h>

#include "output/live_line.hpp"

namespace cli {

void item_context::begin_attempt() {
  using std::chrono::milliseconds;
  const bool is_retry = ended.last.number != 0 && !ended.last.was_throttled;
  ended = {.last = {.number = ended.last.number + 1, .key = key},
           .started = std::chrono::floor<milliseconds>(std::chrono::system_clock::now()),
           .page = page,
           .retries = ended.retries + (is_retry ? 1 : 0),
           .throttles = ended.throttles};
  attempt_began = std::chrono::steady_clock::now();
  is_printed = false;
  waiting.reset();
}

void item_context::end_attempt(const weir::result<void>& made) {
  ended.took =
      std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - attempt_began);
  if (made) {
    ended.status = ending::ok;
  } else if (made.error().code() == weir::errc::throttled) {
    const std::optional<seconds> asked = ended.last.retry_after;
    ended.error = fmt::format("throttled by {}{}", status_of(ended.last),
                              asked ? ", told to wait " + spoken(*asked) : "");
  } else {
    ended.error = made.error().message();
  }
  if (ended.last.was_throttled) ++ended.throttles;
  ended.last.headers = {};
  // It may have long to wait, for a retry or for its turn.
  ended.last.out.limit_memory();
  ended.last.err.limit_memory();
}

void item_context::turn_page() {
  ++page;
  ended = {.error = fmt::format("it stopped after page {}", page),
           .page = page,
           .retries = ended.retries,
           .throttles = ended.throttles};
}

void item_context::conclude(const weir::failure& failed) {
  waiting.reset();
  switch (static_cast<weir::errc>(failed.code().value())) {
    case weir::errc::timed_out:
      ended.status = ending::timeout;
      ended.error = "timeout after " + spoken(ended.took);
      break;
    case weir::errc::throttled: ended.status = ending::throttled; break;
    case weir::errc::cancelled:
    case weir::errc::closed:
    case weir::errc::unavailable:
      ended.status = ending::interrupted;
      if (ended.error.empty()) ended.error = "its success could not be recorded";
      break;
    default:
      ended.status = ended.last.timed_out ? ending::timeout : ending::failed;
      ended.error = failed.message();
      break;
  }
}

}  // namespace cli
