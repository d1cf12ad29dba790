#include "system/interrupts.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "output/report.hpp"
#include "process/child.hpp"

namespace cli {
namespace {

// Once the children are dead, only a reader that does not read our output can be holding us up.
constexpr std::chrono::milliseconds longest_stop = child::time_to_stop + std::chrono::seconds{2};

descriptor capture_signals() {
  sigset_t captured;
  sigemptyset(&captured);
  sigaddset(&captured, SIGINT);
  sigaddset(&captured, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &captured, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // A closed pipe is an error to report.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // And so is a file that has grown too large.
  return own(::signalfd(-1, &captured, SFD_CLOEXEC), "watch for signals");
}

}  // namespace

interrupts::interrupts(std::function<void()> wind_down, std::function<void()> stop)
    : signals_(capture_signals()),
      listener_(&interrupts::listen, this, std::move(wind_down), std::move(stop)) {}

interrupts::~interrupts() {
  done_.ring();
  listener_.join();
}

std::optional<exit_code> interrupts::received() const noexcept {
  const exit_code code = received_;
  return code == exit_code::success ? std::nullopt : std::optional{code};
}

void interrupts::listen(const std::function<void()>& wind_down, const std::function<void()>& stop) {
  std::array<pollfd, 2> watched{{{done_.get(), POLLIN, 0}, {signals_.get(), POLLIN, 0}}};
  for (;;) {
    if (::poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[0].revents != 0) return;
    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) < 0) continue;

    const exit_code code = signal.ssi_signo == SIGINT ? exit_code::interrupted : exit_code::terminated;
    if (received_.exchange(code) != exit_code::success || code == exit_code::terminated) break;
    wind_down();
    say("interrupted: waiting for the running items; press Ctrl-C again to stop them");
  }
  stop();
  if (::poll(watched.data(), 1, static_cast<int>(longest_stop.count())) == 0) {
    std::_Exit(static_cast<int>(received_.load()));
  }
}

}  // namespace cli
