#include "output/printer.hpp"

#include <optional>
#include <utility>

#include <asio/post.hpp>

#include "system/wakeup.hpp"

namespace cli {

asio::awaitable<bool> printer::print(writing write) {
  wakeup done{loop_};
  std::optional<bool> was_written;
  submit({std::move(write), [&](bool written) {
            was_written = written;
            done.notify();
          }});
  while (!was_written) co_await done.wait();
  co_return *was_written;
}

void printer::print_later(writing write) { submit({std::move(write), nullptr}); }

void printer::say(std::string message) {
  print_later([message = std::move(message)](console& to) { to.say(message); });
}

void printer::submit(order next) {
  waiting_.push_back(std::move(next));
  // Posted, so that the handlers that are ready now share one hand-over.
  if (!std::exchange(is_busy_, true)) asio::post(loop_, [this] { hand_over(); });
}

void printer::hand_over() {
  in_hand_.swap(waiting_);
  if (!thread_) thread_.emplace(1);
  asio::post(*thread_, [this] {
    write_in_hand();
    asio::post(loop_, [this] { take_back(); });
  });
}

void printer::write_in_hand() noexcept {
  const auto attempt = [&](const writing& write) {
    try {
      write(console_);
    } catch (const fatal_error& lost) {
      if (!loss_) loss_ = lost;
    }
  };
  for (const order& each : in_hand_) attempt(each.write);
  attempt(&console::flush);
}

void printer::take_back() {
  if (loss_ && !std::exchange(has_lost_output_, true)) on_lost(*loss_);
  for (const order& each : in_hand_) {
    if (each.then) each.then(!has_lost_output_);
  }
  in_hand_.clear();
  is_busy_ = !waiting_.empty();
  if (is_busy_) hand_over();
}

}  // namespace cli
