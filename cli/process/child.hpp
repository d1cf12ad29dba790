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

  struct exit_report {
    int wait_status = 0;
    bool was_stopped = false;      // By us, before it had exited.
    bool wanted_terminal = false;  // The reason for that stop.
    bool left_processes = false;
  };

  child(const asio::any_io_executor& loop, launched started);

  /// Passes its output on until it has ended. If `sink` throws, the group is killed first.
  asio::awaitable<exit_report> wait(output_sink sink, std::stop_token stop);

 private:
  enum class stage : std::uint8_t {
    running,
    lingering,    // It has exited, and its pipes are still open.
    draining,     // Nobody holds the pipes, but the sink has yet to take the rest.
    terminating,  // The group got SIGTERM.
    killed,
  };

  asio::awaitable<void> drain(stream which, const output_sink& sink);
  asio::awaitable<void> wait_for_group();
  void poll_leader();
  [[nodiscard]] clock::time_point next_poll() const;
  void advance(bool is_stop_requested);
  void enter(stage next, clock::duration longest);
  void terminate(clock::duration grace);
  [[nodiscard]] bool is_output_held_open();

  guardian::entry group_;
  asio::posix::stream_descriptor process_;  // Not open where the system gives no pidfd.
  std::array<asio::posix::stream_descriptor, 2> pipes_;
  wakeup changed_;
  stage stage_ = stage::running;
  clock::time_point deadline_ = clock::time_point::max();
  int open_pipes_ = 2;
  bool has_exited_ = false;
  bool is_watching_process_ = false;
  std::exception_ptr fault_;
  exit_report report_;
};

}  // namespace cli
