#include "input/json_splitter.hpp"

#include <utility>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// Part of a number, or of true, false or null.
bool is_word_byte(char byte) { return is_ascii_alphanumeric(byte) || is_one_of(byte, "+-."); }

}  // namespace

json_splitter::json_splitter(std::string input_name) : input_name_(std::move(input_name)) {}

void json_splitter::supply(std::string_view bytes) {
  buffer_ = bytes;
  position_ = 0;
  has_ended_ = bytes.empty();
}

std::optional<input_record> json_splitter::next() {
  while (position_ < buffer_.size()) {
    const char byte = buffer_[position_];
    if (is_one_of(byte, {"\0\xFE\xFF", 3}) && (byte == '\0' || !is_in_string_)) {
      refuse_binary(line_, input_name_);
    }
    const bool is_in_word = value_line_ != 0 && depth_ == 0 && !is_in_string_;
    if (is_in_word && !is_word_byte(byte)) return end_value();
    ++position_;
    if (value_line_ == 0) take_between_values(byte);
    if (value_line_ != 0 && take_in_value(byte)) return end_value();
    if (byte == '\n') ++line_;
  }
  return has_ended_ ? end_input() : std::nullopt;
}

void json_splitter::take_between_values(char byte) {
  if (is_one_of(byte, json_spaces)) return;
  if (place_ == place::outside_array && is_one_of(byte, byte_order_mark)) return;
  if (place_ == place::outside_array ? byte == '[' : place_ == place::after_element && byte == ',') {
    place_ = place::before_element;
  } else if (place_ != place::outside_array && byte == ']') {
    place_ = place::outside_array;
  } else if (place_ != place::after_element && (is_ascii_digit(byte) || is_one_of(byte, "{[\"-tfn"))) {
    value_.clear();
    value_line_ = line_;
  } else {
    refuse_line(line_, input_name_,
                fmt::format("is not valid JSON: {} was expected, not '{}'",
                            place_ == place::after_element ? "a comma" : "a value", byte));
  }
}

// Returns whether the byte ends the value.
bool json_splitter::take_in_value(char byte) {
  if (!is_in_string_ && is_one_of(byte, json_spaces)) {
    follows_space_ = true;
    return false;
  }
  // Without the space, the mistake "1 2" would become the valid 12.
  if (std::exchange(follows_space_, false) && is_word_byte(byte) && is_word_byte(value_.back())) {
    value_ += ' ';
  }
  value_ += byte;
  if (value_.size() > longest_item) {
    refuse_line(value_line_, input_name_,
                "begins a JSON value longer than the limit of 1 MiB; if the items are an array inside it, "
                "take them out, as with jq -c '.data[]'");
  }
  if (is_in_string_) {
    if (byte == '\n' || byte == '\r') {
      refuse_line(line_, input_name_, "is not valid JSON: a quote is not closed");
    }
    is_in_string_ = is_escaped_ || byte != '"';
    is_escaped_ = !is_escaped_ && byte == '\\';
    return !is_in_string_ && depth_ == 0;
  }
  is_in_string_ = byte == '"';
  if (byte == '{' || byte == '[') ++depth_;
  return (byte == '}' || byte == ']') && --depth_ == 0;
}

input_record json_splitter::end_value() {
  if (place_ == place::before_element) place_ = place::after_element;
  return {std::exchange(value_line_, 0), value_};
}

std::optional<input_record> json_splitter::end_input() {
  // A number at the end of an unclosed array may have lost digits, so it is no item.
  if (place_ != place::outside_array || depth_ != 0 || is_in_string_) {
    refuse_line(line_, input_name_, "ends in the middle of the JSON; the input may have been cut short");
  }
  return value_line_ != 0 ? std::optional{end_value()} : std::nullopt;
}

}  // namespace cli
