#pragma once

#include <string>

#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/spool.hpp"

namespace cli {

/// One short line for a status that is no success, with the start of a small textual body. Servers echo what
/// they were sent, so any word of the URL, the headers or the credentials that could be a secret is masked.
[[nodiscard]] std::string explain_status(const reply& got, const request_settings& settings,
                                         const request& asked, const spool& body);

}  // namespace cli
