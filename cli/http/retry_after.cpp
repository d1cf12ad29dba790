#include "http/retry_after.hpp"

#include <algorithm>
#include <string>

#include <curl/curl.h>

#include "input/text.hpp"

namespace cli {
namespace {

// The standard has no fractions, but some services send them. They round up.
std::optional<std::chrono::seconds> parse_delay(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || !std::ranges::all_of(whole, is_ascii_digit) ||
      !std::ranges::all_of(fraction, is_ascii_digit)) {
    return std::nullopt;
  }
  std::chrono::seconds delay{0};
  for (const char digit : whole) {
    delay = std::min((delay * 10) + std::chrono::seconds{digit - '0'}, longest_retry_after);
  }
  return fraction.find_first_not_of('0') == std::string_view::npos ? delay : ++delay;
}

std::optional<std::chrono::sys_seconds> parse_http_date(std::string_view text) {
  const std::time_t parsed = curl_getdate(std::string{text}.c_str(), nullptr);
  if (parsed == -1) return std::nullopt;
  return std::chrono::sys_seconds{std::chrono::seconds{parsed}};
}

}  // namespace

std::optional<std::chrono::seconds> parse_retry_after(std::string_view value, std::string_view date,
                                                      std::chrono::sys_seconds now) {
  if (const auto delay = parse_delay(value)) return std::min(*delay, longest_retry_after);
  const auto until = parse_http_date(value);
  if (!until) return std::nullopt;
  return std::clamp(*until - parse_http_date(date).value_or(now), std::chrono::seconds{0},
                    longest_retry_after);
}

}  // namespace cli
