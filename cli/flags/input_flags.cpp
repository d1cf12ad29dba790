#include "flags/input_flags.hpp"

#include <stdexcept>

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

const char* const input_help = R"(
An item is a line. If you name a field, it is a row of CSV, TSV or JSON Lines, or an element of a
JSON array. Placeholders stand for the item, here logs/app.txt:
  {}    logs/app.txt    {/}   app.txt    {//}  logs
  {.}   logs/app        {/.}  app        {#}   its number, from 1
  {+}   like {}, but in a URL it keeps its slashes
  {.name}  a column or a JSON field; {.user.id} and {.tags.0} reach deeper
)";

}  // namespace cli
