#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/record_splitter.hpp"

namespace cli {

/// Cuts a stream of JSON into its values, and an outermost array into its elements. Each comes out on one
/// line. It only follows brackets and quotes; `json_format` checks the rest.
class json_splitter final : public record_splitter {
 public:
  explicit json_splitter(std::string input_name);

  void supply(std::string_view bytes) override;
  std::optional<input_record> next() override;

 private:
  enum class place : std::uint8_t { outside_array, before_element, after_element };

  void take_between_values(char byte);
  bool take_in_value(char byte);
  input_record end_value();
  std::optional<input_record> end_input();

  std::string input_name_;
  std::string buffer_;
  std::size_t position_ = 0;  // In `buffer_`.
  bool has_ended_ = false;
  std::uint64_t line_ = 1;
  place place_ = place::outside_array;

  std::string value_;
  std::uint64_t value_line_ = 0;  // 0 between values.
  std::size_t depth_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
  bool follows_space_ = false;
};

}  // namespace cli
