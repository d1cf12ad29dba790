#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "input/input_layout.hpp"

namespace cli {

/// Throws `fatal_error`, saying "line `number` of `input_name` `cause`".
[[noreturn]] void refuse_line(std::uint64_t number, std::string_view input_name, std::string_view cause);

/// Throws `fatal_error` for a line with bytes that no text file has.
[[noreturn]] void refuse_binary(std::uint64_t number, std::string_view input_name);

/// Throws `fatal_error` with the message, and with advice if the format was only detected.
[[noreturn]] void refuse_missing_field(const input_layout& layout, const std::string& field,
                                       std::string message);

/// Follows "line 3", for text in a legacy encoding.
inline constexpr std::string_view not_utf8 = "is not UTF-8, but perhaps Windows-1252; save the file as UTF-8";

/// The start of the text, short enough to quote in a message.
std::string excerpt(std::string_view text, std::size_t longest = 60);

}  // namespace cli
