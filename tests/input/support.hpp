#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "input/template_set.hpp"
#include "parsing.hpp"

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

inline parsed_input parse_csv(std::string_view bytes, std::vector<std::string> fields = {"id", "name"}) {
  return parse_input(bytes, {"in", cli::input_format::csv, std::move(fields)});
}

inline parsed_input parse_jsonl(std::string_view bytes, std::vector<std::string> fields = {"id"}) {
  return parse_input(bytes, {"in", cli::input_format::jsonl, std::move(fields)});
}

inline cli::template_set templates_for(cli::input_format format, std::string braces = "{}") {
  return cli::template_set{{.file = std::nullopt, .format = format, .braces = std::move(braces)}};
}

/// What a template makes of the first item of the input. An item's failure comes after `!`, and bad usage
/// after `!!`.
template <typename Template, typename... Arguments>
std::string expand_first(cli::input_format format, const std::string& input, const Arguments&... arguments) {
  try {
    cli::template_set templates = templates_for(format);
    const Template made{arguments..., templates};
    return made.expand(parse_input(input, {"in", format, templates.layout().fields}).items.at(0));
  } catch (const cli::item_error& failure) {
    return "!"s + failure.what();
  } catch (const cli::fatal_error& refusal) {
    return "!!"s + refusal.what();
  }
}

template <typename Template, typename... Arguments>
std::string expand_text(const std::string& input, const Arguments&... arguments) {
  return expand_first<Template>(cli::input_format::null_separated, input + '\0', arguments...);
}

template <typename Template, typename... Arguments>
std::string expand_json(const std::string& line, const Arguments&... arguments) {
  return expand_first<Template>(cli::input_format::jsonl, line, arguments...);
}
