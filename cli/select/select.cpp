#include "select/select.hpp"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "exit_code.hpp"
#include "select/csv_rows.hpp"
#include "select/json_rows.hpp"

namespace cli {

std::unique_ptr<row_format> make_row_format(const batch_options& options) {
  const output_options& output = options.output;
  if (output.selections.empty() && !output.is_csv) return nullptr;
  if (output.is_json || output.is_line_buffered || output.is_tagged) {
    throw fatal_error(
        exit_code::bad_usage,
        "--select and --format csv print rows, so they exclude --format json, --line-buffer and --tag");
  }
  const auto* http = std::get_if<http_options>(&options.work);
  const auto& file = http != nullptr ? http->output : std::get<run_options>(options.work).output;
  const bool is_saved = file.value_or("-") != "-";

  std::vector<selection> selections;
  for (const std::string& text : output.selections) {
    const selection::source from = selections.emplace_back(selection::parse(text)).from;
    if (from == selection::source::header && http == nullptr) {
      throw fatal_error(exit_code::bad_usage, "a command has no headers to select; that is for weir http");
    }
    if (from == selection::source::json_path && is_saved) {
      throw fatal_error(exit_code::bad_usage, "-o saves the output, so --select cannot take a path from it");
    }
  }
  if (selections.empty() && !is_saved) selections.push_back({"output"});

  selector values{std::move(selections), http != nullptr && http->paging.each,
                  http != nullptr ? "reply" : "output"};
  if (output.is_csv) return std::make_unique<csv_rows>(std::move(values));
  return std::make_unique<json_rows>(std::move(values));
}

}  // namespace cli
