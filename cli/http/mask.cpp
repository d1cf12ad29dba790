#include "http/mask.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include <nlohmann/json.hpp>

#include "http/urls.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

/// Anything shorter turns up inside other words by chance.
constexpr std::size_t shortest_distinct_secret = 8;

std::string with_escapes(std::string_view text,
                         std::initializer_list<std::pair<char, std::string_view>> escapes) {
  std::string escaped;
  for (const char byte : text) {
    const auto* found = std::ranges::find(escapes, byte, &std::pair<char, std::string_view>::first);
    escaped += found == escapes.end() ? std::string_view{&byte, 1} : found->second;
  }
  return escaped;
}

std::string inside_json_string(std::string_view text, bool is_ascii) {
  const std::string quoted =
      nlohmann::json(text).dump(-1, ' ', is_ascii, nlohmann::json::error_handler_t::replace);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

void add_spellings(std::string_view secret, std::vector<std::string>& spellings) {
  const auto first = static_cast<std::ptrdiff_t>(spellings.size());
  const auto add = [&](std::string spelling) {
    if (std::find(spellings.begin() + first, spellings.end(), spelling) == spellings.end()) {
      spellings.push_back(std::move(spelling));
    }
  };
  add(std::string{secret});
  if (std::ranges::all_of(secret, is_ascii_alphanumeric)) return;
  add(percent_encoded(secret));
  add(percent_decoded(secret));
  add(inside_json_string(secret, false));
  add(inside_json_string(secret, true));
  add(with_escapes(inside_json_string(secret, true), {{'/', "\\/"}}));
  add(with_escapes(secret, {{'"', "\"\""}}));
  add(with_escapes(secret, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}}));

  // Whatever else a server escapes, it leaves a token's runs of letters and digits alone.
  while (!secret.empty()) {
    const std::string_view run{secret.begin(), std::ranges::find_if_not(secret, is_ascii_alphanumeric)};
    const bool could_be_a_word =
        run.size() < 2 * shortest_distinct_secret && std::ranges::none_of(run, is_ascii_digit);
    if (run.size() >= shortest_distinct_secret && !could_be_a_word) add(std::string{run});
    secret.remove_prefix(std::min(run.size() + 1, secret.size()));
  }
}

void mask::hide(std::string_view part) { hide(part, false); }

void mask::hide_secrets(std::span<const std::string> spellings) {
  for (const std::string& spelling : spellings) hide(spelling, spelling.size() < shortest_distinct_secret);
}

void mask::hide(std::string_view part, bool only_as_word) {
  if (part.empty()) return;
  const auto is_inside_word = [&](std::size_t at) {
    if (at == 0 || at == text_.size()) return false;
    const bool follows_escape = (at >= 3 && text_[at - 3] == '%') || (at >= 2 && text_[at - 2] == '\\');
    return !follows_escape && is_ascii_alphanumeric(text_[at - 1]) && is_ascii_alphanumeric(text_[at]);
  };
  for (std::size_t at = text_.find(part); at != std::string_view::npos;) {
    const std::size_t end = at + part.size();
    const bool is_skipped = only_as_word && (is_inside_word(at) || is_inside_word(end));
    if (!is_skipped) {
      is_hidden_.resize(text_.size());
      std::fill_n(is_hidden_.begin() + static_cast<std::ptrdiff_t>(at), part.size(), true);
    }
    at = text_.find(part, is_skipped ? at + 1 : end);
  }
}

std::string mask::result() const {
  if (is_hidden_.empty()) return std::string{text_};
  std::string shown;
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (!is_hidden_[at]) {
      shown += text_[at];
    } else if (at == 0 || !is_hidden_[at - 1]) {
      shown += "***";
    }
  }
  return shown;
}

}  // namespace cli
