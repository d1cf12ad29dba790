#pragma once

#include <weir/result.hpp>

#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/attempt.hpp"

namespace cli {

/// Tells the queue what a reply means, and notes its status and any throttle in `made`, which has its body.
[[nodiscard]] weir::result<void> judge(const reply& got, const request_settings& settings,
                                       const request& asked, attempt& made);

}  // namespace cli
