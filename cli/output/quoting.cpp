#include "output/quoting.hpp"

#include <cstddef>

#include <fmt/core.h>

namespace cli {
namespace {

constexpr std::size_t longest_name = 100;
constexpr std::size_t kept_of_each_end = 40;

// Moves back from inside a UTF-8 character to its first byte.
std::size_t start_of_character(std::string_view text, std::size_t at) {
  for (int left = 3; left > 0 && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80; --left) --at;
  return at;
}

std::string with_each_replaced(std::string_view text, char unsafe, std::string_view replacement) {
  std::string safe;
  for (const char& each : text) safe += each == unsafe ? replacement : std::string_view{&each, 1};
  return safe;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : 0);
    if (byte == 0xC2 && next >= 0x80 && next <= 0x9F) {  // A C1 control character, in UTF-8.
      safe += fmt::format("\\u{:04x}", next);
      ++at;
    } else if (byte < ' ' || byte == 0x7F) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string{word};
  if (escaped(word) == word) return fmt::format("'{}'", with_each_replaced(word, '\'', R"('\'')"));
  return fmt::format("$'{}'",
                     escaped(with_each_replaced(with_each_replaced(word, '\\', R"(\\)"), '\'', R"(\')")));
}

std::string shortened(std::string_view item) {
  if (item.size() <= longest_name) return std::string{item};
  return fmt::format("{}...{}", item.substr(0, start_of_character(item, kept_of_each_end)),
                     item.substr(start_of_character(item, item.size() - kept_of_each_end)));
}

}  // namespace cli
