#include "http/times.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "http/fields.hpp"

namespace weir::http::impl {
namespace {

using namespace std::chrono_literals;

/// Removes and returns the text before the first byte that is not one of `bytes`.
std::string_view take_run(std::string_view& text, std::string_view bytes) noexcept {
  const std::string_view run = text.substr(0, text.find_first_not_of(bytes));
  text.remove_prefix(run.size());
  return run;
}

/// As Go prints one.
std::optional<seconds> parse_go_duration(std::string_view text) noexcept {
  constexpr std::array<std::pair<std::string_view, seconds>, 8> units{{{"d", 24h},
                                                                       {"h", 1h},
                                                                       {"m", 1min},
                                                                       {"s", 1s},
                                                                       {"ms", 1ms},
                                                                       {"us", 1us},
                                                                       {"\xC2\xB5s", 1us},
                                                                       {"ns", 1ns}}};
  std::optional<seconds> total;
  while (!text.empty()) {
    const std::optional<double> count = parse_number(take_run(text, "0123456789."));
    const std::string_view name = take_run(text, "dhmsun\xC2\xB5");
    const auto* unit = std::ranges::find(units, name, &std::pair<std::string_view, seconds>::first);
    if (!count || unit == units.end()) return std::nullopt;
    total = total.value_or(0s) + (*count * unit->second);
  }
  return total;
}

/// `08:49:37`, `08:49:37.25` or `08:49`.
std::optional<seconds> parse_time_of_day(std::string_view text) noexcept {
  const std::optional<double> hour = parse_number(take_part(text, ":"));
  const std::optional<double> minute = parse_number(take_part(text, ":"));
  const std::optional<double> second = text.empty() ? 0 : parse_number(text);
  if (!hour || !minute || !second || *hour >= 24 || *minute >= 60 || *second >= 61) return std::nullopt;
  return seconds{(*hour * 3600) + (*minute * 60) + *second};
}

std::optional<seconds> since_epoch(std::optional<double> year, std::optional<double> month,
                                   std::optional<double> day, std::optional<seconds> time) noexcept {
  if (!year || !month || !day || !time || *year > 9999 || *month > 12 || *day > 31) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year{static_cast<int>(*year)},
                                         std::chrono::month{static_cast<unsigned>(*month)},
                                         std::chrono::day{static_cast<unsigned>(*day)}};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days{date}.time_since_epoch() + *time;
}

/// `2030-01-01T08:49:37.25+02:00`. Without an offset it is UTC.
std::optional<seconds> parse_iso_time(std::string_view text) noexcept {
  const std::optional<double> year = parse_number(take_part(text, "-"));
  const std::optional<double> month = parse_number(take_part(text, "-"));
  const std::optional<double> day = parse_number(take_part(text, "Tt "));
  const std::optional<seconds> local =
      since_epoch(year, month, day, parse_time_of_day(take_run(text, "0123456789:.")));
  if (!local || text.empty() || equals_in_any_case(text, "Z")) return local;

  if (text.size() < 5 || (text.front() != '+' && text.front() != '-')) return std::nullopt;
  const std::optional<double> hours = parse_number(text.substr(1, 2));
  const std::optional<double> minutes = parse_number(text.substr(text[3] == ':' ? 4 : 3));
  if (!hours || !minutes) return std::nullopt;
  const seconds offset{(*hours * 3600) + (*minutes * 60)};
  return text.front() == '+' ? *local - offset : *local + offset;
}

std::optional<double> parse_month(std::string_view word) noexcept {
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  for (std::size_t number = 1; number <= 12; ++number) {
    if (equals_in_any_case(word, months.substr((number - 1) * 3, 3))) return static_cast<double>(number);
  }
  return std::nullopt;
}

/// In all three forms of RFC 9110, the day comes before the year.
std::optional<seconds> parse_http_date(std::string_view text) noexcept {
  std::optional<double> day;
  std::optional<double> month;
  std::optional<double> year;
  std::optional<seconds> time;
  while (!text.empty() && !(year && time)) {
    const std::string_view word = take_part(text, " ,-");
    if (const std::optional<double> number = parse_number(word)) {
      (day ? year : day) = number;
    } else if (word.find(':') != std::string_view::npos) {
      time = parse_time_of_day(word);
    } else if (!month) {
      month = parse_month(word);
    }
  }
  if (year && *year < 100) *year += *year < 70 ? 2000 : 1900;
  return since_epoch(year, month, day, time);
}

}  // namespace

// `Date` is cut to whole seconds, so our own clock is the better one as long as the two agree.
seconds server_clock::now() const noexcept {
  constexpr seconds longest_transit = 250ms;
  const seconds local = got_->received.time_since_epoch();
  const seconds stated = parse_http_date(value_of(got_->headers, "date")).value_or(local);
  return local >= stated && local < stated + 1s + longest_transit ? local : stated;
}

std::optional<seconds> server_clock::until(std::string_view text) const noexcept {
  // A header's name does not give the unit, but the size does.
  constexpr double least_epoch_seconds = 1e9;
  constexpr double least_epoch_milliseconds = 1e12;
  std::optional<seconds> length;
  std::optional<seconds> instant;
  if (const std::optional<double> number = parse_number(text)) {
    (*number < least_epoch_seconds ? length : instant) =
        seconds{*number < least_epoch_milliseconds ? *number : *number / 1000};
  } else {
    length = parse_go_duration(text);
    instant = parse_iso_time(text);
    if (!instant) instant = parse_http_date(text);
  }
  if (instant) length = *instant - now();
  if (!length) return std::nullopt;
  return std::clamp<seconds>(*length, 0s, detail::century);
}

}  // namespace weir::http::impl
