#include "http/verbose.hpp"

#include <vector>

#include "http/mask.hpp"
#include "http/secrets.hpp"
#include "http/syntax.hpp"

namespace cli {

void add_to_exchange(char direction, std::string_view head, std::string& exchange) {
  head = head.substr(0, head.find("\r\n\r\n"));
  while (!head.empty()) {
    const std::string_view line = take_until(head, "\r\n");
    if (!line.empty()) exchange.append({direction, ' '}).append(line).append("\n");
  }
}

std::string masked_exchange(std::string_view exchange) {
  secret_list found;
  for (std::string_view rest = exchange; !rest.empty();) {
    const std::string_view line = take_until(rest, "\n").substr(2);
    std::string_view value = header_value(line);
    if (is_header(line, "Set-Cookie")) {
      find_header_secrets("Cookie: " + std::string{take_until(value, ";")}, found);
    } else if (is_http_token(header_name(line))) {
      find_header_secrets(line, found);
    }
    for (std::string_view words = line; !words.empty();) {
      const std::string_view word = take_until(words, " <>");
      if (word.find('/') != std::string_view::npos) find_url_secrets(word, found);
    }
  }
  std::vector<std::string> spellings;
  for (const secret& each : found) {
    if (each.is_certain) spellings.push_back(each.text);
  }
  mask hidden{exchange};
  hidden.hide_secrets(spellings);
  return hidden.result();
}

}  // namespace cli
