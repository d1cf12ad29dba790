#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/input_options.hpp"
#include "input/text_template.hpp"

namespace cli {

/// Parses all the templates of one run, and so learns what the reader must supply.
class template_set {
 public:
  /// Throws `fatal_error` for braces that cannot serve.
  explicit template_set(const input_options& options);

  text_template parse(std::string_view text) { return parse(text, false); }
  /// Also knows `{+}`, and the plus in any other placeholder.
  text_template parse_url(std::string_view text) { return parse(text, true); }

  /// Final once all templates are parsed.
  [[nodiscard]] input_format format() const noexcept;
  /// The names in `{.name}`, each once.
  [[nodiscard]] const std::vector<std::string>& fields() const noexcept { return fields_; }
  [[nodiscard]] bool has_placeholder() const noexcept { return has_placeholder_; }
  [[nodiscard]] bool uses_number() const noexcept { return uses_number_; }
  /// `{}`, or what stands for it.
  [[nodiscard]] const std::string& braces() const noexcept { return braces_; }

 private:
  text_template parse(std::string_view text, bool is_url);
  std::optional<placeholder> recognise(std::string_view spelling, bool is_url);

  std::string braces_;
  bool is_format_given_;
  input_format format_with_fields_;
  std::vector<std::string> fields_;
  bool has_placeholder_ = false;
  bool uses_number_ = false;
};

}  // namespace cli
