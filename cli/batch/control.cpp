#include "batch/control.hpp"

#include <cstdlib>
#include <utility>

#include "process/child.hpp"
#include "system/wakeup.hpp"

namespace cli {
namespace {

// Once the children are dead, only a stuck reader, store or disk can be holding us up.
constexpr std::chrono::seconds longest_stop = child::time_to_stop + std::chrono::seconds{2};

}  // namespace

control::control(printer& to, std::function<void()> start_nothing_more, std::function<void()> cancel)
    : to_(&to), start_nothing_more_(std::move(start_nothing_more)), cancel_(std::move(cancel)) {}

void control::wind_down() {
  if (!std::exchange(is_winding_down_, true)) start_nothing_more_();
}

void control::stop() {
  wind_down();
  cancel_();
}

void control::note_fatal(const std::exception& cause) {
  if (fatal_) return;
  to_->say(cause.what());
  fatal_ = exit_code_for(cause);
}

void control::give_up(const std::exception& cause) {
  note_fatal(cause);
  stop();
}

asio::awaitable<void> control::handle_signals(signals& received) {
  interruption_ = co_await received.next();
  if (interruption_ == exit_code::interrupted) {
    wind_down();
    to_->say("interrupted: waiting for the running items; press Ctrl-C again to stop them");
    interruption_ = co_await received.next();
  }
  stop();
  wakeup never{co_await asio::this_coro::executor};
  co_await never.wait(clock::now() + longest_stop);
  std::_Exit(static_cast<int>(*interruption_));
}

}  // namespace cli
