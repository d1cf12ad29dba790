#pragma once

// The many ways in which a reply names a time.

#include <chrono>
#include <optional>
#include <string_view>

#include <weir/http.hpp>

namespace weir::http::impl {

using seconds = std::chrono::duration<double>;

/// Tells how far away a time is, by the server's own clock.
class server_clock {
 public:
  /// `got` outlives it.
  explicit server_clock(const reply& got) noexcept : got_(&got) {}

  /// Reads seconds from now, epoch seconds or milliseconds, a duration such as `2m59.5s`, RFC 3339 or an HTTP
  /// date. The result is between zero, for a time that has passed, and a century.
  [[nodiscard]] std::optional<seconds> until(std::string_view text) const noexcept;

 private:
  [[nodiscard]] seconds now() const noexcept;

  const reply* got_;
};

}  // namespace weir::http::impl
