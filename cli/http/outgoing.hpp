#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "http/curl_handles.hpp"
#include "http/request.hpp"
#include "http/source_file.hpp"

namespace cli {

/// What a request sends, in the forms that libcurl borrows: its method, headers, credentials and body.
/// Redirects take parts of that away for good.
class outgoing {
 public:
  /// Opens the files. Throws `item_error`.
  outgoing(const request_settings& settings, const request& asked, CURL* easy);

  /// Replaces whatever the handle sent last.
  void apply_to(CURL* easy);

  /// Returns whether the request has become a GET, as a 301, 302 or 303 can make it.
  bool adapt_to_redirect(long status) noexcept;

  /// Returns whether the user gave any headers or credentials.
  bool withhold_secrets() noexcept;

  /// For a request that has an upload.
  [[nodiscard]] source_file& upload() noexcept { return *upload_; }

 private:
  void apply_body(CURL* easy);
  void apply_headers(CURL* easy);

  const request_settings& settings_;
  const request& asked_;
  std::string data_;
  mime_handle form_;
  std::optional<source_file> upload_;
  curl_list headers_;
  bool has_become_get_ = false;
  bool is_trusted_ = true;
};

}  // namespace cli
