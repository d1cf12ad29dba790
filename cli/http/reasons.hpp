#pragma once

#include <string>
#include <string_view>

#include "http/reply.hpp"
#include "http/request.hpp"

namespace cli {

/// Adds to the `reason` for a failed reply what its JSON, XML or plain-text body says. The known
/// secrets are already masked in `body`. Since this line goes to logs, any other word of the URL, the headers
/// or the credentials that could be a secret is masked too.
[[nodiscard]] std::string explain_status(std::string reason, const reply& got,
                                         const request_settings& settings, const request& asked,
                                         std::string_view body);

}  // namespace cli
