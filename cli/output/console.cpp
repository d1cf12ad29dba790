#include "output/console.hpp"

#include <sys/ioctl.h>
#include <sys/stat.h>

#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "output/quoting.hpp"
#include "system/descriptor.hpp"

namespace cli {
namespace {

constexpr std::size_t most_buffered = std::size_t{64} << 10;
constexpr std::string_view erase_to_end = "\x1b[K";

bool is_pipe(int number) {
  struct stat kind{};
  return ::fstat(number, &kind) == 0 && (S_ISFIFO(kind.st_mode) || S_ISSOCK(kind.st_mode));
}

void write_own(std::string_view bytes) noexcept try {
  write_all(STDERR_FILENO, bytes, "standard error");
} catch (const std::exception&) {
  return;  // There is nowhere left to say it.
}

}  // namespace

console::console() : out_is_terminal_(::isatty(STDOUT_FILENO) != 0), out_is_piped_(is_pipe(STDOUT_FILENO)) {}

void console::write(stream to, std::string_view bytes) {
  if (bytes.empty()) return;
  if (to == stream::out) {
    buffered_ += bytes;
    if (written_) {
      written_->length += std::ssize(bytes);
      written_->sum.add(bytes);
    }
    may_have_cut_line_ = false;
    out_ends_mid_line_ = !bytes.ends_with('\n');
  }
  if (to == stream::err || buffered_.size() >= most_buffered) send_buffered();
  if (to == stream::err) send(to, bytes);
}

void console::flush() {
  send_buffered();
  draw_live_line();
}

void console::end_cut_line() {
  if (!std::exchange(may_have_cut_line_, false) || last_byte_written(STDOUT_FILENO).value_or('\n') == '\n') {
    return;
  }
  write(stream::out, "\n");
  say("the output ended in a line that was cut short; what follows begins on a new line");
}

std::optional<std::uint64_t> console::end_of_open_line() {
  flush();
  if (!out_ends_mid_line_ || has_lost_output_ || !is_regular_file(STDOUT_FILENO)) return std::nullopt;
  return write_offset(STDOUT_FILENO);
}

void console::note_results_file() noexcept {
  out_is_terminal_ = false;
  out_is_piped_ = false;
  written_ = written_bytes{};
}

written_bytes console::take_written() noexcept {
  if (!written_) return {};
  return std::exchange(*written_, {.offset = written_->offset + written_->length});
}

void console::say(std::string_view message) {
  constexpr std::string_view name = "weir: ";
  if (message.starts_with(name)) message.remove_prefix(name.size());  // As the library's exceptions do.
  send_buffered();
  erase_live_line();
  write_own(fmt::format("{}weir: {}\n", std::exchange(is_mid_line_, false) ? "\n" : "", escaped(message)));
}

std::optional<std::size_t> console::live_columns() {
  const char* terminal = ::secure_getenv("TERM");
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  if (terminal != nullptr && std::string_view{terminal} == "dumb") return std::nullopt;
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != ::getpgrp()) return std::nullopt;
  return size.ws_col == 0 ? 79 : size.ws_col - 1;  // The last column would wrap the cursor.
}

void console::set_live_line(std::string line) {
  live_line_ = std::exchange(out_was_busy_, false) ? "" : std::move(line);
  if (live_line_.empty()) erase_live_line();
}

void console::send_buffered() {
  if (!buffered_.empty()) send(stream::out, std::exchange(buffered_, {}));
}

void console::send(stream to, std::string_view bytes) {
  if (has_lost_output_) return;
  const bool is_err = to == stream::err;
  if (is_err || out_is_terminal_) is_mid_line_ = !bytes.ends_with('\n');
  if (is_err || out_is_terminal_ || out_is_piped_) erase_live_line();
  if (!is_err && out_is_piped_) {
    out_was_busy_ = true;
    live_line_.clear();
  }
  has_lost_output_ = true;
  write_all(is_err ? STDERR_FILENO : STDOUT_FILENO, bytes, is_err ? "standard error" : "standard output");
  has_lost_output_ = false;
}

void console::erase_live_line() {
  if (drawn_line_.empty()) return;
  write_own(fmt::format("\r{}", erase_to_end));
  drawn_line_.clear();
}

void console::draw_live_line() {
  if (is_mid_line_ || live_line_ == drawn_line_) return;
  write_own(fmt::format("\r{}{}\r", live_line_, erase_to_end));
  drawn_line_ = live_line_;
}

}  // namespace cli
