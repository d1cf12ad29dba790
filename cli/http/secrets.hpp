#pragma once

// Finds the secrets in the parts of a request. Each function reads a template as well as a filled-in text.

#include <string>
#include <string_view>
#include <vector>

#include "http/http_options.hpp"

namespace cli {

struct secret {
  std::string text;
  /// False where nothing but its length suggests a secret, as in the value of an unknown header.
  bool is_certain = true;
};
using secret_list = std::vector<secret>;

/// Whether the header cannot hold a secret, and so may follow a redirect to anywhere.
[[nodiscard]] bool is_public_header(std::string_view line);

void find_header_secrets(std::string_view line, secret_list& found);
/// The password, a user's name that is really a key, and both as the `Authorization` header has them.
void find_login_secrets(std::string_view user, std::string_view password, secret_list& found);
/// The login, and query parameters such as `token`.
void find_url_secrets(std::string_view url, secret_list& found);
/// The same, for each URL among the words of a text.
void find_secrets_of_urls_in(std::string_view text, secret_list& found);
/// Fields such as `password`, in a form, JSON or XML.
void find_body_secrets(std::string_view body, secret_list& found);

/// Those in the arguments of `-d`, `--json` and `-F`, without opening the files that they name.
[[nodiscard]] secret_list secrets_in_typed_body(const http_options& options);
/// Those in all arguments, likewise.
[[nodiscard]] secret_list secrets_in_arguments(const http_options& options);

}  // namespace cli
