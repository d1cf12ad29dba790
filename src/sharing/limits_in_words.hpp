#pragma once

#include <string>

#include <weir/options.hpp>

namespace weir::detail {

/// Such as "1.03 s", exactly and in any locale.
[[nodiscard]] std::string in_seconds(ticks length);

/// All that the members of a shared limit must agree on. It is the same for the same rates in any order.
[[nodiscard]] std::string limits_in_words(const queue_options& limits);

}  // namespace weir::detail
