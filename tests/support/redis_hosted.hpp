#pragma once

// Redis as a provider runs it: behind TLS, at a distance, with a replica and Sentinels.

#include <chrono>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include <weir/redis_limit.hpp>

#include "support/redis_proxy.hpp"
#include "support/redis_server.hpp"

namespace weir::test {

/// A private authority, and a certificate from it for 127.0.0.1 that serves for servers and clients alike.
class certificates {
 public:
  certificates();
  certificates(const certificates&) = delete;
  certificates& operator=(const certificates&) = delete;
  ~certificates();

  [[nodiscard]] redis_tls files() const;
  /// For a `redis_server` that takes TLS on `port`, from clients with a certificate.
  [[nodiscard]] std::vector<std::string> server_arguments(int port) const;

 private:
  std::filesystem::path folder_;
};

/// A primary, a replica and three Sentinels, all over TLS. It is made once they know each other.
class hosted_redis {
 public:
  /// The primary and the replica are `round_trip` away, also from each other.
  explicit hosted_redis(std::chrono::milliseconds round_trip);

  [[nodiscard]] std::string url() const;
  [[nodiscard]] redis_tls tls() const { return certificates_.files(); }

  /// The one that the Sentinels name just now.
  [[nodiscard]] redis_server& primary();
  /// Kills the primary, and returns once the Sentinels have named the other.
  void fail_over();

 private:
  struct node {
    node(const certificates& trusted, std::chrono::milliseconds round_trip,
         std::vector<std::string> arguments);

    int tls_port = free_port();
    delay_proxy proxy;
    redis_server server;
  };

  certificates certificates_;
  std::deque<node> servers_;
  std::deque<redis_server> sentinels_;
  std::string sentinel_hosts_;
};

}  // namespace weir::test
