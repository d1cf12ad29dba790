#include "process/child.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <utility>

#include <asio/co_spawn.hpp>

#include "process/process_group.hpp"

namespace cli {
namespace {

// How long background processes may keep the output open after the command has gone, and then to stop.
constexpr std::chrono::seconds time_to_linger{1};

std::string read_ready(int pipe) {
  std::array<char, std::size_t{64} << 10> buffer;
  return {buffer.data(), read_some(pipe, buffer, "a command's output")};
}

}  // namespace

child::child(const asio::any_io_executor& loop, launched started)
    : group_(std::move(started.group)),
      process_(loop),
      pipes_{asio::posix::stream_descriptor{loop, started.out.release()},
             asio::posix::stream_descriptor{loop, started.err.release()}},
      changed_(loop) {
  if (started.process.is_open()) process_.assign(started.process.release());
}

asio::awaitable<child::exit_report> child::wait(output_sink sink, std::stop_token stop) {
  const std::stop_callback on_stop{stop, [this] { changed_.notify(); }};
  if (process_.is_open()) {
    is_watching_process_ = true;
    process_.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code /*never cancelled*/) {
      has_exited_ = true;
      is_watching_process_ = false;
      changed_.notify();
    });
  }
  for (const stream which : {stream::out, stream::err}) {
    asio::co_spawn(process_.get_executor(), drain(which, sink), [this](const std::exception_ptr& thrown) {
      if (thrown) fault_ = thrown;
      --open_pipes_;
      changed_.notify();
    });
  }

  while (open_pipes_ > 0 || !has_exited_ || is_watching_process_) {
    advance(stop.stop_requested());
    co_await changed_.wait(std::min(deadline_, next_poll()));
    if (!has_exited_) poll_leader();
  }

  // The leader is reaped last, because the group's id may be reused once it has no member.
  const pid_t leader = *group_;
  if (stage_ != stage::terminating) group_.reset();
  TEMP_FAILURE_RETRY(::waitpid(leader, &report_.wait_status, 0));
  if (group_) co_await wait_for_group();
  if (fault_) std::rethrow_exception(fault_);
  co_return report_;
}

// The system suspends a background group that reads the terminal or changes its settings. A pidfd does not
// report that.
void child::poll_leader() {
  siginfo_t found{};
  ::waitid(P_PID, static_cast<id_t>(*group_), &found, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
  if (found.si_pid == 0) return;
  if (found.si_code != CLD_STOPPED) {
    has_exited_ = true;
  } else if (found.si_status == SIGTTIN || found.si_status == SIGTTOU) {
    report_.wanted_terminal = true;
  }
}

clock::time_point child::next_poll() const {
  if (has_exited_) return clock::time_point::max();
  const bool is_exit_likely = open_pipes_ == 0 && !process_.is_open();
  return clock::now() + std::chrono::milliseconds{is_exit_likely ? 2 : 250};
}

// Members that hold none of our pipes get their time to stop too.
asio::awaitable<void> child::wait_for_group() {
  using namespace std::chrono_literals;
  for (auto pause = 2ms; has_live_member(*group_); pause = std::min(2 * pause, 200ms)) {
    if (clock::now() >= deadline_) {
      signal_group(*group_, SIGKILL);
      break;
    }
    co_await changed_.wait(std::min(deadline_, clock::now() + pause));
  }
  group_.reset();
}

asio::awaitable<void> child::drain(stream which, const output_sink& sink) {
  asio::posix::stream_descriptor& pipe = pipes_.at(static_cast<std::size_t>(which));
  std::error_code closed_by_us;
  while (pipe.is_open()) {
    co_await pipe.async_wait(asio::posix::descriptor_base::wait_read,
                             asio::redirect_error(asio::use_awaitable, closed_by_us));
    // Asio may report readiness that an earlier read has used up.
    pollfd state{pipe.native_handle(), POLLIN, 0};
    if (!pipe.is_open() || ::poll(&state, 1, 0) <= 0) continue;
    if ((state.revents & POLLIN) == 0) co_return;
    const std::string bytes = read_ready(state.fd);
    co_await sink(which, bytes);
  }
}

void child::advance(bool is_stop_requested) {
  const bool is_due = deadline_ != clock::time_point::max() && clock::now() >= deadline_;
  if (stage_ == stage::killed) return;
  if (fault_ || (stage_ == stage::terminating && is_due)) {
    signal_group(*group_, SIGKILL);
    for (auto& pipe : pipes_) pipe.close();  // Whoever still holds one has left the group.
    return enter(stage::killed, {});
  }
  if (stage_ == stage::running && has_exited_) {
    enter(stage::lingering, time_to_linger);
  } else if (stage_ == stage::running && (is_stop_requested || report_.wanted_terminal)) {
    report_.was_stopped = true;
    terminate(time_to_stop);
  } else if (stage_ == stage::lingering && is_due) {
    report_.left_processes = is_output_held_open();
    report_.left_processes ? terminate(time_to_linger) : enter(stage::draining, {});
  }
}

void child::enter(stage next, clock::duration longest) {
  stage_ = next;
  deadline_ = longest == clock::duration::zero() ? clock::time_point::max() : clock::now() + longest;
}

void child::terminate(clock::duration grace) {
  signal_group(*group_, SIGTERM);
  signal_group(*group_, SIGCONT);  // A suspended process would not act on SIGTERM.
  enter(stage::terminating, grace);
}

// Otherwise the pipes are only waiting for a slow sink.
bool child::is_output_held_open() {
  return std::ranges::any_of(pipes_, [](asio::posix::stream_descriptor& pipe) {
    pollfd state{pipe.native_handle(), 0, 0};
    return ::poll(&state, 1, 0) == 0;
  });
}

}  // namespace cli
