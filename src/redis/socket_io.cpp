#include "redis/socket_io.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "redis/fault.hpp"

namespace weir::detail::redis {
namespace {

void throw_unless_interrupted(int code) {
  if (code == EINTR) return;
  throw fault(fault::passing, code == EAGAIN ? "no answer in time" : std::generic_category().message(code));
}

}  // namespace

void send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else {
      throw_unless_interrupted(errno);
    }
  }
}

std::size_t receive_some(int socket, std::span<char> into, bool may_wait) {
  for (;;) {
    const ssize_t got = recv(socket, into.data(), into.size(), may_wait ? 0 : MSG_DONTWAIT);
    if (got > 0) return static_cast<std::size_t>(got);
    if (got == 0) throw fault(fault::passing, "it closed the connection");
    if (errno == EAGAIN && !may_wait) return 0;
    throw_unless_interrupted(errno);
  }
}

}  // namespace weir::detail::redis
