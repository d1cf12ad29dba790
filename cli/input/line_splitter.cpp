#include "input/line_splitter.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/text.hpp"

namespace cli {

void refuse_line(std::uint64_t number, std::string_view input_name, std::string_view cause) {
  throw fatal_error(exit_code::bad_usage, fmt::format("line {} of {} {}", number, input_name, cause));
}

line_splitter::line_splitter(input_format format, std::string input_name)
    : format_(format), input_name_(std::move(input_name)) {}

void line_splitter::supply(std::string_view bytes) noexcept {
  unread_ = bytes;
  has_ended_ = bytes.empty();
}

std::optional<input_line> line_splitter::next() {
  if (std::exchange(is_begun_given_, false)) begun_.clear();
  if (format_ == input_format::csv && begun_.ends_with('\r') && !unread_.empty() && unread_.front() != '\n') {
    is_begun_given_ = true;
    return complete(begun_, '\r');
  }

  const std::size_t end = find_end();
  if (end == std::string_view::npos) {
    begun_ += std::exchange(unread_, {});
    check(begun_, false);
    if (!has_ended_ || begun_.empty()) return std::nullopt;
    is_begun_given_ = true;
    return complete(begun_, '\n');
  }

  std::string_view text = unread_.substr(0, end);
  const char terminator = unread_[end];
  unread_.remove_prefix(end + 1);
  if (!begun_.empty()) {
    text = begun_ += text;
    is_begun_given_ = true;
  }
  return complete(text, terminator);
}

std::size_t line_splitter::find_end() const noexcept {
  if (format_ == input_format::null_separated) return unread_.find('\0');
  if (format_ != input_format::csv) return unread_.find('\n');
  const auto is_end = [](char byte) { return byte == '\n' || byte == '\r'; };
  const auto end = static_cast<std::size_t>(std::ranges::find_if(unread_, is_end) - unread_.begin());
  if (end == unread_.size()) return std::string_view::npos;
  if (unread_[end] == '\n') return end;
  if (end + 1 == unread_.size()) return std::string_view::npos;  // The next byte decides.
  return unread_[end + 1] == '\n' ? end + 1 : end;
}

input_line line_splitter::complete(std::string_view text, char end) {
  check(text, true);
  if (format_ != input_format::null_separated) {
    if (number_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.ends_with('\r')) text.remove_suffix(1);
  }
  return {number_++, text, end};
}

void line_splitter::check(std::string_view text, bool is_ended) const {
  if (format_ == input_format::null_separated) {
    if (text.size() <= longest_item) return;
    throw fatal_error(exit_code::bad_usage,
                      fmt::format("item {} of {} is longer than the limit of 1 MiB", number_, input_name_));
  }
  if (number_ == 1 && (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))) {
    refuse_line(number_, input_name_, "is UTF-16, which has NUL bytes; save the file as UTF-8");
  }
  if (text.find('\0') != std::string_view::npos) {
    refuse_line(number_, input_name_,
                "has a NUL byte; save a UTF-16 file as UTF-8, or use -0 if NUL separates the items");
  }
  if (number_ == 1 && text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.ends_with('\r')) text.remove_suffix(1);
  const bool is_too_long = text.size() > longest_item;
  const bool will_have_no_lf = number_ == 1 && !is_ended && (has_ended_ || is_too_long);
  if (will_have_no_lf && text.find('\r') != std::string_view::npos) {
    refuse_line(number_, input_name_, R"(ends with a lone CR; convert the line ends with tr '\r' '\n')");
  }
  if (is_too_long) refuse_line(number_, input_name_, "is longer than the limit of 1 MiB");
}

}  // namespace cli
