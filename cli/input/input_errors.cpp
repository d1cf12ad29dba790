#include "input/input_errors.hpp"

#include <fmt/core.h>

#include "exit_code.hpp"

namespace cli {

void refuse_line(std::uint64_t number, std::string_view input_name, std::string_view cause) {
  throw fatal_error(exit_code::bad_usage, fmt::format("line {} of {} {}", number, input_name, cause));
}

void refuse_binary(std::uint64_t number, std::string_view input_name) {
  refuse_line(number, input_name,
              "is not text: save a workbook as CSV, unpack a compressed file, and save UTF-16 as UTF-8; "
              "if a NUL byte ends each item, use -0");
}

void refuse_missing_field(const input_layout& layout, const std::string& field, std::string message) {
  if (!layout.format) {
    message += fmt::format("; if {} is meant as text, use --from lines", layout.spell(field));
  }
  throw fatal_error(exit_code::bad_usage, message);
}

std::string excerpt(std::string_view text, std::size_t longest) {
  return text.size() <= longest ? std::string{text} : fmt::format("{}…", text.substr(0, longest));
}

}  // namespace cli
