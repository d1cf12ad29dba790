#include "http/wipe_arguments.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "http/mask.hpp"
#include "http/secrets.hpp"

namespace cli {

void wipe_secret_arguments(const http_options& options, std::span<char*> arguments) {
  secret_list found = secrets_in_arguments(options);
  for (const char* argument : arguments) find_secrets_of_urls_in(argument, found);
  std::vector<std::string> spellings;
  for (secret& each : found) spellings.push_back(std::move(each.text));

  // The program's name and the word "http" stay, whatever the password is.
  for (char* argument : arguments.subspan(2)) {
    const std::string_view text = argument;
    mask hidden{text};
    hidden.hide_secrets(spellings);
    if (options.user) hidden.hide(*options.user);
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (hidden.is_hidden(at)) argument[at] = '*';
    }
  }
}

}  // namespace cli
