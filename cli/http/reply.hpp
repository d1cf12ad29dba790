#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <weir/http.hpp>

namespace cli {

enum class connection_fault : std::uint8_t { none, not_made, broken };

/// How one attempt at a request ended, after any redirects.
struct reply {
  /// Views of `header_lines`.
  [[nodiscard]] std::vector<weir::http::header> headers() const;
  /// The first of that name, or else empty.
  [[nodiscard]] std::string_view header(std::string_view name) const noexcept;

  std::optional<int> status{};
  std::string header_lines{};
  /// Where the last redirect led. Empty if there was none.
  std::string redirected_to{};
  /// For `-v`: the header lines that were sent and received, not yet masked.
  std::string exchange{};

  /// Why there is no whole reply. It holds no part of the request.
  std::string error{};
  bool is_error_final = false;
  bool timed_out = false;
  connection_fault connection = connection_fault::none;

  bool may_have_arrived = false;
  /// The server took the request, and redirected to a GET for its result.
  bool was_accepted = false;
  /// A redirect or a next page led to another origin, so some headers or credentials were not sent.
  bool lacked_secrets = false;
};

/// A part of the reply is missing. Unlike an `item_error`, this may not happen again on a retry.
class incomplete_reply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr bool is_success(long status) noexcept { return status >= 200 && status < 300; }
constexpr bool is_redirect(long status) noexcept {
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

}  // namespace cli
