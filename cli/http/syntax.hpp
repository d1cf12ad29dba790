#pragma once

// The little of HTTP's and URLs' syntax that weir reads itself.

#include <cstddef>
#include <string_view>

namespace cli {

[[nodiscard]] bool starts_with_in_any_case(std::string_view text, std::string_view prefix) noexcept;
[[nodiscard]] bool ends_with_in_any_case(std::string_view text, std::string_view suffix) noexcept;

/// Removes and returns the text before the first of `separators`, and removes that separator too.
std::string_view take_until(std::string_view& text, std::string_view separators) noexcept;

/// Whether it could be a method, or a header's name.
[[nodiscard]] bool is_http_token(std::string_view text) noexcept;

/// Of `Name: value`, `Name:` or `Name;`.
[[nodiscard]] std::string_view header_name(std::string_view line) noexcept;
[[nodiscard]] std::string_view header_value(std::string_view line) noexcept;
[[nodiscard]] bool is_header(std::string_view line, std::string_view name) noexcept;

/// Whether the two differ at most in the case of ASCII letters.
[[nodiscard]] inline bool is_same_word(std::string_view left, std::string_view right) noexcept {
  return left.size() == right.size() && starts_with_in_any_case(left, right);
}

/// Just past `scheme://`, or 0 without that.
[[nodiscard]] std::size_t start_of_authority(std::string_view url) noexcept;

/// Empty if the URL has none.
[[nodiscard]] std::string_view path_of_url(std::string_view url) noexcept;

}  // namespace cli
