#include "redis/address.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <utility>

namespace weir::detail::redis {
namespace {

constexpr std::size_t longest_url = 8192;
constexpr std::uint16_t redis_port = 6379;
constexpr std::uint16_t sentinel_port = 26379;

void expect(bool holds, std::string_view fault) {
  if (holds) return;
  throw std::invalid_argument("weir: the Redis URL " + std::string(fault) +
                              "; write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]?name=NAME");
}

bool is_plain(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '.' ||
         c == '_';
}

template <class Number>
std::optional<Number> whole_number(std::string_view text, int base = 10) {
  Number value{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base);
  if (error != std::errc{} || end != last) return std::nullopt;
  return value;
}

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    encoded += is_plain(c) ? std::string{c} : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at];
      continue;
    }
    const auto byte = whole_number<unsigned char>(text.substr(at + 1, 2), 16);
    expect(byte && at + 2 < text.size(), "has a % without two hex digits after it (% itself is %25)");
    decoded += static_cast<char>(*byte);
    at += 2;
  }
  return decoded;
}

// Shortens `text` to what comes before the first `mark`, and returns what comes after.
std::optional<std::string_view> cut_at(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest;
}

std::string from_environment(const char* variable) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): weir sets none.
  return value ? value : "";
}

void read_credentials(std::string_view text, address& into) {
  expect(text.find_first_of("/?#") == std::string_view::npos,
         "is ambiguous: in a password or a name, / is %2F, ? is %3F, # is %23 and @ is %40");
  const std::optional<std::string_view> password = cut_at(text, ':');
  into.password = percent_decoded(password.value_or(""));
  into.user = percent_decoded(text);
  if (into.password.empty()) into.password = from_environment("WEIR_REDIS_PASSWORD");
  // A lone word is the password, as in redis-cli, unless the environment has one.
  if (!password && into.password.empty()) std::swap(into.user, into.password);
  expect(into.user.empty() || !into.password.empty(),
         "has a user but no password, and WEIR_REDIS_PASSWORD is not set");
  if (into.user.empty()) into.user = from_environment("WEIR_REDIS_USER");
}

host_port read_host_and_port(std::string_view text, std::uint16_t default_port) {
  std::optional<std::string_view> port;
  const bool bracketed = text.starts_with('[');
  if (bracketed) {
    text.remove_prefix(1);
    std::optional<std::string_view> rest = cut_at(text, ']');
    expect(rest && (rest->empty() || rest->starts_with(':')), "has a malformed IPv6 address");
    port = cut_at(*rest, ':');
  } else {
    port = cut_at(text, ':');
  }
  host_port into{percent_decoded(text), default_port};
  const auto fits = [&](char c) { return is_plain(c) || (bracketed && (c == ':' || c == '%')); };
  expect(!text.empty() && std::ranges::all_of(into.host, fits), "has no valid host");
  if (port) into.port = whole_number<std::uint16_t>(*port).value_or(0);
  expect(into.port != 0, "has a port that is not a number from 1 to 65535");
  return into;
}

// "HOST[:PORT],..." and "SERVICE[/DB]". Returns the DB.
std::string_view read_sentinels(std::string_view hosts, std::string_view path, address& into) {
  for (std::optional<std::string_view> rest = hosts; rest;) {
    std::string_view first = *rest;
    rest = cut_at(first, ',');
    into.sentinels.push_back(read_host_and_port(first, sentinel_port));
  }
  const std::string_view database = cut_at(path, '/').value_or("");
  into.service = percent_decoded(path);
  expect(!into.service.empty(), "lacks the primary's name after its Sentinels, as in HOST,HOST/mymaster");
  into.sentinel_password = from_environment("WEIR_REDIS_SENTINEL_PASSWORD");
  return database;
}

std::string name_in(std::string_view query) {
  expect(query.find('#') == std::string_view::npos, "has a # (in a name, that is %23)");
  expect(query.find('&') == std::string_view::npos, "takes no parameter but name (in a name, & is %26)");
  const std::string_view name = cut_at(query, '=').value_or("");
  expect(query == "name" && !name.empty(), "has no name");
  return percent_decoded(name);
}

}  // namespace

std::string host_port::printable() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

std::string address::printable() const {
  std::string url = tls ? "rediss" : "redis";
  if (sentinels.empty()) {
    url += "://" + host_port{host, port}.printable();
  } else {
    url += "+sentinel://";
    for (const host_port& each : sentinels) url += each.printable() + ',';
    url.back() = '/';
    url += percent_encoded(service);
  }
  return url + '/' + std::to_string(database) + "?name=" + percent_encoded(name);
}

std::string address::key(std::string_view part) const {
  return "weir:{" + percent_encoded(name) + "}:" + std::string(part);
}

address parse_url(std::string_view url) {
  expect(url.size() <= longest_url, "is longer than 8192 bytes");
  expect(std::ranges::none_of(url, [](unsigned char c) { return c < ' '; }),
         "has a line break or another control character");
  address parsed;
  std::string_view scheme = url.substr(0, url.find("://"));
  url.remove_prefix(std::min(scheme.size() + 3, url.size()));
  const std::optional<std::string_view> suffix = cut_at(scheme, '+');
  parsed.tls = scheme == "rediss" || scheme == "valkeys";
  expect((parsed.tls || scheme == "redis" || scheme == "valkey") && (!suffix || suffix == "sentinel"),
         "must begin with redis://, rediss://, valkey:// or valkeys://, or such as redis+sentinel://");

  const std::size_t at = url.rfind('@');
  read_credentials(at == std::string_view::npos ? "" : url.substr(0, at), parsed);
  if (at != std::string_view::npos) url.remove_prefix(at + 1);

  const std::string_view query = cut_at(url, '?').value_or("");
  std::string_view database = cut_at(url, '/').value_or("");
  if (suffix) {
    database = read_sentinels(url, database, parsed);
  } else {
    expect(url.find(',') == std::string_view::npos, "has several hosts, which only redis+sentinel:// takes");
    host_port server = read_host_and_port(url, redis_port);
    parsed.host = std::move(server.host);
    parsed.port = server.port;
  }
  if (!database.empty()) parsed.database = whole_number<int>(database).value_or(-1);
  expect(parsed.database >= 0, "has a database that is not a number");
  parsed.name = name_in(query);
  return parsed;
}

}  // namespace weir::detail::redis
