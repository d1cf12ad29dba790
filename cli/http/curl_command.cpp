#include "http/curl_command.hpp"

#include <string_view>

#include "http/outgoing.hpp"
#include "input/text.hpp"
#include "output/quoting.hpp"

namespace cli {
namespace {

/// As `-F` reads it back.
std::string form_word(std::string_view text) {
  const bool is_plain = text.find_first_of("\"\\;,@<(") == std::string_view::npos && trimmed(text) == text;
  if (is_plain) return std::string{text};
  std::string quoted = "\"";
  for (const char byte : text) {
    if (is_one_of(byte, "\"\\")) quoted += '\\';
    quoted += byte;
  }
  return quoted + '"';
}

std::string form_argument(const form_part& part) {
  std::string argument = part.name + '=';
  if (part.is_from_file) argument += part.filename ? '@' : '<';
  argument += form_word(part.value);
  if (part.filename && part.filename != part.value) argument += ";filename=" + form_word(*part.filename);
  if (part.type) argument += ";type=" + *part.type;
  return argument;
}

class command_line {
 public:
  void add(std::string_view flag) { text_.append(" ").append(flag); }
  void add(std::string_view flag, std::string_view value) {
    add(flag);
    add(shell_quoted(value));
  }

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

 private:
  std::string text_ = "curl";
};

void add_data(command_line& command, const std::vector<body_piece>& data, bool is_json) {
  for (const body_piece& piece : data) {
    std::string_view text = piece.text;
    if (piece.from != body_piece::source::text) {
      command.add(is_json ? "--json" : "-d", '@' + piece.text);
      continue;
    }
    // curl puts these back.
    if (&piece != &data.front() && text.starts_with('&')) text.remove_prefix(1);
    if (&piece != &data.back() && text.ends_with('&')) text.remove_suffix(1);
    if (text.empty() && data.size() > 1) continue;
    if (!text.starts_with('@')) {
      command.add(is_json ? "--json" : "-d", text);
      continue;
    }
    if (is_json) command.add("-H", "Content-Type: application/json");
    command.add("--data-raw", text);
  }
}

}  // namespace

std::string curl_command(const http_options& options, const request_settings& settings,
                         const request& asked) {
  command_line command;
  if (options.method == "HEAD") {
    command.add("--head");
  } else if (options.method) {
    command.add("-X", *options.method);
  }
  if (options.follows_redirects) command.add("-L -b", "");  // With the cookies that redirects set.
  if (asks_for_compression(settings, asked)) command.add("--compressed");
  if (options.max_filesize) command.add("--max-filesize", std::to_string(*options.max_filesize));
  if (options.cacert) command.add("--cacert", *options.cacert);
  if (options.cert) command.add("--cert", *options.cert);
  if (options.key) command.add("--key", *options.key);
  if (options.aws_sigv4) command.add("--aws-sigv4", *options.aws_sigv4);
  if (options.header_command) command.add("-H @<(sh -c " + shell_quoted(*options.header_command) + ")");
  for (const std::string& argument : options.headers) {
    if (argument.starts_with('@')) command.add("-H", argument);
  }
  for (const std::string& line : asked.headers) command.add("-H", line);
  if (asked.login) command.add("-u", asked.login->user + ':' + asked.login->password);
  add_data(command, asked.data, options.json.has_value());
  for (const form_part& part : asked.form) command.add("-F", form_argument(part));
  if (asked.upload) command.add("-T", *asked.upload);
  if (asked.output) command.add("--create-dirs -o", *asked.output);
  if ((asked.url + asked.upload.value_or("")).find_first_of("[]{}") != std::string::npos) {
    command.add("--globoff");
  }
  if (asked.url.starts_with('-')) command.add("--url");
  command.add(shell_quoted(asked.url));
  return command.text();
}

}  // namespace cli
