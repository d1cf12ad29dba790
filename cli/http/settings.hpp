#pragma once

#include <string>

#include "http/http_options.hpp"
#include "http/request.hpp"
#include "input/text_template.hpp"

namespace cli {

/// That of `-X`, or the one that the other options imply.
[[nodiscard]] std::string method_of(const http_options& options);

/// All but the saved headers. Throws `fatal_error` for options that conflict or cannot be used.
[[nodiscard]] request_settings settings_of(const http_options& options);

/// Throws `fatal_error` if no item could make it an http or https URL.
void check_url(const text_template& url);

}  // namespace cli
