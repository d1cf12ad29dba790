#include "http/paging.hpp"

#include <string_view>
#include <utility>

#include "exit_code.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

void require_of_paging(bool holds, const char* message) {
  if (!holds) throw fatal_error(exit_code::bad_usage, message);
}

}  // namespace

paging::paging(const http_options& options)
    : has_json_body(options.json.has_value()), max_pages(options.paging.max_pages) {
  const paging_options& given = options.paging;
  const auto choose = [this](style chosen, std::string_view parameter) {
    require_of_paging(std::exchange(by, chosen) == style::none,
                      "use only one of --paginate, --cursor, --page and --offset");
    name = parameter.substr(parameter.starts_with('.') ? 1 : 0);
  };
  if (given.follows_links) choose(style::link, "");
  if (given.page) choose(style::page, *given.page);
  if (given.offset) choose(style::offset, *given.offset);
  if (given.cursor) {
    const std::size_t equals = given.cursor->find('=');
    require_of_paging(equals != 0 && equals != std::string::npos,
                      "--cursor takes a parameter and a field of the reply, as in pageToken=.nextPageToken");
    choose(style::cursor, given.cursor->substr(0, equals));
    cursor = json_path::from_flag("--cursor", given.cursor->substr(equals + 1));
  }
  if (given.each) each = json_path::from_flag("--each", *given.each);

  require_of_paging(
      !counts() || (is_utf8(name) && name.find_first_not_of("0123456789") != std::string::npos &&
                    name.find('=') == std::string::npos),
      "--page and --offset take a parameter's name, such as page; put its first value in the URL");
  require_of_paging(!counts() || each,
                    "--page and --offset need --each, such as --each .items, to find the last page");
  require_of_paging(!max_pages || by != style::none,
                    "--max-pages needs --paginate, --cursor, --page or --offset");
  require_of_paging(options.output.value_or("-") == "-" || (by == style::none && !each),
                    "-o saves one reply, so it cannot go with pages or --each; use --results FILE");
}

}  // namespace cli
