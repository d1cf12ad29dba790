#include "http/request_template.hpp"

#include <filesystem>

#include "exit_code.hpp"
#include "http/settings.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

body_kind kind_of_body(const http_options& options, const header_options& headers) {
  if (headers.content_type()) {
    const body_kind named = body_kind_of(*headers.content_type());
    if (named != body_kind::other || !options.json) return named;
  }
  return options.json ? body_kind::json : body_kind::form;
}

// As curl does, where the URL's path is empty or ends with a slash.
void append_file_name(std::string& url, const std::filesystem::path& file) {
  const std::string_view before_query = std::string_view{url}.substr(0, url.find_first_of("?#"));
  const bool has_path = before_query.find('/', start_of_authority(url)) != std::string_view::npos;
  if (has_path && !before_query.ends_with('/')) return;
  url.insert(before_query.size(), (has_path ? "" : "/") + percent_encoded(file.filename().native()));
}

}  // namespace

request_template::request_template(const http_options& options, template_set& templates)
    : settings_(settings_of(options)),
      url_(options.url, templates),
      headers_(options.headers, templates),
      data_(options, kind_of_body(options, headers_), templates) {
  if (options.url) check_url(templates.parse_url(*options.url));
  settings_.saved_headers = headers_.saved();
  for (const std::string& argument : options.form) form_.emplace_back(argument, templates);
  if (options.user) parse_login(*options.user, templates);
  if (options.upload) upload_ = parse_source_path("-T", *options.upload, templates);
  if (options.output) parse_output(*options.output, templates);
}

void request_template::parse_login(const std::string& user, template_set& templates) {
  const std::size_t colon = user.find(':');
  if (colon == std::string::npos) {
    throw fatal_error(exit_code::bad_usage, "-u takes USER:PASSWORD, or USER: for an empty password");
  }
  user_ = templates.parse(user.substr(0, colon));
  password_ = templates.parse(user.substr(colon + 1));
}

void request_template::parse_output(const std::string& path, template_set& templates) {
  if (path == "-" || path == "/dev/stdout") return;
  output_.emplace(path, templates);
  if (templates.parse(path).has_placeholder()) return;
  std::error_code absent;
  if (std::filesystem::path{path}.filename().empty() || std::filesystem::is_directory(path, absent)) {
    throw fatal_error(exit_code::bad_usage, "-o names a file, not a folder; try -o 'FOLDER/{/}'");
  }
  has_one_output_ = !std::filesystem::is_character_file(path, absent);
}

request request_template::expand(const item& input) {
  request filled{.url = url_.expand(input), .headers = headers_.expand(input), .data = data_.expand(input)};
  for (const form_template& part : form_) filled.form.push_back(part.expand(input));
  if (user_) {
    filled.login = {user_->expand(input), password_->expand(input)};
    if (filled.login->user.find(':') != std::string::npos) {
      throw item_error("a user's name cannot have a colon");
    }
  }
  if (upload_) {
    filled.upload = upload_->expand(input);
    append_file_name(filled.url, *filled.upload);
  }
  if (output_) filled.output = output_->expand(input);
  if (has_one_output_) {
    if (owner_of_output_.value_or(input.number) != input.number) {
      throw item_error("it would overwrite another item's file; put a placeholder such as {/} in -o");
    }
    owner_of_output_ = input.number;
  }
  return filled;
}

}  // namespace cli
