#include "http/secrets.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include <openssl/evp.h>

#include "http/syntax.hpp"
#include "http/urls.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t shortest_unnamed_secret = 8;
constexpr std::size_t shortest_key_as_user = 16;
constexpr std::size_t shortest_token_in_url = 20;

constexpr std::array public_headers{
    "Accept"sv,         "Accept-Charset"sv,   "Accept-Encoding"sv,     "Accept-Language"sv,
    "Cache-Control"sv,  "Connection"sv,       "Content-Encoding"sv,    "Content-Language"sv,
    "Content-Length"sv, "Content-MD5"sv,      "Content-Range"sv,       "Content-Type"sv,
    "Expect"sv,         "If-Match"sv,         "If-Modified-Since"sv,   "If-None-Match"sv,
    "If-Range"sv,       "Pragma"sv,           "If-Unmodified-Since"sv, "Range"sv,
    "User-Agent"sv,     "Transfer-Encoding"sv};

// These are meant for one origin only, but replies repeat their values as ordinary data.
constexpr std::array descriptive_header_endings{"Host"sv,   "Origin"sv,  "Referer"sv,
                                                "Prefer"sv, "Version"sv, "Idempotency-Key"sv};

// Compared with a name's letters alone, so that api_key, apiKey and Api-Key all match.
constexpr std::array secret_name_endings{
    "accesskey"sv,     "apikey"sv,     "appid"sv,           "appkey"sv, "auth"sv,       "authkey"sv,
    "authorization"sv, "credential"sv, "credentials"sv,     "jwt"sv,    "licensekey"sv, "passphrase"sv,
    "passwd"sv,        "password"sv,   "privatekey"sv,      "pwd"sv,    "secret"sv,     "secretkey"sv,
    "sessionid"sv,     "signature"sv,  "subscriptionkey"sv, "token"sv};
constexpr std::array short_secret_names{"pass"sv, "pw"sv, "session"sv, "sig"sv};

bool ends_with_any(std::string_view name, std::span<const std::string_view> endings) {
  return std::ranges::any_of(endings,
                             [&](std::string_view ending) { return ends_with_in_any_case(name, ending); });
}

bool is_secret_name(std::string_view name) {
  std::string letters = ascii_lowercase(name);
  std::erase_if(letters, [](char byte) { return byte < 'a' || byte > 'z'; });
  if (letters.ends_with("pagetoken")) return false;
  return ends_with_any(letters, secret_name_endings) || std::ranges::count(short_secret_names, letters) != 0;
}

void add_secret(std::string_view text, bool is_certain, secret_list& found) {
  if (text.size() >= (is_certain ? 1 : shortest_unnamed_secret)) {
    found.push_back({std::string{text}, is_certain});
  }
}

std::string base64_encoded(const std::string& text) {
  std::vector<unsigned char> encoded((text.size() / 3 * 4) + 5);
  const int size = EVP_EncodeBlock(encoded.data(), reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  return {encoded.begin(), encoded.begin() + size};
}

/// What stands before the `@`, or nothing.
std::string_view login_of_url(std::string_view url) {
  url.remove_prefix(start_of_authority(url));
  const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  std::size_t end = authority.rfind('@');
  // A password with an unencoded slash makes the URL invalid, but it is a password all the same.
  const std::size_t colon = authority.find(':');
  const bool has_bad_port = colon != std::string_view::npos && !authority.starts_with('[') &&
                            !std::ranges::all_of(authority.substr(colon + 1), is_ascii_digit);
  if (end == std::string_view::npos && has_bad_port) end = url.rfind('@');
  return end == std::string_view::npos ? std::string_view{} : url.substr(0, end);
}

/// Takes the value from `=value&`, `>value<` or `": "value"`, which is what follows a field's name.
std::string_view take_field_value(std::string_view& rest) {
  if (rest.starts_with('=') || rest.starts_with('>')) {
    const std::string_view end = rest.starts_with('=') ? "&" : "<";
    rest.remove_prefix(1);
    return trimmed(take_until(rest, end));
  }
  if (!rest.starts_with('"')) return {};
  const std::size_t start = std::min(rest.find_first_not_of(": \t\r\n", 1), rest.size());
  if (rest.substr(0, start).find(':') == std::string_view::npos) return {};
  rest.remove_prefix(start);
  // A placeholder may stand without quotes.
  if (rest.starts_with("{.") || rest.starts_with("{}")) return rest.substr(0, rest.find('}') + 1);
  if (!rest.starts_with('"')) return {};
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
  const std::string_view value = rest.substr(1, end - 1);
  rest.remove_prefix(std::min(end, rest.size()));
  return value;
}

/// Webhooks and bots have their token in the path.
void find_long_tokens(std::string_view url, secret_list& found) {
  url.remove_prefix(std::min(url.find_first_of("/?", start_of_authority(url)), url.size()));
  while (!url.empty()) {
    const std::string_view word = take_until(url, "/?&=#");
    if (word.size() >= shortest_token_in_url && std::ranges::any_of(word, is_ascii_digit)) {
      add_secret(word, false, found);
    }
  }
}

}  // namespace

