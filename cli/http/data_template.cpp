#include "http/data_template.hpp"

#include <optional>
#include <utility>

#include "http/source_file.hpp"

namespace cli {

data_template::data_template(const http_options& options, body_kind kind, template_set& templates)
    : file_kind_(options.json ? body_piece::source::file : body_piece::source::file_as_one_line) {
  const std::string_view flag = options.json ? "--json" : "-d";
  // Each `&` is part of a template, so that a placeholder beside one does not pass for the whole body.
  std::optional<std::string> typed;
  for (const std::string& argument : options.json ? std::vector{*options.json} : options.data) {
    typed = typed ? *typed + '&' : "";
    if (!argument.starts_with('@')) {
      *typed += argument;
      continue;
    }
    if (!typed->empty()) pieces_.emplace_back(body_template{std::exchange(*typed, {}), kind, templates});
    const std::string path = argument.substr(1);
    if (file_path parsed = parse_source_path(flag, path, templates); parsed.has_placeholder()) {
      pieces_.emplace_back(std::move(parsed));
    } else {
      pieces_.emplace_back(as_usage_error(flag, path, [&] { return read_body_file(path, file_kind_); }));
    }
  }
  if (typed && (pieces_.empty() || !typed->empty())) {
    pieces_.emplace_back(body_template{*typed, kind, templates});
  }
}

std::vector<body_piece> data_template::expand(const item& input) const {
  std::vector<body_piece> body;
  for (const auto& piece : pieces_) {
    if (const auto* path = std::get_if<file_path>(&piece)) {
      body.push_back({file_kind_, path->expand(input)});
    } else if (const auto* text = std::get_if<body_template>(&piece)) {
      body.push_back({body_piece::source::text, text->expand(input)});
    } else {
      body.push_back({body_piece::source::text, std::get<fixed_text>(piece)});
    }
  }
  return body;
}

std::vector<std::string_view> data_template::file_texts() const {
  std::vector<std::string_view> texts;
  for (const auto& piece : pieces_) {
    if (const auto* text = std::get_if<fixed_text>(&piece)) texts.emplace_back(*text);
  }
  return texts;
}

}  // namespace cli
