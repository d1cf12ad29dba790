#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "http/http_options.hpp"
#include "input/json_path.hpp"

namespace cli {

/// How the run gets from one page to the next, and what it prints of each.
struct paging {
  enum class style : std::uint8_t { none, link, cursor, page, offset };

  /// Throws `fatal_error` for flags that cannot be used, or not together.
  explicit paging(const http_options& options);

  [[nodiscard]] bool counts() const noexcept { return by == style::page || by == style::offset; }

  style by = style::none;
  /// The parameter that takes the cursor or the count.
  std::string name;
  /// Whether that is a place in the JSON body, unless the URL already has it.
  bool has_json_body;
  std::optional<json_path> cursor;
  std::optional<json_path> each;
  std::optional<int> max_pages;
};

}  // namespace cli
