#include "output/report.hpp"

#include <atomic>
#include <cstddef>

#include <fmt/core.h>

#include "system/descriptor.hpp"

namespace cli {
namespace {

constexpr std::size_t longest_name = 500;

/// Whether a child's standard error lacked its last newline.
std::atomic<bool> is_mid_line{false};

std::string escaped(std::string_view text) {
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : 0);
    if (byte == 0xC2 && next >= 0x80 && next <= 0x9F) {  // A C1 control character, in UTF-8.
      safe += fmt::format("\\u{:04x}", next);
      ++at;
    } else if (byte < ' ' || byte == 0x7F) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string name_of(const finished_item& finished) {
  if (finished.text.size() <= longest_name) return finished.text;
  return fmt::format("{}... ({} bytes)", finished.text.substr(0, longest_name), finished.text.size());
}

}  // namespace

void say(std::string_view message) noexcept try {
  write_all(STDERR_FILENO,
            fmt::format("{}weir: {}\n", is_mid_line.exchange(false) ? "\n" : "", escaped(message)),
            "standard error");
} catch (const std::exception&) {
  return;  // There is nowhere left to say it.
}

bool report::print(const finished_item& finished) {
  if (has_lost_output_) return false;
  try {
    finished.out.for_each_piece(
        [](std::string_view piece) { write_all(STDOUT_FILENO, piece, "standard output"); });
    finished.err.for_each_piece(
        [](std::string_view piece) { write_all(STDERR_FILENO, piece, "standard error"); });
  } catch (const fatal_error& lost) {
    say(lost.what());
    fatal_ = lost.code();
    has_lost_output_ = true;
    return false;
  }
  if (!finished.err.empty()) is_mid_line = finished.err.ends_mid_line();

  const ending& ended = finished.ending;
  if (ended.left_processes) {
    say(fmt::format("{}: stopped background processes that kept its output open", name_of(finished)));
  }
  if (ended.fault.empty()) {
    ++succeeded_;
  } else if (ended.was_stopped) {
    ++stopped_;
    say(fmt::format("interrupted: {}: {}", name_of(finished), ended.fault));
  } else {
    ++failed_;
    say(fmt::format("failed: {}: {} (1 attempt)", name_of(finished), ended.fault));
  }
  return true;
}

void report::note_fatal(const std::exception_ptr& fatal) {
  if (fatal_) return;
  try {
    std::rethrow_exception(fatal);
  } catch (const std::exception& cause) {
    say(cause.what());
    const auto* known = dynamic_cast<const fatal_error*>(&cause);
    fatal_ = known != nullptr ? known->code() : exit_code::cannot_go_on;
  }
}

exit_code report::close(std::optional<exit_code> interruption, bool quiet) const {
  if (!quiet && (!fatal_ || succeeded_ + failed_ != 0)) {
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began_;
    say(fmt::format("{} succeeded, {} failed{} in {:.1f}s", succeeded_, failed_,
                    stopped_ == 0 ? "" : fmt::format(", {} interrupted", stopped_), took.count()));
  }
  return interruption.value_or(fatal_.value_or(failed_ == 0 ? exit_code::success : exit_code::some_failed));
}

}  // namespace cli
