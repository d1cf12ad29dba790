#include "flags/input_flags.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "exit_code.hpp"

namespace cli {
namespace {

input_format parse_input_format(word name) {
  if (name == "lines") return input_format::lines;
  if (name == "csv") return input_format::csv;
  if (name == "json") return input_format::json;
  if (name == "jsonl") return input_format::jsonl;
  throw std::invalid_argument("must be lines, csv (also for TSV), json or jsonl, not '" + name + "'");
}

}  // namespace

std::span<char*> take_item_arguments(std::span<char*> arguments, input_options& chosen) {
  const auto colons = std::ranges::find(arguments, std::string_view{":::"});
  if (colons == arguments.end()) return arguments;
  for (word each : chosen.arguments.emplace(colons + 1, arguments.end())) {
    if (each == ":::" || each == ":::+" || each == "::::") {
      throw fatal_error(
          exit_code::bad_usage,
          "::: takes one list; for pairs of values, give a table and name its columns, as in {.size}");
    }
  }
  return {arguments.begin(), colons};
}

void add_input_flags(CLI::App& command, input_options& chosen) {
  heading input{command, "Input"};
  input.value("-a,--arg-file", "FILE", "Read items from FILE, not standard input", chosen.file).once();
  const declared_flag from =
      input.value("--from", "lines|csv|json|jsonl", "The format, if weir cannot tell; csv covers TSV",
                  [&](word name) { chosen.format = parse_input_format(name); });
  input.value("--columns", "id,name", "Name the columns of a table that has no header", chosen.columns)
      .once();
  input
      .flag("-0,--null", "Items end with a NUL byte, as from find -print0",
            [&] { chosen.format = input_format::null_separated; })
      .excludes(from);
  input.value("--braces", "'<>'", "Write placeholders as <> and <.name>, so that {} is text",
              [&](word pair) { chosen.braces = pair; });
}

const char* const input_help =
    R"(An item is a line, or a word after ::: at the end. If you name a field, it is a row of CSV, TSV or
JSON Lines, or an element of a JSON array. Placeholders stand for the item, here logs/app.txt:
  {}    logs/app.txt    {/}   app.txt    {//}  logs
  {.}   logs/app        {/.}  app        {#}   its number, from 1
  {+}   like {}, but in a URL it keeps its slashes
  {.name}  a column or a JSON field; {.user.id} and {.tags.0} reach deeper
)";

}  // namespace cli
