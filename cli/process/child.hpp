#pragma once

#include <array>
#include <chrono>
#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>

#include <asio/posix/stream_descriptor.hpp>

#include "output/console.hpp"
#include "process/launcher.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// A running command and its process group.
class child {
 public:
  /// Between SIGTERM and SIGKILL.
  static constexpr std::chrono::seconds time_to_stop{5};

  /// No more of that stream is read until it completes.
  using output_sink = std::function<asio::awaitable<void>(stream, std::string_view)>;

  struct farewell {
    int wait_status = 0;
    bool was_stopped = false;
    bool left_processes = false;
  };

  child(const asio::any_io_executor& loop, launched started);

  /// Passes its output on until it has ended. If `sink` throws, the group is killed first.
  asio::awaitable<farewell> see_out(output_sink sink, std::stop_token stop);

 private:
  enum class stage : std::uint8_t { running, lingering, draining, terminating, killed };

  asio::awaitable<void> drain(stream which, const output_sink& sink);
  asio::awaitable<void> outlast_group();
  void react(bool is_stop_requested);
  void enter(stage next, clock::duration longest);
  void terminate(clock::duration patience);
  [[nodiscard]] bool is_output_held_open();

  guardian::entry group_;
  asio::posix::stream_descriptor process_;
  std::array<asio::posix::stream_descriptor, 2> pipes_;
  wakeup changed_;
  stage stage_ = stage::running;
  clock::time_point deadline_ = clock::time_point::max();
  bool has_exited_ = false;
  std::exception_ptr fault_;
  farewell farewell_;
};

}  // namespace cli
