#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include <weir/detail/units.hpp>
#include <weir/error.hpp>
#include <weir/shared_limit.hpp>

// The part of <weir/redis.hpp> that needs no Asio.

namespace weir {

/// Paths of PEM files, for a `rediss://` URL.
struct redis_tls {
  /// The authorities to trust, in place of the system's.
  std::string cacert{};
  /// A client certificate, with its chain.
  std::string cert{};
  /// Its private key, unless `cert` holds that too.
  std::string key{};
};

struct redis_options {
  /// What a dead process held comes back within this time. From 100 ms to 24 h.
  detail::duration lease = std::chrono::seconds{15};
  /// Once Redis has been away for this long, whatever needs it fails with `errc::unavailable`.
  detail::duration give_up_after = std::chrono::seconds{60};
  /// Told of lost and regained connections and of lost leases, on a thread of weir's. It must not block.
  /// By default, prints one line on standard error.
  std::function<void(std::string_view)> on_notice{};
  /// For stores only: look, and change nothing.
  bool read_only = false;
  redis_tls tls{};
};

/// Limits that hold across every queue that names the same server, database and NAME. Connects at once.
/// Throws `weir::error` with `errc::unavailable`, or `std::invalid_argument` for a bad URL or options.
[[nodiscard]] shared_limit redis_limit(std::string_view url, redis_options options = {});

}  // namespace weir
