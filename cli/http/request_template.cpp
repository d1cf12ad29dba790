#include "http/request_template.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "exit_code.hpp"
#include "http/download.hpp"
#include "http/settings.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

body_kind kind_of_body(const http_options& options, const header_options& headers) {
  if (headers.content_type()) {
    const body_kind named = body_kind_of(*headers.content_type());
    if (!options.json || (named != body_kind::other && named != body_kind::unknown)) return named;
  }
  return options.json ? body_kind::json : body_kind::form;
}

/// As curl does, where the URL's path is empty or ends with a slash. Returns whether it did.
bool append_file_name(std::string& url, const std::filesystem::path& file) {
  const std::string_view path = path_of_url(url);
  if (!path.empty() && !path.ends_with('/')) return false;
  const std::size_t end_of_path = std::min(url.find_first_of("?#"), url.size());
  url.insert(end_of_path, (path.empty() ? "/" : "") + percent_encoded(file.filename().native()));
  return true;
}

/// weir's own descriptors all close on exec, so one that does not came from the caller.
bool is_inherited_for_writing(int number) {
  return ::fcntl(number, F_GETFD) == 0 && (::fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

}  // namespace

request_template::request_template(const http_options& options, template_set& templates)
    : request_template(options, settings_of(options), templates) {}

request_template::request_template(const http_options& options, request_settings settings,
                                   template_set& templates)
    : settings_(std::move(settings)),
      url_(options.url, templates),
      headers_(options.headers, templates),
      data_(options, kind_of_body(options, headers_), templates) {
  if (options.url) {
    const text_template url = templates.parse_url(*options.url);
    check_url(url);
    is_url_fixed_ = !url.has_placeholder();
    const std::string& start = url.texts().front();
    has_one_host_ =
        is_url_fixed_ || start.find_first_of("/?#", start_of_authority(start)) != std::string::npos;
  }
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
  const std::optional<int> number = path == "-" ? STDOUT_FILENO : descriptor_named_by(path);
  if (number == STDOUT_FILENO) return;
  if (number && !is_inherited_for_writing(*number)) {
    throw fatal_error(exit_code::bad_usage,
                      "-o " + path + " names a descriptor that is not open for writing");
  }
  settings_.output_descriptor = number;
  output_.emplace(path, templates);
  if (output_->has_placeholder()) return;
  std::error_code absent;
  if (std::filesystem::path{path}.filename().empty() || std::filesystem::is_directory(path, absent)) {
    throw fatal_error(exit_code::bad_usage, "-o names a file, not a folder; try -o 'FOLDER/{/}'");
  }
}

std::optional<credentials> request_template::expand_login(const item& input) const {
  if (!user_) return std::nullopt;
  credentials login{user_->expand(input), password_->expand(input)};
  if (login.user.find(':') != std::string::npos) throw item_error("a user's name cannot have a colon");
  return login;
}

request request_template::expand(const item& input) const {
  request filled{.url = expand_url(input),
                 .headers = headers_.expand(input),
                 .login = expand_login(input),
                 .data = data_.expand(input)};
  for (const form_template& part : form_) filled.form.push_back(part.expand(input));
  if (upload_) {
    filled.upload = upload_->expand(input);
    filled.url_names_upload =
        append_file_name(filled.url, *filled.upload) || (!is_url_fixed_ && settings_.method == "PUT");
  }
  if (output_) filled.output = output_->expand(input);
  return filled;
}

}  // namespace cli
