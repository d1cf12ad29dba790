#pragma once

// What an HTTP reply means for the queue. This is no client: it works with any. Link weir::http.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weir/detail/units.hpp>
#include <weir/quota.hpp>
#include <weir/result.hpp>

namespace weir::http {

/// `judge` reads no more of a body than this.
inline constexpr std::size_t most_body_bytes = std::size_t{64} << 10;

struct header {
  std::string_view name;
  std::string_view value;
};

/// Views of a reply, and what is known of its request.
struct reply {
  std::string_view method = "GET";
  /// 0 if no connection could be made.
  int status = 0;
  std::vector<header> headers{};
  /// Unpacked. Its beginning is enough.
  std::string_view body{};
  /// Whether the request is safe to send twice whatever its method, as with an idempotency key.
  bool is_idempotent = false;
  /// Whether the host has served a request. If not, it is not waited for as in an outage.
  bool is_host_up = true;
  std::chrono::system_clock::time_point received = std::chrono::system_clock::now();
};

enum class meaning : std::uint8_t {
  success,
  failure,   ///< The same request would fail again.
  retry,     ///< It may work next time.
  throttle,  ///< The server asks for less traffic.
  outage,    ///< The server is away.
  halt,      ///< No request can succeed for hours, or until somebody acts: a spent quota or a bad token.
};

struct verdict {
  meaning means = meaning::success;
  /// Such as "HTTP 403 Forbidden (rate limit exceeded)". Empty for a success. It quotes nothing of the reply.
  std::string reason{};
  /// For a throttle or a halt: how long the reply says to stay away.
  std::optional<detail::duration> wait{};
  /// For a throttle that states no wait: a pause to start with, where that should not be the queue's default.
  std::optional<detail::duration> guessed_wait{};
  std::vector<quota> quotas{};
  /// Whether the server may have acted on a request that did not succeed.
  bool may_have_taken_effect = false;
  /// False if it may have, and the request is not idempotent.
  bool may_resend = true;
  /// Whether new credentials might help.
  bool rejects_credentials = false;
};

/// Does no I/O, and takes any bytes. It goes by the shape of the reply, never by its host.
[[nodiscard]] verdict judge(const reply& got);

/// As RFC 9110 lists them: GET, HEAD, OPTIONS, TRACE, PUT and DELETE.
[[nodiscard]] bool is_idempotent(std::string_view method) noexcept;

/// What a task should return. A request that may not be resent fails for good, but its throttle or outage
/// still holds the others. A halt is a throttle of a day unless it states a wait, which is above the default
/// `max_pause`, so that the waiting tasks fail without being called.
result<void> to_result(const verdict& judged);

/// Reports the quotas to a `weir::attempt` or a `weir::permit`, and returns `to_result(judged)`.
template <class Attempt>
result<void> apply(const verdict& judged, Attempt& now) {
  for (const quota& each : judged.quotas) now.report(each);
  return to_result(judged);
}

}  // namespace weir::http
