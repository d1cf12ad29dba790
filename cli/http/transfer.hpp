#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "http/curl_handles.hpp"
#include "http/download.hpp"
#include "http/incoming.hpp"
#include "http/outgoing.hpp"
#include "http/reply.hpp"
#include "http/request.hpp"
#include "output/spool.hpp"

namespace cli {

/// One attempt at a request. It follows redirects itself, since libcurl would send the user's headers
/// anywhere. From `begin` to `end` it belongs to libcurl's thread.
class transfer {
 public:
  /// Says whether a whole reply is a success. It is called on libcurl's thread.
  using check = std::function<bool(const reply&)>;

  /// The references outlive it. `file` holds the download while there is a part to go on from, which is put
  /// in place only if the reply passes `is_success`.
  transfer(const request_settings& settings, const request& asked, spool& body, std::optional<download>& file,
           check is_success) noexcept
      : settings_(settings),
        asked_(asked),
        body_(body),
        download_(file),
        is_success_(std::move(is_success)) {}

  /// One that any transfer with these settings can use, in turn.
  [[nodiscard]] static easy_handle make_handle(const request_settings& settings);

  /// Each returns whether the handle now has a request to make.
  [[nodiscard]] bool begin(CURL* easy) noexcept;
  [[nodiscard]] bool handle_result(CURLcode result) noexcept;

  /// Gives up the handle, and any file that cannot be continued.
  void end() noexcept;

  void note_stopped() { reply_.error = "stopped"; }
  void note_timeout(std::string reason);
  void note_exception(std::exception_ptr thrown) noexcept { exception_ = std::move(thrown); }

  /// A count that changes whenever a byte is sent or received.
  [[nodiscard]] std::uint64_t progress() const noexcept;
  [[nodiscard]] const std::string& url() const noexcept { return url_; }
  /// Whether the request for `url` has had a connection.
  [[nodiscard]] bool has_been_sent() const noexcept { return has_been_sent_; }
  /// Whether the server wants the request on another connection.
  [[nodiscard]] bool was_misdirected() const noexcept { return reply_.status == 421; }
  /// libcurl 7.88 allows five resends in a handle's whole life, and then fails the request.
  [[nodiscard]] bool needs_new_handle() const noexcept { return was_resent_ || !reply_.error.empty(); }

  /// Throws `fatal_error`.
  [[nodiscard]] reply take_reply();

 private:
  struct callbacks;

  void open_download();
  void prepare_request(std::string url);
  [[nodiscard]] bool has_met_retired_connection(CURLcode result) const noexcept;
  void follow_redirect();
  void conclude(CURLcode result);

  const request_settings& settings_;
  const request& asked_;
  spool& body_;
  std::optional<download>& download_;
  check is_success_;
  reply reply_;
  std::exception_ptr exception_;

  CURL* easy_ = nullptr;
  std::optional<outgoing> outgoing_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  int redirects_ = 0;
  int retired_connections_ = 0;
  bool was_resent_ = false;
  std::uint64_t earlier_progress_ = 0;  // Before the last redirect.

  // Since the last redirect.
  std::string url_;
  std::optional<incoming> incoming_;
  bool has_been_sent_ = false;
};

}  // namespace cli
