#pragma once

#include <sys/types.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "input/item_parser.hpp"
#include "input/template_set.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// The items of a file, of standard input, or after `:::`. It reads no further than it is asked to.
class item_reader {
 public:
  /// Opens the file without reading or waiting. All templates must be parsed by now.
  item_reader(const input_options& options, const template_set& templates);

  /// Waits for the next item. Throws `fatal_error` if the input is unreadable or ambiguous.
  std::optional<item> next();
  /// Whether `next` is sure not to wait for the producer.
  [[nodiscard]] bool has_buffered() const noexcept { return ahead_.has_value(); }

  /// From any thread: ends a wait for input, and with it the items. Half a record is never given.
  void interrupt() const noexcept { interrupted_.ring(); }

  /// After the first `next`: the header to print above rows so that they can be read again. Empty unless the
  /// input is a table.
  [[nodiscard]] std::string header() const { return parser_.header(); }
  /// After the first `next`.
  [[nodiscard]] input_start start() const { return parser_.start(); }
  /// Messages for the user, each given once.
  std::vector<std::string> take_notes() { return parser_.take_notes(); }

  /// The descriptor that it reads.
  [[nodiscard]] int input() const noexcept { return file_.is_open() ? file_.get() : STDIN_FILENO; }

  /// From any thread: counts by reading a regular file again. Empty for other input, on an error or a stop.
  [[nodiscard]] std::optional<std::uint64_t> count_items(std::stop_token stop) const;

 private:
  bool refill();

  input_layout layout_;
  descriptor file_;             // Not open for standard input.
  std::optional<off_t> start_;  // Only in a regular file.
  bell interrupted_;
  std::vector<char> buffer_;
  item_parser parser_;
  std::optional<item> ahead_;
  std::exception_ptr fault_ahead_;
};

}  // namespace cli
