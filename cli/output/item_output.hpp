#pragma once

// The one place that decides what is written for an item, and to which stream.

#include <optional>
#include <string_view>

#include "options.hpp"
#include "output/console.hpp"
#include "output/outcome.hpp"

namespace cli {

struct output_style {
  work_kind kind = work_kind::run;
  bool is_json = false;
  bool is_tagged = false;
  /// Whether a failed command's standard output goes to standard error. With a state the item will run again,
  /// and would be in the output twice.
  bool diverts_failures = false;
  /// Whether a success's output is rows of `--select` or `--format csv`.
  bool has_rows = false;
};

/// Whether `write_outcome` would write nothing.
[[nodiscard]] bool is_silent(const output_style& style, const outcome& ended) noexcept;

/// An item's output or record and, if it did not succeed, a line on standard error that calls it `name`.
void write_outcome(console& to, const output_style& style, std::string_view item, std::string_view name,
                   const outcome& ended);

/// Adds what `write_outcome` would print for a page that has succeeded.
void render_page(spool& into, const output_style& style, std::string_view item, const outcome& ended);

/// With a tag, each line gets that and a tab before it.
void write_lines(console& to, stream which, const spool& lines, std::optional<std::string_view> tag);

}  // namespace cli
