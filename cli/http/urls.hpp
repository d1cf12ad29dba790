#pragma once

// Whole URLs, read by libcurl.

#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// Where a `Location` header leads from `base`, or nothing if that is not a URL.
[[nodiscard]] std::optional<std::string> resolve_location(const std::string& base, std::string_view location);

/// Whether credentials that were meant for `from` may go to `to`: it has the same scheme, host and port, or
/// is the same host's upgrade from http to https on the default ports.
[[nodiscard]] bool may_share_credentials(const std::string& from, const std::string& to);

/// Whether a 301 or 302 says that the same resource has another address, as when it adds https, www or a
/// last slash, and does not point to the result of the request.
[[nodiscard]] bool is_change_of_address(long status, const std::string& from, const std::string& to);

/// Empty if the URL cannot be read.
[[nodiscard]] std::string host_of_url(const std::string& url);

/// One spelling for the URLs that name the same resource. It has no credentials and no fragment.
[[nodiscard]] std::string normalized_url(const std::string& url);

[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace cli
