#pragma once

#include <chrono>

#include "redis/address.hpp"
#include "redis/connection.hpp"

namespace weir::detail::redis {

/// Asks the Sentinels of `service` in turn for its primary, and connects to that. Throws `fault`.
[[nodiscard]] connection connect_to_primary(const address& service, std::chrono::milliseconds timeout,
                                            const tls_context* tls);

}  // namespace weir::detail::redis
