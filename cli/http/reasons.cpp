#include "http/reasons.hpp"

#include <cstddef>

#include "http/mask.hpp"
#include "http/secrets.hpp"
#include "http/syntax.hpp"
#include "http/xml_message.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::string without_request_words(std::string_view text, const request_settings& settings,
                                  const request& asked) {
  constexpr std::size_t shortest_secret = 4;
  constexpr std::size_t shortest_secret_in_path = 8;  // Shorter words there are the likes of "users".
  mask hidden{text};
  const auto hide_words = [&](std::string_view words, std::size_t shortest) {
    while (!words.empty()) {
      // A server might escape or cut them at any of these.
      const std::string_view word = take_until(words, " \t\"#%&+,/:;=?@\\");
      if (word.size() >= shortest) hidden.hide(word);
    }
  };
  const std::string_view url = asked.url;
  hidden.hide(url);
  hide_words(url, shortest_secret_in_path);
  if (url.find('?') != std::string_view::npos) hide_words(url.substr(url.find('?')), shortest_secret);
  for (const auto* headers : {&settings.saved_headers, &asked.headers}) {
    for (const std::string& line : *headers) {
      if (!is_public_header(line)) hide_words(header_value(line), shortest_secret);
    }
  }
  if (asked.login) {
    hide_words(asked.login->user, shortest_secret);
    hide_words(asked.login->password, shortest_secret);
  }
  return hidden.result();
}

/// Nothing for a web page or binary data.
std::string message_of_body(std::string_view content_type, std::string_view body) {
  constexpr std::size_t most_bytes_read = std::size_t{64} << 10;
  body = body.substr(0, most_bytes_read);
  const std::string type = ascii_lowercase(content_type);
  const auto type_has = [&](std::string_view word) { return type.find(word) != std::string::npos; };
  if (type_has("html")) return {};
  if (type_has("xml") || body.starts_with("<?xml")) return xml_message(body);
  return std::string{type.starts_with("text/plain") || type_has("json") ? body : ""};
}

std::string as_short_line(std::string_view text) {
  std::string line;
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) > ' ') {
      line += byte;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  line = std::string{trimmed(line)};
  std::size_t end = 120;
  if (line.size() <= end) return line;
  while (end > 0 && (line[end] & 0xC0) == 0x80) --end;  // Not within a character.
  return line.substr(0, end) + "...";
}

}  // namespace

std::string explain_status(std::string reason, const reply& got, const request_settings& settings,
                           const request& asked, std::string_view body) {
  if (!is_redirect(*got.status)) {
    const std::string message = message_of_body(got.header("Content-Type"), body);
    const std::string excerpt = as_short_line(without_request_words(message, settings, asked));
    if (!excerpt.empty()) reason += ": " + excerpt;
  }
  if (is_redirect(*got.status) && !settings.follows_redirects) reason += "; -L follows redirects";
  if (got.lacked_secrets && (got.status == 401 || got.status == 403)) {
    reason += asked.is_trusted ? "; a redirect led to" : "; the next page is at";
    reason += " another origin, where credentials do not follow";
  }
  return reason;
}

}  // namespace cli
