#include "flags/input_flags.hpp"

#include <stdexcept>

namespace cli {
namespace {

input_format parse_input_format(word name) {
  if (name == "lines") return input_format::lines;
  if (name == "csv") return input_format::csv;
  if (name == "jsonl") return input_format::jsonl;
  throw std::invalid_argument("must be lines, csv or jsonl, not '" + name + "'");
}

}  // namespace

void add_input_flags(CLI::App& command, input_options& chosen) {
  heading input{command, "Input"};
  input.value("-a,--arg-file", "FILE", "Read items from FILE, not standard input", chosen.file).once();
  const declared_flag from = input.value("--from", "lines|csv|jsonl", "The input's format",
                                         [&](word name) { chosen.format = parse_input_format(name); });
  input.flag("-0,--null", "Items end with a NUL byte", [&] { chosen.format = input_format::null_separated; })
      .excludes(from);
  input.value("--braces", "'<>'", "Other delimiters for placeholders",
              [&](word pair) { chosen.braces = pair; });
}

const char* const input_help = R"(
Placeholders:
  {}   the item        {/}   its base name    {//}     its folder
  {.}  no extension    {/.}  both             {#}      its number, from 1
  {+}  in a URL, the item with its slashes    {.name}  a CSV column or JSON field
)";

}  // namespace cli
