#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <optional>
#include <string>

#include "http/curl_handles.hpp"
#include "http/download.hpp"
#include "http/outgoing.hpp"
#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/spool.hpp"

namespace cli {

/// One attempt at a request. It follows redirects itself, since libcurl would send the user's headers
/// anywhere. From `begin` to `end` it belongs to libcurl's thread.
class transfer {
 public:
  /// The arguments outlive it.
  transfer(const request_settings& settings, const request& asked, spool& body) noexcept
      : settings_(settings), asked_(asked), body_(body) {}

  /// One that any transfer with these settings can use, in turn.
  [[nodiscard]] static easy_handle make_handle(const request_settings& settings);

  /// Each returns whether the handle now has a request to make.
  [[nodiscard]] bool begin(CURL* easy) noexcept;
  [[nodiscard]] bool go_on(CURLcode ended) noexcept;

  /// Gives up the handle, and any unfinished file.
  void end() noexcept;
  /// libcurl 7.88 allows five resends in a handle's whole life, and then fails the request.
  [[nodiscard]] bool may_have_worn_handle() const noexcept { return was_resent_ || !reply_.error.empty(); }
  void note_stopped() { reply_.error = "stopped"; }
  void note_fault(std::exception_ptr fault) noexcept { fault_ = std::move(fault); }

  /// Throws `fatal_error`.
  [[nodiscard]] reply take_reply();

 private:
  struct callbacks;

  void aim_at(const std::string& url);
  [[nodiscard]] bool has_met_retired_connection(CURLcode ended) const noexcept;
  [[nodiscard]] bool follow_redirect();
  void conclude(CURLcode ended);
  void receive(std::string_view bytes);
  [[nodiscard]] long status() const noexcept { return info_of<long>(easy_, CURLINFO_RESPONSE_CODE); }
  [[nodiscard]] std::string_view header(const char* name) const noexcept;
  [[nodiscard]] bool is_redirected() const noexcept;

  const request_settings& settings_;
  const request& asked_;
  spool& body_;
  reply reply_;
  std::exception_ptr fault_;  // An `item_error` is a final error of the reply.

  CURL* easy_ = nullptr;
  std::optional<outgoing> outgoing_;
  std::optional<download> download_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  int redirects_ = 0;
  int retired_connections_ = 0;
  bool was_resent_ = false;

  // Since the last redirect.
  std::size_t header_bytes_ = 0;
  bool has_been_sent_ = false;
};

}  // namespace cli
