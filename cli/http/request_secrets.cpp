#include "http/request_secrets.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "http/mask.hpp"
#include "http/secrets.hpp"

namespace cli {
namespace {

void find_proxy_secrets(secret_list& found) {
  for (const char* variable : {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
    if (const char* url = ::secure_getenv(variable)) find_url_secrets(url, found);
  }
}

}  // namespace

request_secrets::request_secrets(const http_options& options, const request_template& requests,
                                 template_set& templates)
    : requests_(requests), has_login_in_url_(options.url && options.url->find('@') != std::string::npos) {
  secret_list common;
  for (secret& typed : secrets_in_arguments(options)) {
    text_template parsed = templates.parse(typed.text);
    if (!parsed.has_placeholder()) {
      common.push_back(std::move(typed));
    } else if (typed.is_certain) {
      from_item_.push_back(std::move(parsed));
    }
  }
  for (const std::string& line : requests.settings().saved_headers) find_header_secrets(line, common);
  for (const std::string_view text : requests.body_file_texts()) find_body_secrets(text, common);
  find_proxy_secrets(common);
  for (const secret& each : common) add_spellings(each.text, common_spellings_);
}

void request_secrets::add_headers(const std::vector<std::string>& lines) {
  secret_list found;
  for (const std::string& line : lines) find_header_secrets(line, found);
  for (const secret& each : found) {
    if (std::ranges::count(common_spellings_, each.text) == 0) add_spellings(each.text, common_spellings_);
  }
}

void request_secrets::add_item_spellings(const item& input, std::vector<std::string>& spellings) const {
  secret_list found;
  const bool item_may_have_url_secret = input.text.find_first_of("@?") != std::string::npos;
  if (item_may_have_url_secret) find_secrets_of_urls_in(input.text, found);
  try {
    if (item_may_have_url_secret || has_login_in_url_) find_url_secrets(requests_.expand_url(input), found);
  } catch (const item_error&) {
    find_url_secrets(input.text, found);
  }
  try {
    for (const text_template& each : from_item_) found.push_back({each.expand(input)});
    if (const auto login = from_item_.empty() ? std::nullopt : requests_.expand_login(input)) {
      find_login_secrets(login->user, login->password, found);
    }
  } catch (const item_error&) {
    spellings.push_back(input.text);  // There is no telling which part of a bad row is the secret.
  }
  for (const secret& each : found) add_spellings(each.text, spellings);
}

std::string request_secrets::masked(const item& input, std::string_view text) const {
  std::vector<std::string> item_spellings;
  add_item_spellings(input, item_spellings);
  mask hidden{text};
  hidden.hide_secrets(common_spellings_);
  hidden.hide_secrets(item_spellings);
  return hidden.result();
}

}  // namespace cli
