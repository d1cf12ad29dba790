#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "local/limit_change.hpp"

namespace weir::detail::local {

[[nodiscard]] std::string encode_changes(std::span<const limit_change> changes);

/// Nothing if the bytes are damaged.
[[nodiscard]] std::optional<std::vector<limit_change>> decode_changes(std::string_view bytes);

}  // namespace weir::detail::local
