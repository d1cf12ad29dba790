#pragma once

#include <string>

namespace weir::http::impl {

/// Such as "HTTP 404 Not Found".
[[nodiscard]] std::string status_line(int status);

}  // namespace weir::http::impl
