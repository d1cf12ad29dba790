#include "system/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fmt/core.h>

namespace cli {
namespace {

// After a failed call: whether to make it again. Whoever shares a descriptor may have made it non-blocking.
bool should_repeat(int number, short readiness) noexcept {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd awaited{number, readiness, 0};
  ::poll(&awaited, 1, -1);
  return true;
}

}  // namespace

bell::bell() : event_(own(::eventfd(0, EFD_CLOEXEC), "make an event")) {}

void bell::ring() const noexcept { ::eventfd_write(event_.get(), 1); }

void fail_to(std::string_view action, exit_code code) {
  const std::string reason = std::generic_category().message(errno);
  throw fatal_error(code, fmt::format("cannot {}: {}", action, reason));
}

descriptor own(int made, std::string_view action, exit_code code) {
  if (made < 0) fail_to(action, code);
  return descriptor{made};
}

pipe_ends make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("make a pipe");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

std::size_t read_some(int from, std::span<char> into, std::string_view name, exit_code code) {
  for (;;) {
    const ssize_t got = ::read(from, into.data(), into.size());
    if (got >= 0) return static_cast<std::size_t>(got);
    if (!should_repeat(from, POLLIN)) fail_to(fmt::format("read {}", name), code);
  }
}

void write_all(int to, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(to, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (!should_repeat(to, POLLOUT)) {
      fail_to(fmt::format("write to {}", name));
    }
  }
}

bool is_regular_file(int number) noexcept {
  struct stat status{};
  return ::fstat(number, &status) == 0 && S_ISREG(status.st_mode);
}

std::uint64_t write_offset(int number) noexcept {
  struct stat status{};
  if (::fstat(number, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return static_cast<std::uint64_t>(overwrites_a_file(number) ? ::lseek(number, 0, SEEK_CUR)
                                                              : status.st_size);
}

std::optional<char> last_byte_written(int number) {
  const auto offset = static_cast<off_t>(write_offset(number));
  if (offset == 0) return std::nullopt;
  // A shell opens the file for writing only.
  const descriptor file{::open(fmt::format("/proc/self/fd/{}", number).c_str(), O_RDONLY | O_CLOEXEC)};
  char byte = 0;
  return ::pread(file.get(), &byte, 1, offset - 1) == 1 ? std::optional{byte} : std::nullopt;
}

bool overwrites_a_file(int number) noexcept {
  return is_regular_file(number) && (::fcntl(number, F_GETFL) & O_APPEND) == 0;
}

void reserve_standard_descriptors() {
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(standard, F_GETFD) >= 0) continue;
    if (::open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) fail_to("open /dev/null");
  }
}

void ignore_write_signals() noexcept {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

std::int64_t raise_descriptor_limit(std::int64_t wanted) {
  rlimit open_files{};
  ::getrlimit(RLIMIT_NOFILE, &open_files);
  // No further than needed, since children inherit it.
  const rlimit raised{std::clamp(static_cast<rlim_t>(wanted), open_files.rlim_cur, open_files.rlim_max),
                      open_files.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) open_files = raised;
  return static_cast<std::int64_t>(std::min<rlim_t>(open_files.rlim_cur, INT32_MAX));
}

}  // namespace cli
