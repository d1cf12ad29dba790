#pragma once

// What `-v` shows.

#include <string>
#include <string_view>

namespace cli {

/// Appends each line of a head, after `direction`, which is `>` or `<`.
void add_to_exchange(char direction, std::string_view head, std::string& exchange);

/// Masks the secrets that only the exchange shows, such as a signature, a cookie or a redirect's token.
[[nodiscard]] std::string masked_exchange(std::string_view exchange);

}  // namespace cli
