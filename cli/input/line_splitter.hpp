#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/input_options.hpp"

namespace cli {

inline constexpr std::size_t longest_item = std::size_t{1} << 20;

struct input_line {
  std::uint64_t number = 0;
  std::string_view text;
  char end = '\n';  // CRLF counts as LF.
};

/// Throws `fatal_error`, saying "line `number` of `input_name` `cause`".
[[noreturn]] void refuse_line(std::uint64_t number, std::string_view input_name, std::string_view cause);

/// Cuts bytes into lines, or NUL-separated items, however they arrive. Only in CSV does a lone CR end a line.
class line_splitter {
 public:
  line_splitter(input_format format, std::string input_name);

  /// Call once `next` has run dry. The bytes must live until it does again. No bytes mean the end.
  void supply(std::string_view bytes) noexcept;
  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }

  /// The next whole line, valid until the next call. Throws `fatal_error` if it cannot be right.
  std::optional<input_line> next();

 private:
  [[nodiscard]] std::size_t find_end() const noexcept;
  input_line complete(std::string_view text, char end);
  void check(std::string_view text, bool is_ended) const;

  input_format format_;
  std::string input_name_;
  std::string_view unread_;
  std::string begun_;  // A line that spans supplies.
  bool is_begun_given_ = false;
  bool has_ended_ = false;
  std::uint64_t number_ = 1;
};

}  // namespace cli
