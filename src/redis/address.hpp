#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weir::detail::redis {

struct host_port {
  std::string host;
  std::uint16_t port = 0;

  [[nodiscard]] std::string printable() const;
};

/// What a URL says. It names either a host, or Sentinels and the service whose primary they know.
struct address {
  bool tls = false;
  std::string user{};
  std::string password{};
  std::string host{};
  std::uint16_t port = 6379;
  std::vector<host_port> sentinels{};
  std::string service{};
  std::string sentinel_password{};
  int database = 0;
  std::string name{};

  /// The URL without its credentials, safe for any message or terminal.
  [[nodiscard]] std::string printable() const;

  /// `weir:{NAME}:part`. The name is encoded, so that no two names share a key or break the hash tag.
  [[nodiscard]] std::string key(std::string_view part) const;
};

/// Takes credentials that the URL lacks from WEIR_REDIS_USER, _PASSWORD and _SENTINEL_PASSWORD.
/// Throws `std::invalid_argument`, which quotes nothing of the URL: any part of a bad one may be a password.
[[nodiscard]] address parse_url(std::string_view url);

}  // namespace weir::detail::redis
