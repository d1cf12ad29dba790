#pragma once

#include <string>
#include <string_view>

#include <curl/curl.h>

namespace cli {

/// The reason that the user reads. libcurl's `detail` can name the host or the URL, so little of it is used.
/// Throws `fatal_error` if no request could succeed.
[[nodiscard]] std::string explain_curl_error(CURL* easy, CURLcode code, std::string_view detail);

[[nodiscard]] bool is_broken_connection(CURLcode code) noexcept;

/// Whether another attempt would end in the same way.
[[nodiscard]] bool is_final_curl_error(CURLcode code) noexcept;

}  // namespace cli
