#pragma once

#include <cstddef>
#include <vector>

#include <weir/http.hpp>

#include "http/body.hpp"

namespace weir::http::impl {

inline constexpr std::size_t most_quotas = 16;

/// The quotas that a reply states, in any dialect. What makes no sense, such as a negative count, is left
/// out.
[[nodiscard]] std::vector<quota> stated_quotas(const reply& got, const body_fields& body);

}  // namespace weir::http::impl
