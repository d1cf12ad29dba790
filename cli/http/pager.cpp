#include "http/pager.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "http/query.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "http/urls.hpp"
#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

using style = paging::style;

/// In a stored URL, it stands for a part of the first request's. No URL has a space.
constexpr char as_in_first = ' ';

std::optional<std::int64_t> count_in(std::string_view text) noexcept {
  constexpr std::int64_t largest = std::int64_t{1} << 60;
  const auto count = whole_number_in<std::int64_t>(text);
  return count && *count >= 0 && *count < largest ? count : std::nullopt;
}

bool reports_errors(json_value body) {
  return std::ranges::any_of(std::array{".errors", ".error"}, [&](const char* field) {
    const std::optional<json_value> found = json_path{field}.find(body);
    return found && found->is_set();
  });
}

/// The end of `scheme://user:password@`, or of `scheme://` if there is no login.
std::size_t start_of_host(std::string_view url) noexcept {
  const std::size_t start = start_of_authority(url);
  return std::max(start, url.substr(0, url.find_first_of("/?#", start)).rfind('@') + 1);
}

/// Each leading segment and each parameter that `url` shares with `first` becomes `as_in_first`.
std::string abridged_url(const std::string& url, const std::string& first,
                         const pager::secret_test& has_secret) {
  constexpr std::size_t shortest_token = 8;
  split_url parts{url};
  const split_url original{first};
  std::string_view rest = parts.before_query;
  std::string shared;
  for (std::string_view other = original.before_query; !rest.empty() && !other.empty();
       shared += as_in_first) {
    const std::string_view segment = rest.substr(0, rest.find('/', 1));
    if (segment != other.substr(0, other.find('/', 1))) break;
    rest.remove_prefix(segment.size());
    other.remove_prefix(segment.size());
  }
  parts.before_query = shared + std::string{rest};
  for (std::string& each : parts.parameters) {
    std::string_view value = each;
    const std::string name{take_until(value, "=")};
    const bool is_shared = original.find(percent_decoded(name)) == each;
    // A secret that the first URL lacks came from a header, which is sent again.
    if (is_shared || (value.size() >= shortest_token && has_secret(value))) each = name + as_in_first;
  }
  return parts.text();
}

std::string restored_url(std::string_view abridged, const std::string& first) {
  split_url parts{abridged};
  const split_url original{first};
  constexpr std::string_view dropped = "#";
  std::size_t count = 0;
  std::size_t length = 0;
  for (; count < parts.before_query.size() && parts.before_query[count] == as_in_first; ++count) {
    length = std::min(original.before_query.find('/', length + 1), original.before_query.size());
  }
  parts.before_query.replace(0, count, original.before_query, 0, length);
  for (std::string& each : parts.parameters) {
    if (!each.ends_with(as_in_first)) continue;
    each = original.find(percent_decoded(trimmed(each))).value_or(dropped);
  }
  std::erase(parts.parameters, dropped);
  return parts.text();
}

}  // namespace

bool repeat_detector::add(std::string_view text) {
  constexpr std::size_t most_recent = 1024;
  const std::size_t hash = std::hash<std::string_view>{}(text);
  const bool is_repeat = hash == landmark_ || std::ranges::find(recent_, hash) != recent_.end();
  if (recent_.size() < most_recent) recent_.emplace_back();
  recent_[count_ % most_recent] = hash;
  if (std::has_single_bit(++count_)) landmark_ = hash;  // Brent's method.
  return is_repeat;
}

pager::pager(const paging& flags, request first) : flags_(flags), first_(std::move(first)), current_(first_) {
  if (flags.by == style::link) static_cast<void>(places_.add(first_.url));
  if (flags.name.empty()) return;
  if (flags.has_json_body && !split_url{first_.url}.get(flags.name)) {
    const body_piece& piece = first_.data.front();
    first_body_ =
        piece.from == body_piece::source::text ? piece.text : read_body_file(piece.text, piece.from);
    if (!json_value::try_parse(*first_body_)) {
      throw item_error("the body is not JSON, so it cannot name a page");
    }
  }
  if (!flags.counts()) return;
  const std::optional<std::int64_t> start =
      count_in(own_value().value_or(flags.by == style::page ? "1" : "0"));
  if (!start) throw item_error(fmt::format("its {} is not a whole number to count from", flags.name));
  move_to(std::to_string(*start));
}

std::optional<std::string> pager::own_value() const {
  if (!first_body_) return split_url{first_.url}.get(flags_.name);
  const std::optional<json_value> found = json_path{'.' + flags_.name}.find(json_value::parse(*first_body_));
  return found && found->kind() != json_kind::null ? std::optional{found->text()} : std::nullopt;
}

void pager::move_to(std::string place) {
  place_ = std::move(place);
  if (flags_.by == style::link) {
    current_.url = place_;
    current_.is_trusted = may_share_credentials(first_.url, place_);
  } else if (first_body_) {
    current_.data.front() = {body_piece::source::text,
                             json_path{'.' + flags_.name}.set(json_value::parse(*first_body_), place_)};
  } else {
    split_url url{first_.url};
    url.set(flags_.name, json_value::parse(place_).text());
    current_.url = url.text();
  }
}

