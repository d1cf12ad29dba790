#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/input_layout.hpp"
#include "input/input_options.hpp"
#include "input/text_template.hpp"

namespace cli {

/// Parses all the templates of one run, and so learns what the input must supply.
class template_set {
 public:
  /// Throws `fatal_error` if the options are unusable.
  explicit template_set(const input_options& options);

  text_template parse(std::string_view text) { return parse(text, context::other); }
  /// Also knows `{+}`, and the plus in any other placeholder.
  text_template parse_url(std::string_view text) { return parse(text, context::url); }
  /// Leaves a Go template, such as docker's `{{.Name}}`, as text unless the input is known to have fields.
  text_template parse_argument(std::string_view text) { return parse(text, context::argument); }
  /// Also knows `{host}` and `{path}`, once the run has a URL. For `-o` and `--per`.
  text_template parse_with_url_parts(std::string_view text) { return parse(text, context::after_url); }

  void set_url(std::shared_ptr<const url_template> url) noexcept { url_ = std::move(url); }
  /// Says that each item is a whole URL.
  void expect_urls() noexcept { layout_.is_url_list = true; }
  /// Makes the fields named so far plain text if the input has none of them. If it does have them,
  /// `error_if_fields` is a usage error unless it is empty. Returns false if the input is known to have
  /// fields.
  bool allow_fields_as_text(std::string error_if_fields);

  /// Final once all templates are parsed.
  [[nodiscard]] const input_layout& layout() const noexcept { return layout_; }
  /// The format that the flags give, or else lines. Arguments with line breaks count as NUL-separated.
  [[nodiscard]] input_format format() const noexcept;
  /// Whether each word after `:::` is an item as it stands. Otherwise they are the lines of a table or JSON.
  [[nodiscard]] bool takes_arguments_whole() const noexcept;
  [[nodiscard]] bool has_placeholder() const noexcept { return has_placeholder_; }
  [[nodiscard]] bool uses_number() const noexcept { return uses_number_; }
  /// `{}`, or what stands for it.
  [[nodiscard]] const std::string& braces() const noexcept { return layout_.braces; }

 private:
  enum class context : std::uint8_t { url, after_url, argument, other };

  [[nodiscard]] bool is_format_stated() const noexcept { return layout_.format || layout_.format_by_name; }
  text_template parse(std::string_view text, context where);
  std::optional<placeholder> recognise(std::string_view spelling, context where);

  input_layout layout_;
  std::shared_ptr<const url_template> url_;
  bool has_placeholder_ = false;
  bool uses_number_ = false;
  bool has_multiline_argument_ = false;
};

}  // namespace cli
