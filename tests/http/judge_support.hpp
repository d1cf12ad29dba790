#pragma once

// Shared by the tests of weir::http and its fuzzer.

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <string_view>

#include <weir/http.hpp>

/// Reads a status, header lines, an empty line and a body. It arrives as the year 2030 begins.
inline weir::http::reply reply_from(std::string_view text) {
  const auto take_line = [&] {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
  };
  weir::http::reply got{.received = std::chrono::sys_days{std::chrono::year{2030} / 1 / 1}};
  const std::string_view status = take_line();
  std::from_chars(status.data(), status.data() + status.size(), got.status);
  for (std::string_view line = take_line(); !line.empty(); line = take_line()) {
    got.headers.push_back({line.substr(0, line.find(':')), line.substr(line.find(':') + 1)});
  }
  got.body = text;
  return got;
}

/// What holds for any reply at all.
inline bool is_within_bounds(const weir::http::verdict& judged) {
  const auto is_sane = [](const std::optional<weir::detail::duration>& length) {
    return !length || (length->count() >= 0 && *length <= std::chrono::years{101});
  };
  const auto is_sane_quota = [&](const weir::quota& each) {
    return each.remaining >= 0 && each.limit.value_or(each.remaining) >= each.remaining &&
           is_sane(each.reset);
  };
  return is_sane(judged.wait) && judged.quotas.size() <= 16 &&
         std::ranges::all_of(judged.quotas, is_sane_quota) &&
         judged.reason.empty() == (judged.means == weir::http::meaning::success);
}
