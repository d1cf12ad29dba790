#include "input/line_splitter.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::size_t longest_raw_line = byte_order_mark.size() + longest_item + 1;  // With the CR of a CRLF.

// A binary file can have a line break before its first NUL byte, and that line must not become an item.
bool is_binary_start(std::string_view line) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t' && byte != '\r'; };
  return line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF") ||
         (std::ranges::any_of(line, is_control) && !is_utf8(line));
}

}  // namespace

line_splitter::line_splitter(input_format format, std::string input_name)
    : input_name_(std::move(input_name)),
      is_null_separated_(format == input_format::null_separated),
      ends_at_cr_(format == input_format::csv) {}

void line_splitter::supply(std::string_view bytes) {
  buffer_.erase(0, std::exchange(start_, 0));
  buffer_ += bytes;
  has_ended_ = bytes.empty();
}

std::optional<input_record> line_splitter::next() {
  std::size_t end = find_end();
  if (end == std::string_view::npos) {
    if (unread().empty() || (!has_ended_ && unread().size() <= longest_raw_line)) return std::nullopt;
    if (number_ == 1 && !is_null_separated_ && !std::exchange(ends_at_cr_, true)) {
      searched_ = 0;
      end = find_end();
    }
    end = std::min(end, unread().size());
  }
  searched_ = 0;
  return is_null_separated_ ? take_item(end) : take_line(end);
}

// Returns the position of the byte that ends the next record. Of a CRLF, that is the LF.
std::size_t line_splitter::find_end() {
  const std::string_view text = unread();
  const std::size_t from = std::exchange(searched_, text.size());
  if (!ends_at_cr_) return text.find(is_null_separated_ ? '\0' : '\n', from);

  for (std::size_t at = from; at < text.size(); ++at) {
    if (text[at] == '\n') return at;
    if (text[at] != '\r') continue;
    if (at + 1 < text.size()) return text[at + 1] == '\n' ? at + 1 : at;
    if (has_ended_) return at;
    searched_ = at;  // An LF may still follow.
  }
  return std::string_view::npos;
}

input_record line_splitter::take_item(std::size_t size) {
  if (size > longest_item) {
    throw fatal_error(exit_code::bad_usage,
                      fmt::format("item {} of {} is longer than the limit of 1 MiB", number_, input_name_));
  }
  const std::string_view text = unread().substr(0, size);
  start_ = std::min(start_ + size + 1, buffer_.size());
  return {number_++, text};
}

input_record line_splitter::take_line(std::size_t size) {
  std::string_view text = unread().substr(0, size);
  if (text.find('\0') != std::string_view::npos || (number_ == 1 && is_binary_start(text))) {
    refuse_binary(number_, input_name_);
  }
  std::string_view line_end;
  if (size < unread().size()) line_end = unread()[size] == '\r' ? "\r" : "\n";
  if (text.ends_with('\r')) {
    text.remove_suffix(1);
    line_end = "\r\n";
  }
  if (number_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.size() > longest_item) refuse_line(number_, input_name_, "is longer than the limit of 1 MiB");
  start_ = std::min(start_ + size + 1, buffer_.size());
  return {number_++, text, line_end};
}

}  // namespace cli
