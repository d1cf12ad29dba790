#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "http/curl_handles.hpp"
#include "http/download.hpp"
#include "http/request.hpp"
#include "http/source_file.hpp"

namespace cli {

/// What a request sends, in the forms that libcurl borrows: its method, headers, credentials and body.
/// What a redirect takes away stays away for the redirects after it.
class outgoing {
 public:
  /// Opens the files. Throws `item_error`.
  outgoing(const request_settings& settings, const request& asked, CURL* easy);

  /// Replaces whatever the handle sent last. If `file` holds a part, it asks for the rest.
  void apply_to(CURL* easy, const download* file);

  /// Returns whether the request has become a GET, as a 301, 302 or 303 can make it.
  bool adapt_to_redirect(long status) noexcept;

  /// For another origin. Returns whether there is anything to withhold. Throws `item_error` if
  /// the body would take a secret there.
  bool withhold_secrets(CURL* easy);

  /// For a request that has an upload.
  [[nodiscard]] source_file& upload() noexcept { return *upload_; }

 private:
  void apply_body(CURL* easy);
  void apply_headers(CURL* easy, const download* file);
  void apply_cookies(CURL* easy) const;
  [[nodiscard]] bool is_merged_cookie(std::string_view line) const noexcept;

  const request_settings& settings_;
  const request& asked_;
  std::string data_;
  mime_handle form_;
  std::optional<source_file> upload_;
  curl_list headers_;
  bool was_redirected_ = false;
  bool has_become_get_ = false;
  bool is_trusted_ = true;
};

[[nodiscard]] bool asks_for_range(const request_settings& settings, const request& asked);

/// Whether the URL or the file of `-o` has a name such as `a.tar.gz`.
[[nodiscard]] bool names_gzip_file(const request& asked) noexcept;

/// Not where the user wants the file's own bytes, or its own length.
[[nodiscard]] bool asks_for_compression(const request_settings& settings, const request& asked);

}  // namespace cli
