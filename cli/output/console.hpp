#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "output/checksum.hpp"

namespace cli {

enum class stream : std::uint8_t { out, err };

struct written_bytes {
  std::int64_t offset = 0;
  std::int64_t length = 0;
  checksum sum{};
};

/// Standard output and standard error, for one thread at a time. Keeps the live line out of their way.
class console {
 public:
  console();

  /// Standard output is buffered until `flush`. Both throw `fatal_error` when output is first lost, and from
  /// then on do nothing.
  void write(stream to, std::string_view bytes);
  void flush();

  [[nodiscard]] bool has_lost_output() const noexcept { return has_lost_output_; }

  /// Says that the file behind standard output may end in a line that a crash cut short.
  void expect_cut_line() noexcept { may_have_cut_line_ = true; }
  /// Call before writing a line to standard output, so that it is not joined to such a one.
  void end_cut_line();
  /// Flushes. If our own output ends without a newline, gives the offset in its file.
  [[nodiscard]] std::optional<std::uint64_t> end_of_open_line();

  /// Says that standard output has become the file of `--results`. From now on, segments can be measured.
  void note_results_file() noexcept;
  /// What was written to standard output since the last call. Its offset counts from `note_results_file`.
  [[nodiscard]] written_bytes take_written() noexcept;

  /// One line of weir's own on standard error, with control characters escaped.
  void say(std::string_view message);

  /// The room for a live line, or none if weir is not in the foreground of a terminal.
  static std::optional<std::size_t> live_columns();

  /// Empty to remove it. It is drawn by `flush`.
  void set_live_line(std::string line);

 private:
  void send(stream to, std::string_view bytes);
  void send_buffered();
  void erase_live_line();
  void draw_live_line();

  std::string buffered_;
  std::optional<written_bytes> written_;
  bool has_lost_output_ = false;
  bool may_have_cut_line_ = false;
  bool out_ends_mid_line_ = false;
  bool out_is_terminal_;
  bool out_is_piped_;  // Its reader may print on our terminal at any time.
  bool out_was_busy_ = false;
  bool is_mid_line_ = false;  // The cursor, on standard error.
  std::string live_line_;
  std::string drawn_line_;
};

}  // namespace cli
