#include "process/child.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/core.h>

namespace cli {
namespace {

using clock = std::chrono::steady_clock;

// How long background processes may keep the output open after the command has gone, and then to stop.
constexpr std::chrono::seconds time_to_linger{1};

int milliseconds_until(std::optional<clock::time_point> deadline) {
  if (!deadline) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - clock::now());
  return static_cast<int>(std::max(left, std::chrono::milliseconds::zero()).count());
}

// `poll` skips a negative descriptor. Returns whether this one had its event, which it then no longer awaits.
bool happened(pollfd& event) noexcept {
  if (event.revents != 0) event.fd = -1;
  return event.revents != 0;
}

void collect(pollfd& pipe, spool& into) {
  if (pipe.revents == 0) return;
  std::array<char, std::size_t{64} << 10> buffer;
  const std::size_t got = (pipe.revents & POLLIN) != 0 ? read_some(pipe.fd, buffer, "a command's output") : 0;
  if (got == 0) pipe.fd = -1;
  into.append({buffer.data(), got});
}

std::string fault_in(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status) == 0 ? "" : fmt::format("exit {}", WEXITSTATUS(status));
  const char* name = ::sigabbrev_np(WTERMSIG(status));
  return fmt::format("killed by signal {}{}", WTERMSIG(status),
                     name != nullptr ? fmt::format(" (SIG{})", name) : "");
}

}  // namespace

child::child(guardian::entry group, descriptor out, descriptor err) noexcept
    : group_(std::move(group)), out_(std::move(out)), err_(std::move(err)) {}

child::~child() {
  if (!group_) return;
  signal_group(SIGKILL);
  reap();
}

ending child::wait(spool& out, spool& err, const std::stop_token& stop) {
  // glibc 2.36 declares pidfd_open without C linkage.
  const descriptor process = own(static_cast<int>(::syscall(SYS_pidfd_open, *group_, 0)), "watch a process");
  const bell stop_request;
  const std::stop_callback on_stop{stop, [&] { stop_request.ring(); }};
  std::array<pollfd, 4> events{{{out_.get(), POLLIN, 0},
                                {err_.get(), POLLIN, 0},
                                {process.get(), POLLIN, 0},
                                {stop_request.get(), POLLIN, 0}}};
  auto& [out_pipe, err_pipe, exited, stopped] = events;

  ending ended;
  std::optional<clock::time_point> deadline;
  const auto is_ending = [&] { return ended.was_stopped || ended.left_processes; };
  const auto terminate = [&](std::chrono::seconds patience) {
    signal_group(SIGTERM);
    signal_group(SIGCONT);  // It may have been stopped for touching the terminal.
    deadline = clock::now() + patience;
  };

  while (out_pipe.fd >= 0 || err_pipe.fd >= 0 || exited.fd >= 0) {
    if (milliseconds_until(deadline) == 0) {
      if (is_ending()) break;
      ended.left_processes = true;
      terminate(time_to_linger);
    }
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), milliseconds_until(deadline))) < 0) {
      fail_to("wait for a command");
    }
    collect(out_pipe, out);
    collect(err_pipe, err);
    if (happened(exited) && !is_ending()) deadline = clock::now() + time_to_linger;
    if (happened(stopped) && !is_ending()) {
      ended.was_stopped = true;
      terminate(time_to_stop);
    }
  }
  if (is_ending()) signal_group(SIGKILL);
  ended.fault = fault_in(reap());
  return ended;
}

void child::signal_group(int signal) const noexcept {
  if (::kill(-*group_, signal) != 0 || signal == SIGKILL) {
    ::kill(*group_, signal);  // The leader may have left its group.
  }
}

// Last of all, because the group's id may be reused from then on.
int child::reap() noexcept {
  const pid_t leader = *group_;
  group_.reset();
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(leader, &status, 0));
  return status;
}

}  // namespace cli
