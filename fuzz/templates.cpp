// A template, a NUL byte and an item.

#include <cstdint>

#include "input/csv_splitter.hpp"
#include "input/invariants.hpp"
#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes{data, data + size};
  const std::size_t cut = bytes.find('\0');
  if (cut == std::string::npos) return 0;
  const std::string pattern = bytes.substr(0, cut);
  const std::string text = bytes.substr(cut + 1);

  cli::template_set templates{{.file = std::nullopt, .format = cli::input_format::csv}};
  const cli::text_template parsed = templates.parse_url(pattern);
  const auto spell = [&](std::size_t at, std::string& result) {
    result += parsed.placeholders()[at].spelling;
  };
  require(parsed.expand_with(spell) == pattern);

  try_expand<cli::url_template>(text, pattern);
  require(try_expand<cli::url_template>(text, std::string{"{}"}).value_or("").find_first_of(" \r\n") ==
          std::string::npos);
  try_expand<cli::body_template>(text, "<![CDATA[" + pattern, cli::body_kind::xml);
  std::vector<std::string> command = cli::split_row(pattern, {' '});
  command.emplace_back("{}");
  try_expand<cli::command_template>(text, command, false);
  require(url_keeps_its_shape(pattern, text));
  require(url_keeps_its_domain("{}", "{+}" + pattern, text));
  require(json_keeps_its_shape(pattern, text));
  require(xml_keeps_its_shape(pattern, text));
  require(path_stays_in_its_folder(pattern, text));
  require(argument_is_no_option(pattern, text));
  return 0;
}
