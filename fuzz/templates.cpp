// A template, a NUL byte and an item.

#include <cstdint>

#include "input/header_template.hpp"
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
  require(url_keeps_its_shape(pattern, text));
  require(url_keeps_its_domain("{}", "{+}" + pattern, text));
  require(json_keeps_its_shape(pattern, text));
  require(path_stays_in_its_folder(pattern, text));
  require(argument_is_no_option(pattern, text));
  require(try_expand<cli::header_template>(text, pattern).value_or("").find_first_of({'\r', '\n', '\0'}) ==
          std::string::npos);
  return 0;
}
