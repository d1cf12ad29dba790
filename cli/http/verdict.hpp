#pragma once

#include <optional>
#include <string_view>

#include <weir/http.hpp>
#include <weir/result.hpp>

#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/attempt.hpp"
#include "rules/rule_set.hpp"

namespace cli {

/// What a reply means to `weir::http`, and to the user, whose word comes first.
struct verdict {
  [[nodiscard]] bool is_success() const noexcept {
    return rule ? rule->kind == rule_kind::ok : judged.means == weir::http::meaning::success;
  }
  [[nodiscard]] bool rejects_credentials() const noexcept { return !rule && judged.rejects_credentials; }

  weir::http::verdict judged;
  std::optional<rule_match> rule{};
};

/// Also takes an attempt that got no whole reply. Any thread may call it.
[[nodiscard]] verdict judge_reply(const reply& got, const spool& body, const request_settings& settings,
                                  const rule_set& rules, bool is_host_up);

/// Tells the queue whether to retry, pause or give up after a reply that is no success, and notes in `made`
/// what kind of failure it was. The request's secrets are already masked in `body`.
[[nodiscard]] weir::result<void> report_failure(verdict found, const reply& got, std::string_view body,
                                                const request_settings& settings, const request& asked,
                                                attempt& made);

}  // namespace cli
