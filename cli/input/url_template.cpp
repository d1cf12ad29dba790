#include "input/url_template.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "input/foreign_placeholders.hpp"
#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// In the outline of a URL, these bytes stand for its placeholders.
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

// A URL as a person would paste it: what a browser would encode is encoded, and nothing else changes, since a
// signed URL must arrive byte for byte.
std::string as_whole_url(std::string_view text, const placeholder& slot) {
  text = trimmed(text);
  require(!text.empty() && std::ranges::none_of(text, is_ascii_control), slot,
          "is not a URL: it is empty, or has a control character");
  if (std::ranges::all_of(text, [](char byte) { return is_ascii(byte) && byte != ' '; })) {
    return std::string{text};
  }
  require(is_utf8(text), slot, not_utf8);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  require(!has(" ") || !has("#"), slot,
          "has both a space and a #, which may begin a comment or be part of a name; remove the comment, or "
          "write %20 and %23");
  require(!has(" http://") && !has(" https://") && !has(byte_order_mark), slot,
          "is not one URL: another seems to begin inside it");

  // The host stays as it is, for libcurl to convert if it is international.
  const std::size_t scheme_end = text.find("://");
  const std::size_t host = scheme_end < text.find_first_of("/?#") ? scheme_end + 3 : 0;
  const std::string_view start = text.substr(0, text.find_first_of("/?#", host));
  require(start.find(' ') == std::string_view::npos, slot, "is not a URL: it has a space in its host");
  return std::string{start} + percent_encoded(text.substr(start.size()), R"(!"#$%&'()*+,/:;<=>?@[\]^`{|})");
}

// As `find .` prints paths.
std::string_view without_leading_dot(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
  return path;
}

// Without a host, the first segment of the template's path would be taken for the host.
bool names_a_host(std::string_view base) {
  const std::size_t last = base.find_last_not_of('/');
  return last != std::string_view::npos && base[last] != ':';
}

bool is_dot_segment(std::string_view segment) {
  constexpr std::array spellings{".", "..", "%2e", "%2e.", ".%2e", "%2e%2e"};
  return std::ranges::find(spellings, ascii_lowercase(segment)) != spellings.end();
}

// An empty or dot segment names another resource: DELETE /users/ is not DELETE /users/7.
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
  refuse_foreign_placeholders_in_url(text_, templates.braces());
  if (text_.is_single_placeholder() && text_.placeholders().front().takes == placeholder::part::whole) {
    templates.expect_urls();
  }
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
  templates.set_url(std::make_shared<const url_template>(*this));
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
  if (!ends_name || before.empty()) return place::within_host;
  if (is_ascii_alphanumeric(before.back())) return place::end_of_host;
  return is_one_of(before.back(), "-_") ? place::last_label : place::within_host;
}

std::string url_template::fill(std::size_t at, const item& input) const {
  const placeholder& slot = text_.placeholders()[at];
  std::string text = slot.text(input);
  switch (places_[at]) {
    case place::base_url:
      require(text.find_first_of("?#") == std::string::npos, slot, "has ? or #, so it cannot begin the URL");
      require(names_a_host(text), slot, "names no host");
      require(can_be_url(text), slot, "is not a URL: it is empty, or has a space or a control character");
      return text;
    case place::whole_url: return as_whole_url(text, slot);
    case place::host_and_port: {
      const std::string host = text.substr(0, slot.keeps_slashes ? text.find('/') : std::string::npos);
      // libcurl converts an international name, and would turn a full-width slash into a slash.
      const bool is_name = is_utf8(host) && has_only_letters_and(host, "-_.:[]") &&
                           has_only_letters_and(folded(host), "-_.:[]");
      require(is_name && !host.empty() && !host.ends_with(':'), slot, "is not a host name");
      return host + percent_encoded(text.substr(host.size()), "/");
    }
    case place::within_host:
      require(is_made_of(text, "-_."), slot, "cannot be part of a host name");
      return text;
    case place::last_label:
      require(is_made_of(text, "-_"), slot, "cannot end a host name: a dot in it would choose the domain");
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
      if (slot.keeps_slashes) return percent_encoded(without_leading_dot(text), "/");
      break;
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
