#include "input/url_template.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "input/text.hpp"

namespace cli {
namespace {

/// Stand for the other placeholders while the place of one is found.
constexpr char any_value = '\1';
constexpr char value_with_slashes = '\2';
constexpr std::string_view ends_of_authority = "/?#\2";

void require(bool holds, const placeholder& slot, std::string_view otherwise) {
  if (!holds) throw item_error(slot.spelling + " " + std::string{otherwise});
}

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char byte) {
    return is_ascii_alphanumeric(byte) || is_one_of(byte, punctuation);
  });
}

bool can_be_url(std::string_view text) {
  return !text.empty() &&
         std::ranges::none_of(text, [](unsigned char byte) { return byte <= ' ' || byte == '\x7F'; });
}

// Else the first segment of the template's path would be taken for the host.
bool names_a_host(std::string_view base) {
  const std::size_t last = base.find_last_not_of('/');
  return last != std::string_view::npos && base[last] != ':';
}

bool is_dot_segment(std::string_view segment) {
  constexpr std::array spellings{".", "..", "%2e", "%2e.", ".%2e", "%2e%2e"};
  return std::ranges::find(spellings, ascii_lowercase(segment)) != spellings.end();
}

// Either kind names another resource than was meant: DELETE /users/ is not DELETE /users/7.
void check_segments(std::string_view url, std::size_t begin, std::size_t end) {
  begin = url.substr(0, begin).rfind('/') + 1;
  std::string_view touched = url.substr(begin, url.find_first_of("/?#", end) - begin);
  if (touched.empty()) throw item_error("it would leave a segment of the URL's path empty");
  while (!touched.empty()) {
    const std::string_view segment = touched.substr(0, touched.find('/'));
    if (is_dot_segment(segment)) throw item_error("it would make a . or .. segment in the URL");
    touched.remove_prefix(std::min(segment.size() + 1, touched.size()));
  }
}

}  // namespace

url_template::url_template(const std::optional<std::string>& text, template_set& templates)
    : text_(templates.parse_url(text.value_or(templates.braces()))) {
  std::vector<std::size_t> offsets;
  const std::string outline = text_.expand_with([&](std::size_t at, std::string& result) {
    offsets.push_back(result.size());
    result += any_value;
    const bool follows_host = result.size() > 1 && !is_one_of(result[result.size() - 2], "/.:@");
    if (follows_host && text_.placeholders()[at].keeps_slashes) result.back() = value_with_slashes;
  });
  for (const std::size_t offset : offsets) {
    places_.push_back(
        locate(outline.substr(0, offset), outline.substr(offset + 1), outline[offset] == value_with_slashes));
  }
}

url_template::place url_template::locate(std::string_view before, std::string_view after,
                                         bool keeps_slashes) {
  if (before.empty() && after.empty()) return place::whole_url;
  if (before.empty() && is_one_of(after.front(), ends_of_authority)) return place::base_url;
  if (before.find_first_of("?#") != std::string_view::npos) return place::query;

  // Like curl, take any number of slashes after the scheme, and no scheme too.
  if (const std::size_t slash = before.find('/'); slash != std::string_view::npos) {
    if (before.substr(0, slash).ends_with(':')) {
      before.remove_prefix(std::min(before.find_first_not_of('/', slash), before.size()));
    }
  }
  if (before.find_first_of(ends_of_authority) != std::string_view::npos) return place::path;
  if (keeps_slashes) return place::start_of_path;

  after = after.substr(0, after.find_first_of(ends_of_authority));
  if (after.find('@') != std::string_view::npos) return place::credentials;
  before.remove_prefix(before.rfind('@') + 1);
  if (before.empty() && after.empty()) return place::host_and_port;
  const bool ends_name =
      after.substr(0, after.find(':')).find_first_not_of(any_value) == std::string_view::npos;
  before = before.substr(0, before.find_last_not_of(any_value) + 1);
  const bool extends_name = !before.empty() && is_ascii_alphanumeric(before.back());
  return ends_name && extends_name ? place::end_of_host : place::within_host;
}

std::string url_template::fill(std::size_t at, const item& input) const {
  const placeholder& slot = text_.placeholders()[at];
  std::string text = slot.text(input);
  switch (places_[at]) {
    case place::base_url:
      require(text.find_first_of("?#") == std::string::npos, slot, "has ? or #, so it cannot begin the URL");
      require(names_a_host(text), slot, "names no host");
      [[fallthrough]];
    case place::whole_url:
      require(can_be_url(text), slot, "is not a URL: it is empty, or has a space or a control character");
      return text;
    case place::host_and_port: {
      const std::string host = text.substr(0, slot.keeps_slashes ? text.find('/') : std::string::npos);
      require(is_made_of(host, "-_.:[]") && !host.ends_with(':'), slot, "is not a host name");
      return host + percent_encoded(text.substr(host.size()), "/");
    }
    case place::within_host:
      require(is_made_of(text, "-_."), slot, "cannot be part of a host name");
      return text;
    case place::end_of_host:
      require(!text.empty() && std::ranges::all_of(text, is_ascii_digit), slot,
              "would change the URL's host; put / before it");
      return text;
    case place::start_of_path:
      require(text.starts_with('/'), slot, "follows the URL's host, so it must begin with /");
      break;
    case place::credentials: return percent_encoded(text);
    case place::path:
    case place::query: break;
  }
  return percent_encoded(text, slot.keeps_slashes ? "/" : "");
}

std::string url_template::expand(const item& input) const {
  std::vector<std::pair<std::size_t, std::size_t>> in_path;
  std::string url = text_.expand_with([&](std::size_t at, std::string& result) {
    const std::size_t begin = result.size();
    result += fill(at, input);
    const place where = places_[at];
    const bool may_be_in_path =
        where == place::path || where == place::start_of_path || where == place::host_and_port;
    if (may_be_in_path) in_path.emplace_back(begin, result.size());
  });
  for (const auto& [begin, end] : in_path) check_segments(url, begin, end);
  return url;
}

}  // namespace cli
