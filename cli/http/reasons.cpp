#include "http/reasons.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// HTTP/2 has no phrases, and those of HTTP/1.1 are the server's to make up.
std::string status_line(int status) {
  static const std::map<int, std::string_view> phrases{{300, "Multiple Choices"},
                                                       {301, "Moved Permanently"},
                                                       {302, "Found"},
                                                       {303, "See Other"},
                                                       {304, "Not Modified"},
                                                       {307, "Temporary Redirect"},
                                                       {308, "Permanent Redirect"},
                                                       {400, "Bad Request"},
                                                       {401, "Unauthorized"},
                                                       {402, "Payment Required"},
                                                       {403, "Forbidden"},
                                                       {404, "Not Found"},
                                                       {405, "Method Not Allowed"},
                                                       {406, "Not Acceptable"},
                                                       {407, "Proxy Authentication Required"},
                                                       {408, "Request Timeout"},
                                                       {409, "Conflict"},
                                                       {410, "Gone"},
                                                       {411, "Length Required"},
                                                       {412, "Precondition Failed"},
                                                       {413, "Content Too Large"},
                                                       {414, "URI Too Long"},
                                                       {415, "Unsupported Media Type"},
                                                       {422, "Unprocessable Content"},
                                                       {429, "Too Many Requests"},
                                                       {500, "Internal Server Error"},
                                                       {501, "Not Implemented"},
                                                       {502, "Bad Gateway"},
                                                       {503, "Service Unavailable"},
                                                       {504, "Gateway Timeout"}};
  const auto known = phrases.find(status);
  return known == phrases.end() ? fmt::format("HTTP {}", status)
                                : fmt::format("HTTP {} {}", status, known->second);
}

/// Hides, in a text, what it repeats of a request.
class mask {
 public:
  explicit mask(std::string_view text) : text_(text), is_hidden_(text.size()) {}

  void hide(std::string_view secret) {
    if (secret.empty()) return;
    for (std::size_t at = text_.find(secret); at != std::string_view::npos; at = text_.find(secret, at + 1)) {
      hide(at, at + secret.size());
    }
  }

  /// Split wherever a server might escape or cut them.
  void hide_words(std::string_view secrets, std::size_t shortest) {
    while (!secrets.empty()) {
      const std::string_view word = secrets.substr(0, secrets.find_first_of(" \t\"#%&+,/:;=?@\\"));
      if (word.size() >= shortest) hide(word);
      secrets.remove_prefix(std::min(word.size() + 1, secrets.size()));
    }
  }

  void hide_word_after(std::string_view lead) {
    for (std::size_t at = text_.find(lead); at != std::string_view::npos; at = text_.find(lead, at + 1)) {
      hide(at + lead.size(), std::min(text_.find_first_of(" \"'<\r\n", at + lead.size()), text_.size()));
    }
  }

  /// On one line.
  [[nodiscard]] std::string shown() const {
    std::string line;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (is_hidden_[at]) {
        if (at == 0 || !is_hidden_[at - 1]) line += "***";
      } else if (static_cast<unsigned char>(text_[at]) > ' ') {
        line += text_[at];
      } else if (!line.ends_with(' ')) {
        line += ' ';
      }
    }
    return std::string{trimmed(line)};
  }

 private:
  void hide(std::size_t begin, std::size_t end) {
    for (; begin < end; ++begin) is_hidden_[begin] = true;
  }

  std::string_view text_;
  std::vector<bool> is_hidden_;
};

std::string without_request(std::string_view text, const request_settings& settings, const request& asked) {
  constexpr std::size_t shortest_secret = 4;
  constexpr std::size_t shortest_secret_in_path = 8;  // Shorter words there are the likes of "users".
  mask masked{text};
  const std::string_view url = asked.url;
  masked.hide(url);
  masked.hide_words(url, shortest_secret_in_path);
  if (url.find('?') != std::string_view::npos) masked.hide_words(url.substr(url.find('?')), shortest_secret);
  for (const auto* headers : {&settings.saved_headers, &asked.headers}) {
    for (const std::string& line : *headers) {
      if (is_header(line, "Content-Type") || is_header(line, "Accept")) continue;
      masked.hide_words(header_value(line), shortest_secret);
    }
  }
  if (asked.login) {
    masked.hide_words(asked.login->user, shortest_secret);
    masked.hide_words(asked.login->password, shortest_secret);
    masked.hide(asked.login->password);
  }
  if (asked.login || url.find('@') != std::string_view::npos) masked.hide_word_after("Basic ");
  return masked.shown();
}

bool is_worth_quoting(const reply& got, const spool& body) {
  constexpr std::size_t largest_body = 4096;
  const std::string type = ascii_lowercase(got.content_type);
  const bool is_textual = type.starts_with("text/plain") || type.find("json") != std::string::npos;
  return is_textual && *got.status >= 400 && !body.empty() && body.size() <= largest_body;
}

std::string start_of(std::string line) {
  std::size_t end = 120;
  if (line.size() <= end) return line;
  while (end > 0 && (line[end] & 0xC0) == 0x80) --end;  // Not within a character.
  return line.substr(0, end) + "...";
}

}  // namespace

std::string explain_status(const reply& got, const request_settings& settings, const request& asked,
                           const spool& body) {
  std::string reason = status_line(*got.status);
  if (is_worth_quoting(got, body)) {
    std::string text;
    body.for_each_piece([&](std::string_view piece) { text += piece; });
    const std::string excerpt = start_of(without_request(text, settings, asked));
    if (!excerpt.empty()) reason += ": " + excerpt;
  }
  if (is_redirect(*got.status) && !settings.follows_redirects) reason += "; -L follows redirects";
  if (got.lost_headers && (got.status == 401 || got.status == 403)) {
    reason += "; a redirect led to another origin, where -H and -u do not follow";
  }
  return reason;
}

}  // namespace cli
