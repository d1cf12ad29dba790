#include "input/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include <curl/curl.h>
#include <utf8proc.h>
#include <nlohmann/json.hpp>

#include "input/item.hpp"

namespace cli {
namespace {

const utf8proc_uint8_t* as_utf8(const char* text) { return reinterpret_cast<const utf8proc_uint8_t*>(text); }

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

bool has_only_letters_and(std::string_view text, std::string_view punctuation) noexcept {
  return std::ranges::all_of(text, [&](char byte) {
    return is_ascii_alphanumeric(byte) || !is_ascii(byte) || is_one_of(byte, punctuation);
  });
}

bool is_utf8(std::string_view text) noexcept {
  if (std::ranges::all_of(text, is_ascii)) return true;
  // With no buffer, it only checks and counts.
  return utf8proc_decompose(as_utf8(&text.front()), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::string as_valid_utf8(std::string text) {
  if (is_utf8(text)) return text;
  std::string valid;
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(as_utf8(&rest.front()), std::ssize(rest), &character);
    valid += size > 0 ? rest.substr(0, static_cast<std::size_t>(size)) : "\xEF\xBF\xBD";
    rest.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  }
  return valid;
}

std::string folded(std::string_view text) {
  const std::string terminated{text};
  const std::unique_ptr<void, void (*)(void*)> result{utf8proc_NFKC_Casefold(as_utf8(terminated.c_str())),
                                                      std::free};
  return result ? static_cast<const char*>(result.get()) : terminated;
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find_first_of(kept), text.size());
    if (size > 0) {
      const std::unique_ptr<char, void (*)(void*)> part{
          curl_easy_escape(nullptr, &text.front(), static_cast<int>(size)), curl_free};
      if (!part) throw std::bad_alloc{};
      encoded += part.get();
    }
    encoded += text.substr(size, 1);
    text.remove_prefix(std::min(size + 1, text.size()));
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
