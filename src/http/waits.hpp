#pragma once

// How long a refusal says to wait.

#include <optional>
#include <span>

#include <weir/http.hpp>

#include "http/body.hpp"
#include "http/times.hpp"

namespace weir::http::impl {

/// From `Retry-After` or `retry-after-ms`.
[[nodiscard]] std::optional<seconds> wait_in_headers(const reply& got);

[[nodiscard]] std::optional<seconds> wait_in_body(const reply& got, const body_fields& body);

/// Until the last of the windows that are used up has ended. A bucket that refills has room much sooner.
[[nodiscard]] std::optional<seconds> wait_for_quotas(std::span<const quota> quotas) noexcept;

}  // namespace weir::http::impl
