#include "input/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "input/item.hpp"

namespace cli {

std::string_view trimmed(std::string_view text) noexcept {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string ascii_lowercase(std::string_view text) {
  std::string lowered{text};
  for (char& byte : lowered) {
    if (byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
  }
  return lowered;
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char byte : text) {
    if (is_ascii_alphanumeric(byte) || is_one_of(byte, "-._~") || is_one_of(byte, kept)) {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

std::string json_string(std::string_view text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw item_error("it is not UTF-8, which JSON needs");
  }
}

}  // namespace cli