bool pager::turn(const reply& got, spool& body) {
  if (flags_.by != style::none && got.status == 204) return false;
  const json_body json{body};
  // The Link header can lead through any kind of page.
  const bool needs_json =
      flags_.each || flags_.cursor || (body.size() > largest_json_body && got.header("Link").empty());
  if (needs_json && !json.root()) throw item_error("the reply " + json.problem());

  records found = flags_.each ? records_of(json) : records{};
  if (flags_.counts() && found.count != 0 && found.hash == last_records_hash_) {
    throw item_error(
        fmt::format("page {} is the same as the one before; does the server know the parameter {}?",
                    pages_done_ + 1, flags_.name));
  }
  const bool is_last = flags_.by == style::none || (flags_.max_pages && pages_done_ + 1 >= *flags_.max_pages);
  std::optional<std::string> next = is_last ? std::nullopt : find_next(got, json, found);
  if (next && (*next == place_ || places_.add(*next))) {
    throw item_error(fmt::format("page {} leads back to a page that was already fetched", pages_done_ + 1));
  }
  if (flags_.each) body = std::move(found.lines);
  if (!next) return false;
  last_records_hash_ = found.hash;
  ++pages_done_;
  move_to(*std::move(next));
  return true;
}

pager::records pager::records_of(const json_body& body) const {
  const json_path& path = *flags_.each;
  const std::optional<json_value> array = path.find(*body.root());
  if (!array || array->kind() == json_kind::null) {
    if (reports_errors(*body.root())) {
      throw item_error(fmt::format("the reply has an error, and no {}", path.text()));
    }
    // Some APIs write null for an empty list, and Google leaves it out of an empty page.
    const std::optional<json_value> parent = parent_of(path).find(*body.root());
    if (array || (pages_done_ != 0 && parent && parent->kind() == json_kind::object)) return {};
    throw item_error(fmt::format("the reply has no {}, which --each names", path.text()));
  }
  if (array->kind() != json_kind::array) {
    throw item_error(fmt::format("{} in the reply is not an array, as --each needs", path.text()));
  }
  records found{.hash = std::hash<std::string_view>{}(array->source())};
  json_value::children elements{*array};
  while (const std::optional<json_value> each = elements.next()) {
    found.lines.append(each->json() + '\n');
    ++found.count;
  }
  return found;
}

std::optional<std::string> pager::find_next(const reply& got, const json_body& body,
                                            const records& found) const {
  const page_signs signs{got, body.root(), flags_};
  const std::optional<bool> has_more = signs.has_more();
  if (has_more == false) return std::nullopt;
  if (flags_.counts()) return next_count(got, signs, found);
  if (auto next = flags_.cursor ? next_cursor(body) : next_link(got, signs)) return next;

  // To end here would pass off a part of the list as all of it.
  const std::string lack = flags_.cursor ? "no " + flags_.cursor->text() : "no next link";
  if (const std::optional<std::string> token = signs.token_field()) {
    throw item_error(fmt::format("the reply has more pages but {}; try --cursor NAME={}", lack, *token));
  }
  if (has_more == true || (pages_done_ == 0 && signs.next_link())) {
    throw item_error(fmt::format("the reply has more pages but {}; see {}", lack,
                                 flags_.cursor ? "--paginate" : "--cursor"));
  }
  if (flags_.cursor && found.count == 0 && reports_errors(*body.root())) {
    throw item_error("the reply has an error, and " + lack);
  }
  return std::nullopt;
}

std::optional<std::string> pager::next_link(const reply& got, const page_signs& signs) const {
  const std::optional<std::string> link = signs.next_link();
  if (!link) return std::nullopt;
  std::optional<std::string> url =
      resolve_location(got.redirected_to.empty() ? current_.url : got.redirected_to, *link);
  if (!url) throw item_error("the link to the next page is not a valid URL");
  const std::size_t login = start_of_authority(first_.url);
  if (start_of_host(*url) == start_of_authority(*url) && may_share_credentials(first_.url, *url)) {
    url->insert(start_of_host(*url), first_.url, login, start_of_host(first_.url) - login);
  }
  return url;
}

std::optional<std::string> pager::next_cursor(const json_body& body) const {
  const std::optional<json_value> found = flags_.cursor->find(*body.root());
  return found && found->is_set() ? std::optional{found->json()} : std::nullopt;
}

std::optional<std::string> pager::next_count(const reply& got, const page_signs& signs,
                                             const records& found) const {
  if (found.count == 0 || signs.has_empty_next()) return std::nullopt;
  const std::int64_t now = count_in(place_).value_or(0);
  if (flags_.by == style::offset) return std::to_string(now + found.count);
  // WordPress answers 400 past its last page.
  const std::optional<std::int64_t> last = count_in(got.header("X-WP-TotalPages"));
  return last && now >= *last ? std::nullopt : std::optional{std::to_string(now + 1)};
}

std::string pager::position(const secret_test& has_secret) const {
  return fmt::format("{}:{}", pages_done_,
                     flags_.by == style::link ? abridged_url(place_, first_.url, has_secret) : place_);
}

void pager::go_to(std::string_view position) {
  const std::optional<std::int64_t> done = count_in(take_until(position, ":"));
  const bool is_link = flags_.by == style::link;
  if (!done || is_link == json_value::try_parse(position).has_value() ||
      (flags_.counts() && !count_in(position))) {
    throw item_error("an earlier run began it with other paging flags");
  }
  if (*done == pages_done_) return;
  pages_done_ = *done;
  last_records_hash_ = 0;
  places_ = {};
  move_to(is_link ? restored_url(position, first_.url) : std::string{position});
}

}  // namespace cli
