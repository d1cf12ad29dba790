// A reply's body, as JSON, as XML, as compressed data, and as a text with secrets in it.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "http/content_decoder.hpp"
#include "http/json_line.hpp"
#include "http/mask.hpp"
#include "http/pager.hpp"
#include "http/secrets.hpp"
#include "http/urls.hpp"
#include "http/verbose.hpp"
#include "http/xml_message.hpp"
#include "input/item.hpp"
#include "require.hpp"

namespace {

void check_json(const std::string& text) {
  cli::spool body;
  body.append("\n" + text + " ");
  const std::optional<cli::spool> compacted = cli::json_on_one_line(body);
  // nlohmann's parser skips a byte-order mark, and stops at a NUL byte.
  const auto value = nlohmann::json::parse("\n" + text, nullptr, false);
  const bool is_json = value.is_structured() && text.find('\0') == std::string::npos;
  if (!compacted) return require(!is_json);
  std::string line;
  compacted->for_each_piece([&](std::string_view piece) { line += piece; });
  require(line.find('\n') == std::string::npos);
  require(nlohmann::json::accept(line) == is_json);
  require(!is_json || nlohmann::json::parse(line) == value);
}

std::optional<std::string> unpacked(std::string_view coding, bool is_gzip_file, std::string_view bytes,
                                    std::size_t split) try {
  std::string text;
  cli::content_decoder decoder{coding, is_gzip_file, [&](std::string_view piece) {
                                 text += piece;
                                 if (text.size() > std::size_t{1} << 20) throw std::runtime_error("enough");
                               }};
  decoder.feed(bytes.substr(0, split));
  decoder.feed(bytes.substr(split));
  decoder.finish();
  return text;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void check_codings(std::string_view bytes) {
  for (const char* coding : {"gzip", "deflate", "br", "zstd", "gzip, br"}) {
    for (const bool is_gzip_file : {false, true}) {
      const auto whole = unpacked(coding, is_gzip_file, bytes, 0);
      const auto in_halves = unpacked(coding, is_gzip_file, bytes, bytes.size() / 2);
      require(!whole || !in_halves || whole == in_halves);
    }
  }
}

void check_secrets(const std::string& text) {
  cli::secret_list found;
  cli::find_header_secrets(text, found);
  cli::find_url_secrets(text, found);
  cli::find_secrets_of_urls_in(text, found);
  cli::find_body_secrets(text, found);
  for (const cli::secret& each : found) {
    std::vector<std::string> spellings;
    cli::add_spellings(each.text, spellings);
    cli::mask hidden{each.text};
    hidden.hide_secrets(spellings);
    require(hidden.result() == "***");
  }
}

// A resumed item asks for the page that an undisturbed one would.
void check_pages(const cli::paging_options& chosen, const std::string& text) {
  const cli::paging flags{{.paging = chosen}};
  const cli::request first{.url = "http://me:pw@h/a/b?key=c"};
  cli::pager undisturbed{flags, first};
  cli::spool body;
  body.append(text);
  try {
    if (!undisturbed.turn({.status = 200, .header_lines = "Link: " + text}, body)) return;
  } catch (const cli::item_error&) {
    return;
  }
  cli::pager resumed{flags, first};
  resumed.go_to(undisturbed.position([](std::string_view /*text*/) { return false; }));
  require(cli::normalized_url(resumed.current().url) == cli::normalized_url(undisturbed.current().url));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  check_json(text);
  check_codings(text);
  check_secrets(text);
  check_pages({.follows_links = true}, text);
  check_pages({.cursor = "c=.a"}, text);
  check_pages({.offset = "c", .each = "."}, text);
  std::string exchange;
  cli::add_to_exchange('<', text, exchange);
  require(cli::masked_exchange(exchange).empty() == exchange.empty());
  require(cli::xml_message(text).size() <= text.size());
  const std::optional<std::string> next = cli::resolve_location("http://h/a/b?c", text);
  require(!next || next->find_first_of(" \r\n") == std::string::npos);
  return 0;
}
