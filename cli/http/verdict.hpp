#pragma once

#include <string_view>

#include <weir/result.hpp>

#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/attempt.hpp"

namespace cli {

[[nodiscard]] inline bool has_succeeded(const reply& got) {
  return got.error.empty() && is_success(*got.status);
}

/// Tells the queue whether to retry, pause or give up after a reply that has not succeeded, and notes in
/// `made` what kind of failure it was. The request's secrets are already masked in `body`.
[[nodiscard]] weir::failure judge_failure(const reply& got, std::string_view body,
                                          const request_settings& settings, const request& asked,
                                          attempt& made);

}  // namespace cli
