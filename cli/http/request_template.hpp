#pragma once

#include <optional>
#include <string>
#include <string_view>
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
  /// The same, where the run has adjusted `settings_of(options)`.
  request_template(const http_options& options, request_settings settings, template_set& templates);

  [[nodiscard]] const request_settings& settings() const noexcept { return settings_; }

  /// These throw `item_error`.
  [[nodiscard]] request expand(const item& input) const;
  [[nodiscard]] std::string expand_url(const item& input) const { return url_.expand(input); }
  [[nodiscard]] std::optional<credentials> expand_login(const item& input) const;

  [[nodiscard]] bool has_one_host() const noexcept { return has_one_host_; }
  [[nodiscard]] std::vector<std::string_view> body_file_texts() const { return data_.file_texts(); }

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
  bool is_url_fixed_ = false;
  bool has_one_host_ = false;
  std::optional<path_template> output_;
};

}  // namespace cli
