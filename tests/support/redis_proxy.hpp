#pragma once

#include <chrono>
#include <stop_token>
#include <thread>

namespace weir::test {

/// Puts a server on loopback at a distance: it relays connections, and holds back all bytes for a while.
class delay_proxy {
 public:
  delay_proxy(int server_port, std::chrono::microseconds round_trip);
  delay_proxy(const delay_proxy&) = delete;
  delay_proxy& operator=(const delay_proxy&) = delete;
  ~delay_proxy();

  [[nodiscard]] int port() const { return port_; }

 private:
  void relay(const std::stop_token& stop) const;

  int server_port_;
  std::chrono::microseconds one_way_;
  int listener_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace weir::test
