// A value of --select, which is also tried as a rule, a NUL byte, and a command's output.

#include <cstdint>
#include <string>

#include "exit_code.hpp"
#include "input/csv_splitter.hpp"
#include "input/json_value.hpp"
#include "require.hpp"
#include "rules/rule_set.hpp"
#include "select/select.hpp"

namespace {

std::string rows_of(const std::string& selection, const cli::attempt& made, bool is_csv) {
  cli::batch_options options;
  options.output.is_csv = is_csv;
  options.output.selections = {selection};
  const auto format = cli::make_row_format(options);
  const cli::item input{.number = 1, .text = "7"};
  require(format->begin({.header = "", .first = input}).empty() != is_csv);
  const cli::spool rows = format->rows(input, made);
  return rows.head(rows.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes{data, data + size};
  const std::string flag = bytes.substr(0, bytes.find('\0'));
  cli::attempt made{.exit = 0};
  if (flag.size() != size) made.out.append(bytes.substr(flag.size() + 1));

  try {
    const cli::rule_set rules{{{cli::rule_kind::fail, flag}}, cli::work_kind::run};
    const auto matched = rules.match(made.exit, made.out, made.out);
    require(!matched || matched->kind == cli::rule_kind::fail);
  } catch (const cli::fatal_error& refused) {
    require(refused.code() == cli::exit_code::bad_usage);
  }

  try {
    const std::string line = rows_of(flag, made, false);
    require(line.find('\n') == line.size() - 1 && cli::json_value::try_parse(line));

    std::string row = rows_of(flag, made, true);
    row.pop_back();
    const auto cells = cli::split_row(row, {','});
    require(cells.size() == 3 && !cells[1].starts_with('=') && !cells[1].starts_with('@'));
  } catch (const cli::fatal_error& refused) {
    require(refused.code() == cli::exit_code::bad_usage);
  } catch (const cli::item_error&) {
    require(!cli::json_value::try_parse(made.out.head(made.out.size())));
  }
  return 0;
}
