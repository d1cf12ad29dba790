#include "input/item_parser.hpp"

#include "exit_code.hpp"
#include "input/csv_format.hpp"
#include "input/format_detection.hpp"
#include "input/json_format.hpp"
#include "input/json_splitter.hpp"
#include "input/line_splitter.hpp"
#include "input/list_format.hpp"
#include "input/text.hpp"

namespace cli {

void item_parser::supply(std::string_view bytes) {
  has_ended_ = bytes.empty();
  if (records_) {
    if (!has_ended_) records_->supply(bytes);
    return;
  }
  constexpr std::size_t most_examined = longest_item + 4096;
  start_ += bytes;
  has_byte_order_mark_ = start_.starts_with(byte_order_mark);
  const bool is_all = has_ended_ || start_.size() >= most_examined;
  const std::string_view examined = std::string_view{start_}.substr(0, most_examined);
  if (const std::optional<input_format> format = detect_format(layout_, examined, is_all)) begin(*format);
}

void item_parser::begin(input_format format) {
  if (format == input_format::json) {
    records_ = std::make_unique<json_splitter>(layout_.name);
  } else {
    records_ = std::make_unique<line_splitter>(format, layout_.name);
  }
  if (format == input_format::json || format == input_format::jsonl) {
    format_ = std::make_unique<json_format>(layout_, format);
  } else if (format == input_format::csv) {
    format_ = std::make_unique<csv_format>(layout_);
  } else {
    format_ = std::make_unique<list_format>(layout_);
  }
  if (!start_.empty()) records_->supply(std::exchange(start_, {}));
}

std::optional<item> item_parser::next() {
  try {
    while (output_.items.empty() && !error_ && advance()) {
    }
  } catch (const fatal_error&) {
    error_ = std::current_exception();
  }
  if (output_.items.empty()) {
    if (error_) std::rethrow_exception(error_);
    return std::nullopt;
  }
  item found = std::move(output_.items.front());
  output_.items.pop_front();
  if (!found.fields.empty() && !layout_.error_if_fields.empty()) {
    throw fatal_error(exit_code::bad_usage, layout_.error_if_fields);
  }
  found.number = ++items_;
  if (!first_) first_ = found;
  return found;
}

// Returns false if there is nothing to do without more bytes.
bool item_parser::advance() {
  if (!records_ || is_finished_) return false;
  if (const std::optional<input_record> record = records_->next()) {
    format_->take(*record, output_);
  } else if (!has_ended_) {
    return false;
  } else if (!std::exchange(has_supplied_end_, true)) {
    records_->supply({});
  } else {
    is_finished_ = true;
    format_->finish(output_);
  }
  return true;
}

}  // namespace cli
