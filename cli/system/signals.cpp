#include "system/signals.hpp"

#include <sys/signalfd.h>

#include <csignal>

#include <asio/use_awaitable.hpp>

#include "system/descriptor.hpp"

namespace cli {

signals::signals(const asio::any_io_executor& loop) : pending_(loop) {
  sigset_t captured;
  sigemptyset(&captured);
  for (const int each : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    ::sigaction(each, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&captured, each);
  }
  pthread_sigmask(SIG_BLOCK, &captured, nullptr);
  pending_.assign(own(::signalfd(-1, &captured, SFD_CLOEXEC), "watch for signals").release());
}

asio::awaitable<exit_code> signals::next() {
  signalfd_siginfo received{};
  co_await pending_.async_read_some(asio::buffer(&received, sizeof received), asio::use_awaitable);
  if (received.ssi_signo == SIGHUP) co_return exit_code::hung_up;
  co_return received.ssi_signo == SIGINT ? exit_code::interrupted : exit_code::terminated;
}

}  // namespace cli
