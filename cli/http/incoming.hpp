#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "http/body_writer.hpp"
#include "http/content_decoder.hpp"
#include "http/curl_handles.hpp"
#include "http/download.hpp"
#include "http/request.hpp"
#include "output/spool.hpp"

namespace cli {

/// Receives one reply, and checks that it is whole. A successful body goes to the download if there is one,
/// a redirect's body is dropped, and any other goes to the spool.
class incoming {
 public:
  /// The arguments outlive it. `file` may be null.
  incoming(const request_settings& settings, const request& asked, CURL* easy, download* file,
           spool& body) noexcept
      : settings_(settings),
        asked_(asked),
        easy_(easy),
        file_(file),
        body_(body),
        asks_for_rest_(file != nullptr && file->can_go_on()) {}

  /// These three throw `item_error`, `incomplete_reply` or `fatal_error`.
  void take_header_line(std::string_view line);
  /// Returns whether the rest of the body is wanted.
  [[nodiscard]] bool take_body(std::string_view bytes);
  /// For a successful reply that libcurl has read to its end.
  void finish();

  [[nodiscard]] long status() const noexcept { return info_of<long>(easy_, CURLINFO_RESPONSE_CODE); }
  /// Empty if it is absent.
  [[nodiscard]] std::string_view header(const char* name, std::size_t index = 0) const noexcept;
  /// With the status line.
  [[nodiscard]] std::string take_header_lines() noexcept { return std::move(header_text_); }
  /// Whether the rest of a download was asked for, and the server has sent something else.
  [[nodiscard]] bool misses_the_rest() const;
  [[nodiscard]] bool has_all_headers() const noexcept { return has_all_headers_; }
  /// Whether it is a redirect that is to be followed.
  [[nodiscard]] bool is_redirected() const noexcept;
  [[nodiscard]] std::uint64_t bytes_received() const noexcept { return header_bytes_ + body_bytes_; }

 private:
  void begin_body();
  [[nodiscard]] bool is_byte_range() const noexcept;
  [[nodiscard]] std::string_view validator() const;
  void check_partial_content() const;
  [[nodiscard]] std::string content_encoding() const;
  [[nodiscard]] bool is_gzip_file() const;
  [[nodiscard]] bool has_marked_end() const noexcept;

  const request_settings& settings_;
  const request& asked_;
  CURL* easy_;
  download* file_;
  spool& body_;
  bool asks_for_rest_;

  std::uint64_t header_bytes_ = 0;
  std::uint64_t body_bytes_ = 0;
  bool has_all_headers_ = false;
  std::string header_text_;
  std::optional<body_writer> writer_;
  std::optional<content_decoder> decoder_;
};

}  // namespace cli
