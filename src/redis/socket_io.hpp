#pragma once

// Bytes to and from a connected socket that has timeouts. These throw `fault`, and raise no SIGPIPE.

#include <cstddef>
#include <span>
#include <string_view>

namespace weir::detail::redis {

void send_all(int socket, std::string_view bytes);

/// Returns how many bytes it read, which is 0 only if there are none and it may not wait.
std::size_t receive_some(int socket, std::span<char> into, bool may_wait);

}  // namespace weir::detail::redis