bool is_public_header(std::string_view line) {
  return header_value(line).empty() ||
         std::ranges::any_of(public_headers, [&](std::string_view name) { return is_header(line, name); });
}

void find_header_secrets(std::string_view line, secret_list& found) {
  const std::string_view name = header_name(line);
  std::string_view value = header_value(line);
  if (is_public_header(line) || ends_with_any(name, descriptive_header_endings)) return;
  if (is_header(line, "Cookie")) {
    while (!value.empty()) {
      std::string_view cookie = trimmed(take_until(value, ";"));
      const std::string_view cookie_name =
          cookie.find('=') == std::string_view::npos ? "" : take_until(cookie, "=");
      // A short value under an ordinary name is a setting, such as lang=en.
      const bool is_setting =
          cookie.size() < shortest_unnamed_secret && !cookie.starts_with('{') && !is_secret_name(cookie_name);
      if (!is_setting) add_secret(cookie, true, found);
    }
    return;
  }
  const bool has_scheme =
      ends_with_in_any_case(name, "Authorization") && value.find(' ') != std::string_view::npos;
  if (has_scheme) take_until(value, " ");
  add_secret(trimmed(value), is_secret_name(name) || ends_with_in_any_case(name, "key"), found);
}

void find_login_secrets(std::string_view user, std::string_view password, secret_list& found) {
  const bool is_key = user.size() >= shortest_key_as_user && user.find('@') == std::string_view::npos;
  if (is_key || password.empty()) add_secret(user, true, found);
  // Services that take a key as the user's name want a dummy password, such as X.
  if (!is_key || password.size() > 1) add_secret(password, true, found);
  add_secret(base64_encoded(std::string{user} + ':' + std::string{password}), true, found);
}

void find_url_secrets(std::string_view url, secret_list& found) {
  if (std::string_view password = login_of_url(url); !password.empty()) {
    const std::string_view user = take_until(password, ":");
    find_login_secrets(user, password, found);
    if (url.find('%') != std::string_view::npos) {
      find_login_secrets(percent_decoded(user), percent_decoded(password), found);
    }
  }
  take_until(url, "?");
  while (!url.empty()) {
    std::string_view value = take_until(url, "&#");
    const std::string_view name = take_until(value, "=");
    if (name == "key" || is_secret_name(name)) add_secret(value, true, found);
  }
}

void find_secrets_of_urls_in(std::string_view text, secret_list& found) {
  while (text.find("://") != std::string_view::npos) {
    text.remove_prefix(text.find("://"));
    find_url_secrets(take_until(text, " \t\r\n\""), found);
  }
}

void find_body_secrets(std::string_view body, secret_list& found) {
  const auto is_in_name = [](char byte) { return is_ascii_alphanumeric(byte) || is_one_of(byte, "_-]"); };
  while (!body.empty()) {
    const std::string_view name{body.begin(), std::ranges::find_if_not(body, is_in_name)};
    body.remove_prefix(std::max<std::size_t>(name.size(), 1));
    if (name.empty() || !is_secret_name(name)) continue;
    const std::string_view value = take_field_value(body);
    if (value.find_first_not_of(" \t\r\n") != std::string_view::npos) add_secret(value, true, found);
  }
}

secret_list secrets_in_typed_body(const http_options& options) {
  secret_list found;
  for (const std::string& argument : options.data) find_body_secrets(argument, found);
  if (options.json) find_body_secrets(*options.json, found);
  for (std::string_view value : options.form) {
    if (!is_secret_name(take_until(value, "="))) {
      find_body_secrets(value, found);
    } else if (!value.starts_with('@') && !value.starts_with('<')) {
      add_secret(value, true, found);
    }
  }
  return found;
}

secret_list secrets_in_arguments(const http_options& options) {
  secret_list found = secrets_in_typed_body(options);
  if (options.url) {
    find_url_secrets(*options.url, found);
    find_long_tokens(*options.url, found);
  }
  for (const std::string& line : options.headers) {
    if (!line.starts_with('@')) find_header_secrets(trimmed(line), found);
  }
  if (options.cert) {
    std::string_view password = *options.cert;
    take_until(password, ":");
    add_secret(password, true, found);
  }
  if (options.user) {
    std::string_view password = *options.user;
    const std::string_view user = take_until(password, ":");
    find_login_secrets(user, password, found);
  }
  return found;
}

}  // namespace cli
