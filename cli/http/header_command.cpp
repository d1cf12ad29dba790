#include "http/header_command.hpp"

#include <fmt/core.h>

#include "exit_code.hpp"
#include "http/header_options.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::chrono::minutes longest_header_command{5};
constexpr std::chrono::seconds rest_after_rejected_headers{1};
constexpr std::uint64_t most_header_command_bytes = std::uint64_t{256} << 10;

[[noreturn]] void blame_header_command(std::string_view fault) {
  throw fatal_error(exit_code::bad_usage, fmt::format("--header-command {}", fault));
}

}  // namespace

void header_command::start() {
  started_ = clock::now();
  running_.emplace(line_);
}

bool header_command::is_ready() {
  if (version_ == 0 && !failure_.empty()) throw fatal_error(exit_code::bad_usage, failure_);
  if (version_ == 0 && !running_) start();
  try {
    if (running_ && !take_result()) return false;
  } catch (const fatal_error& failed) {
    failure_ = failed.what();
  }
  running_.reset();
  return version_ != 0 || is_ready();
}

// Returns whether the command has ended.
bool header_command::take_result() {
  const std::optional<int> status = running_->exit_status();
  if (running_->output_size() > most_header_command_bytes) blame_header_command("printed more than 256 KiB");
  if (!status && clock::now() - started_ > longest_header_command) {
    blame_header_command("has not ended after 5 minutes");
  }
  if (!status) return false;
  if (*status != 0) blame_header_command(fmt::format("failed with exit code {}", *status));

  const std::string output = running_->output();
  std::vector<std::string> printed =
      parse_header_lines(without_byte_order_marks(output), "the output of --header-command");
  if (printed.empty()) blame_header_command("printed no header, such as 'Authorization: Bearer TOKEN'");
  if (version_ != 0) next_run_ = clock::now() + rest_after_rejected_headers;
  if (printed != headers_) {
    headers_ = std::move(printed);
    secrets_.add_headers(headers_);
    ++version_;
  }
  return true;
}

void header_command::note_accepted(std::uint64_t version) noexcept {
  if (version == version_) next_run_ = {};
}

void header_command::note_rejected(std::uint64_t version) {
  if (version == version_ && !running_ && failure_.empty() && clock::now() >= next_run_) start();
}

}  // namespace cli
