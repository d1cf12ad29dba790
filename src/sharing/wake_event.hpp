#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <system_error>

namespace weir::detail {

/// Lets one thread sleep until a socket is readable, a time has come, or another thread notifies it.
class wake_event {
 public:
  wake_event() {
    if (pipe2(pipe_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  wake_event(const wake_event&) = delete;
  wake_event& operator=(const wake_event&) = delete;
  ~wake_event() { std::ranges::for_each(pipe_, close); }

  /// The pipe never holds more than one byte, so this never blocks.
  void notify() noexcept {
    if (!is_set_.exchange(true) && write(pipe_[1], "", 1) != 1) is_set_ = false;
  }

  /// May return early. A negative `socket` is ignored.
  void wait(int socket, std::chrono::nanoseconds longest) noexcept {
    const auto length = std::max<std::int64_t>(longest.count(), 0);
    const timespec timeout{length / std::nano::den, length % std::nano::den};
    std::array<pollfd, 2> watched{{{pipe_[0], POLLIN, 0}, {socket, POLLIN, 0}}};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    char byte = 0;
    if (watched[0].revents != 0 && read(pipe_[0], &byte, 1) == 1) is_set_ = false;
  }

 private:
  std::array<int, 2> pipe_{};
  std::atomic<bool> is_set_{false};
};

}  // namespace weir::detail
