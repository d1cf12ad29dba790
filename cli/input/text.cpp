#include "input/text.hpp"

#include <clocale>
#include <cwchar>
#include <cwctype>
#include <optional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "input/item.hpp"

namespace cli {
namespace {

std::optional<std::wstring> lowercase_letters(const std::string& text) {
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = ::uselocale(unicode);
  std::wstring letters(text.size(), L'\0');
  std::mbstate_t state{};
  const char* rest = text.c_str();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it has a state of its own.
  const std::size_t count = std::mbsrtowcs(letters.data(), &rest, letters.size(), &state);
  for (wchar_t& letter : letters) letter = static_cast<wchar_t>(std::towlower(static_cast<wint_t>(letter)));
  ::uselocale(before);
  return count <= letters.size() ? std::optional{letters.substr(0, count)} : std::nullopt;
}

}  // namespace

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

bool equal_in_any_case(std::string_view left, std::string_view right) {
  if (ascii_lowercase(left) == ascii_lowercase(right)) return true;
  const std::optional<std::wstring> letters = lowercase_letters(std::string{left});
  return letters && letters == lowercase_letters(std::string{right});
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
