#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "http/request.hpp"
#include "input/template_set.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// A regular file to be sent. Others could block every transfer, and cannot be read again for a retry.
/// Throws `item_error`, without the path.
class source_file {
 public:
  explicit source_file(const std::string& path);

  /// As it was when opened.
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }

  /// Returns 0 after `size` bytes.
  std::size_t read(std::span<char> into);
  void seek(std::int64_t position) noexcept { position_ = position; }

 private:
  descriptor file_;
  std::int64_t size_ = 0;
  std::int64_t position_ = 0;
};

/// The path of a file that `flag` sends. If it is the same for all items, throws `fatal_error` unless the
/// file can be read.
[[nodiscard]] text_template parse_source_path(std::string_view flag, const std::string& path,
                                              template_set& templates);

/// The text of a file for `-d @` or `--json @`, without a byte-order mark. Throws `item_error`.
[[nodiscard]] std::string read_body_file(const std::string& path, body_piece::source kind);

/// The same for a small file that `flag` names, which may be a pipe. Throws `fatal_error`.
[[nodiscard]] std::string read_option_file(std::string_view flag, const std::string& path);

/// Calls `use`, for a file that all items need, and turns its `item_error` into `fatal_error`.
auto as_usage_error(std::string_view flag, const std::string& path, auto use) {
  try {
    return use();
  } catch (const item_error& refused) {
    throw fatal_error(exit_code::bad_usage, std::string{flag} + " " + path + ": " + refused.what());
  }
}

/// Throws `item_error` from `errno`, or `fatal_error` if the next item would fare no better.
[[noreturn]] void fail_item_to(std::string_view action);

}  // namespace cli
