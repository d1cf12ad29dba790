#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

namespace cli {

/// How one attempt at a request ended, after any redirects.
struct reply {
  std::optional<int> status{};
  /// These two are read only if the status is not a success.
  std::optional<std::chrono::seconds> retry_after{};
  std::string content_type{};

  /// Why there is no whole reply. It holds no part of the request.
  std::string error{};
  bool is_error_final = false;
  bool timed_out = false;

  bool may_have_arrived = false;
  /// The server took the request, and redirected to a GET for its result.
  bool was_accepted = false;
  /// A redirect led to another origin, so some headers or credentials were not sent.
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
