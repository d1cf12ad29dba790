#pragma once

#include <string>

#include "http/http_options.hpp"
#include "http/request.hpp"

namespace cli {

/// The curl command that makes the same request, for `--dry-run`. The headers in a file stay there.
[[nodiscard]] std::string curl_command(const http_options& options, const request_settings& settings,
                                       const request& asked);

}  // namespace cli
