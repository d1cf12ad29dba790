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

void printer::submit(request next) {
  waiting_.push_back(std::move(next));
  // Posted, so that the handlers that are ready now share one batch.
  if (!std::exchange(is_busy_, true)) asio::post(loop_, [this] { start_batch(); });
}

void printer::start_batch() {
  batch_.swap(waiting_);
  if (!thread_) thread_.emplace(1);
  asio::post(*thread_, [this] {
    write_batch();
    asio::post(loop_, [this] { finish_batch(); });
  });
}

void printer::write_batch() noexcept {
  const auto attempt = [&](const writing& write) {
    try {
      write(console_);
    } catch (const fatal_error& lost) {
      if (!loss_) loss_ = lost;
    }
  };
  for (const request& each : batch_) attempt(each.write);
  attempt(&console::flush);
}

void printer::finish_batch() {
  if (loss_ && !std::exchange(has_lost_output_, true)) on_lost(*loss_);
  for (const request& each : batch_) {
    if (each.then) each.then(!has_lost_output_);
  }
  batch_.clear();
  is_busy_ = !waiting_.empty();
  if (is_busy_) start_batch();
}

}  // namespace cli
