#pragma once

// Reads headers and the small syntaxes in their values.

#include <optional>
#include <span>
#include <string_view>

#include <weir/http.hpp>

namespace weir::http::impl {

[[nodiscard]] bool equals_in_any_case(std::string_view left, std::string_view right) noexcept;
[[nodiscard]] bool contains_in_any_case(std::string_view text, std::string_view part) noexcept;
[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;
[[nodiscard]] std::string_view unquoted(std::string_view text) noexcept;

/// Removes and returns the trimmed text before the first of `separators` that is not between double quotes.
std::string_view take_part(std::string_view& text, std::string_view separators) noexcept;

/// The value of the first header of that name, or else empty.
[[nodiscard]] std::string_view value_of(std::span<const header> headers, std::string_view name) noexcept;

/// The value of `name` in `a=1; b=2` or `a=1, b=2`, or else empty.
[[nodiscard]] std::string_view parameter_of(std::string_view text, std::string_view name) noexcept;

/// Digits with an optional fraction, and nothing else. It is never negative or infinite.
[[nodiscard]] std::optional<double> parse_number(std::string_view text) noexcept;

}  // namespace weir::http::impl
