#pragma once

// Numbers as they are typed. Each parser throws `std::invalid_argument`, saying what it expected.

#include <string_view>

#include "options.hpp"

namespace cli {

int parse_count(std::string_view text, int least);

/// `250ms`, `2s`, `1.5m`, `1h`, or a bare number of seconds. At most a year.
seconds parse_duration(std::string_view text);

seconds parse_positive_duration(std::string_view text);

/// `N/s`, `N/m`, `N/h` or `N/10s`.
rate parse_rate(std::string_view text);

}  // namespace cli
