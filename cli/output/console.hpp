#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

enum class stream : std::uint8_t { out, err };

/// Standard output and standard error, for one thread at a time. Keeps the live line out of their way.
class console {
 public:
  console();

  /// Standard output is buffered until `flush`. Both throw `fatal_error` when output is first lost, and from
  /// then on do nothing.
  void write(stream to, std::string_view bytes);
  void flush();

  [[nodiscard]] bool has_lost_output() const noexcept { return has_lost_output_; }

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
  bool has_lost_output_ = false;
  bool out_is_terminal_;
  bool out_is_piped_;  // Its reader may print on our terminal, at a time of its own.
  bool out_was_busy_ = false;
  bool is_mid_line_ = false;
  std::string live_line_;
  std::string drawn_line_;
};

}  // namespace cli
