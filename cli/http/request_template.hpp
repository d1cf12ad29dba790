#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "http/data_template.hpp"
#include "http/form_template.hpp"
#include "http/header_options.hpp"
#include "http/http_options.hpp"
#include "http/request.hpp"
#include "input/path_template.hpp"
#include "input/url_template.hpp"

namespace cli {

/// Turns the options into each item's request.
class request_template {
 public:
  /// Throws `fatal_error` for options that could serve no item.
  request_template(const http_options& options, template_set& templates);

  [[nodiscard]] const request_settings& settings() const noexcept { return settings_; }

  /// Throws `item_error`.
  [[nodiscard]] request expand(const item& input);

 private:
  void parse_login(const std::string& user, template_set& templates);
  void parse_output(const std::string& path, template_set& templates);

  request_settings settings_;
  url_template url_;
  header_options headers_;
  data_template data_;
  std::vector<form_template> form_;
  std::optional<text_template> user_;
  std::optional<text_template> password_;
  std::optional<text_template> upload_;
  std::optional<path_template> output_;
  /// If `-o` has no placeholder, its file is for one item.
  bool has_one_output_ = false;
  std::optional<std::uint64_t> owner_of_output_;
};

}  // namespace cli
