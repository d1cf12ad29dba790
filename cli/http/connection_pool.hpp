#pragma once

#include <unistd.h>

#include <cstdint>

#include "http/curl_handles.hpp"

namespace cli {

/// Open connections that transfers share. libcurl cannot be told to stop using one connection, so weir
/// replaces the whole pool, and the transfers under way finish in the old one. Used on one thread.
class connection_pool {
 public:
  connection_pool() { curl_share_setopt(share_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT); }
  connection_pool(const connection_pool&) = delete;
  connection_pool& operator=(const connection_pool&) = delete;
  ~connection_pool() = default;

  /// The pool must outlive the handle.
  void attach(CURL* easy) {
    set_option(easy, CURLOPT_SHARE, share_.get());
    set_option(easy, CURLOPT_CLOSESOCKETFUNCTION, &close_socket);
    set_option(easy, CURLOPT_CLOSESOCKETDATA, &sockets_closed_);
  }

  [[nodiscard]] std::uint64_t sockets_closed() const noexcept { return sockets_closed_; }

 private:
  static int close_socket(void* count, curl_socket_t socket) {
    ++*static_cast<std::uint64_t*>(count);
    return ::close(socket);
  }

  std::uint64_t sockets_closed_ = 0;
  share_handle share_{allocated(curl_share_init())};
};

}  // namespace cli
