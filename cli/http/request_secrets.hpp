#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/http_options.hpp"
#include "http/request_template.hpp"
#include "input/template_set.hpp"

namespace cli {

/// The secrets of a run's requests: those that all have in common, and those that come from each item.
class request_secrets {
 public:
  /// `requests` outlives it.
  request_secrets(const http_options& options, const request_template& requests, template_set& templates);

  /// `text` with `***` in place of each secret of this item's request, even if the request cannot be made.
  [[nodiscard]] std::string masked(const item& input, std::string_view text) const;

  /// Whether each item brings a credential of its own.
  [[nodiscard]] bool vary_by_item() const noexcept { return !from_item_.empty(); }

  /// For the lines of `--header-command`.
  void add_headers(const std::vector<std::string>& lines);

 private:
  void add_item_spellings(const item& input, std::vector<std::string>& spellings) const;

  const request_template& requests_;
  bool has_login_in_url_;
  std::vector<std::string> common_spellings_;
  std::vector<text_template> from_item_;
};

}  // namespace cli
