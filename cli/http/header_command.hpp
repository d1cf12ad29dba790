#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "http/request_secrets.hpp"
#include "http/shell_command.hpp"

namespace cli {

/// Keeps the headers that `--header-command` prints. One run of the command serves all requests.
class header_command {
 public:
  /// `secrets` outlives it, and learns each new header.
  header_command(std::string line, request_secrets& secrets) : line_(std::move(line)), secrets_(secrets) {}

  /// False while the command runs; the first call starts it. Throws `fatal_error` if its first run fails.
  [[nodiscard]] bool is_ready();

  [[nodiscard]] const std::vector<std::string>& headers() const noexcept { return headers_; }
  /// Rises whenever the headers change.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }
  /// Why a later run failed, or else empty.
  [[nodiscard]] const std::string& failure() const noexcept { return failure_; }

  /// Each says what a server made of the headers of that version. A rejection runs the command again.
  void note_accepted(std::uint64_t version) noexcept;
  void note_rejected(std::uint64_t version);

 private:
  using clock = std::chrono::steady_clock;

  void start();
  [[nodiscard]] bool take_result();

  std::string line_;
  request_secrets& secrets_;
  std::optional<shell_command> running_;
  clock::time_point started_;
  clock::time_point next_run_;  // Keeps a token that is simply wrong from running it for every item.
  std::vector<std::string> headers_;
  std::uint64_t version_ = 0;
  std::string failure_;
};

}  // namespace cli
