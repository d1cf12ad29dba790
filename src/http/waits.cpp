#include "http/waits.hpp"

#include <algorithm>
#include <string_view>

#include "http/fields.hpp"

namespace weir::http::impl {
namespace {

std::optional<seconds> parse_milliseconds(std::string_view text) noexcept {
  const std::optional<double> count = parse_number(text);
  if (!count) return std::nullopt;
  return std::min<seconds>(seconds{*count / 1000}, detail::century);
}

/// Shopify says what the query would cost, and how fast its bucket refills.
std::optional<seconds> wait_for_points(const body_fields& body) {
  const std::optional<double> cost = parse_number(body.at("extensions.cost.requestedQueryCost"));
  const std::optional<double> left =
      parse_number(body.at("extensions.cost.throttleStatus.currentlyAvailable"));
  const std::optional<double> rate = parse_number(body.at("extensions.cost.throttleStatus.restoreRate"));
  if (!cost || !left || !(rate > 0) || *cost <= *left) return std::nullopt;
  return std::min<seconds>(seconds{(*cost - *left) / *rate}, detail::century);
}

}  // namespace

std::optional<seconds> wait_in_headers(const reply& got) {
  if (const auto exact = parse_milliseconds(value_of(got.headers, "retry-after-ms"))) return exact;
  const std::optional<seconds> wait = server_clock{got}.until(value_of(got.headers, "retry-after"));
  // Discord's old API counts milliseconds, which only its other header shows.
  const double reset = parse_number(value_of(got.headers, "x-ratelimit-reset-after")).value_or(0);
  const bool is_in_milliseconds = wait && wait->count() > reset * 990 && wait->count() < reset * 1010;
  return is_in_milliseconds ? *wait / 1000 : wait;
}

std::optional<seconds> wait_in_body(const reply& got, const body_fields& body) {
  if (const auto wait = parse_milliseconds(body.at("retry_after_ms"))) return wait;     // Matrix
  for (const std::string_view field : {"retry_after", "error.details.*.retryDelay"}) {  // Discord, Google
    if (const auto wait = server_clock{got}.until(body.at(field))) return wait;
  }
  return wait_for_points(body);
}

std::optional<seconds> wait_for_quotas(std::span<const quota> quotas) noexcept {
  std::optional<seconds> longest;
  for (const quota& each : quotas) {
    if (each.remaining == 0 && !each.refills && each.reset > longest) longest = each.reset;
  }
  return longest;
}

}  // namespace weir::http::impl
