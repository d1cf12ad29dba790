#include "http/reply.hpp"

#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

/// Nothing once no header is left.
std::optional<weir::http::header> take_header(std::string_view& lines) noexcept {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, "\n");
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos || line.starts_with("HTTP/")) continue;
    return weir::http::header{line.substr(0, colon), trimmed(line.substr(colon + 1))};
  }
  return std::nullopt;
}

}  // namespace

std::vector<weir::http::header> reply::headers() const {
  constexpr std::size_t usual_count = 16;
  std::vector<weir::http::header> all;
  all.reserve(usual_count);
  std::string_view rest = header_lines;
  while (const auto each = take_header(rest)) all.push_back(*each);
  return all;
}

std::string_view reply::header(std::string_view name) const noexcept {
  std::string_view rest = header_lines;
  while (const auto each = take_header(rest)) {
    if (is_same_word(each->name, name)) return each->value;
  }
  return {};
}

}  // namespace cli
