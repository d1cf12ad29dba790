#include "support/redis_proxy.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace weir::test {
namespace {

using relay_clock = std::chrono::steady_clock;

sockaddr_in on_loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return address;
}

// Pairs of sockets, and the bytes that are on their way.
class relayed_sockets {
 public:
  relayed_sockets() = default;
  relayed_sockets(const relayed_sockets&) = delete;
  relayed_sockets& operator=(const relayed_sockets&) = delete;
  ~relayed_sockets() {
    for (const auto& [from, to] : readable_) close(from);
    for (const chunk& each : on_the_way_) {
      if (each.bytes.empty()) close(each.from);
    }
  }

  void accept_from(int listener, int server_port) {
    const int client = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0) return;
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = on_loopback(server_port);
    if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      close(client);
      close(server);
      return;
    }
    const int on = 1;
    for (const int each : {client, server}) setsockopt(each, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    readable_.insert({{client, server}, {server, client}});
  }

  void read_from(int from, relay_clock::time_point due) {
    const auto found = readable_.find(from);
    if (found == readable_.end()) return;
    const int to = found->second;
    std::array<char, 65536> buffer;
    const ssize_t size = recv(from, buffer.data(), buffer.size(), 0);
    if (size > 0) {
      return on_the_way_.push_back({due, from, to, {buffer.data(), static_cast<std::size_t>(size)}});
    }
    for (const int each : {from, to}) {
      readable_.erase(each);
      on_the_way_.push_back({due, each, -1, ""});
    }
  }

  void deliver(relay_clock::time_point now) {
    for (; next_due() <= now; on_the_way_.pop_front()) {
      const chunk& next = on_the_way_.front();
      next.bytes.empty() ? close(next.from)
                         : send(next.to, next.bytes.data(), next.bytes.size(), MSG_NOSIGNAL);
    }
  }

  [[nodiscard]] relay_clock::time_point next_due() const {
    return on_the_way_.empty() ? relay_clock::time_point::max() : on_the_way_.front().due;
  }

  void watch(std::vector<pollfd>& into) const {
    for (const auto& [from, to] : readable_) into.push_back({from, POLLIN, 0});
  }

 private:
  struct chunk {
    relay_clock::time_point due;
    int from;
    int to;
    std::string bytes;  // None means that `from` is to be closed.
  };

  std::map<int, int> readable_;
  std::deque<chunk> on_the_way_;
};

}  // namespace

delay_proxy::delay_proxy(int server_port, std::chrono::microseconds round_trip)
    : server_port_(server_port),
      one_way_(round_trip / 2),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = on_loopback(0);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || getsockname(listener_, generic, &size) != 0 ||
      listen(listener_, SOMAXCONN) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread{[this](const std::stop_token& stop) { relay(stop); }};
}

delay_proxy::~delay_proxy() {
  thread_ = {};
  close(listener_);
}

void delay_proxy::relay(const std::stop_token& stop) const {
  using std::chrono::nanoseconds;
  relayed_sockets sockets;
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_, POLLIN, 0}};
    sockets.watch(watched);
    const timespec timeout{0, std::clamp<nanoseconds>(sockets.next_due() - relay_clock::now(), nanoseconds{0},
                                                      std::chrono::milliseconds{50})
                                  .count()};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    const relay_clock::time_point now = relay_clock::now();
    for (const pollfd& each : watched) {
      if (each.revents != 0) sockets.read_from(each.fd, now + one_way_);
    }
    if (watched.front().revents != 0) sockets.accept_from(listener_, server_port_);
    sockets.deliver(now);
  }
}

}  // namespace weir::test
