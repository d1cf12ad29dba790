#pragma once

// What must hold for any input. The property tests and the fuzzers both check these.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "input/body_template.hpp"
#include "input/command_template.hpp"
#include "input/json_syntax.hpp"
#include "input/path_template.hpp"
#include "input/text.hpp"
#include "input/url_template.hpp"
#include "parsing.hpp"

inline bool pieces_do_not_matter(std::string_view bytes, const cli::input_layout& layout, std::size_t piece) {
  const parsed_input whole = parse_input(bytes, layout, bytes.size() + 1);
  const parsed_input cut = parse_input(bytes, layout, piece);
  return whole.printed() == cut.printed() && whole.rows() == cut.rows() && whole.refusal == cut.refusal;
}

/// Whether the JSON reader and nlohmann agree on what is valid, bad Unicode and huge numbers aside.
inline bool json_syntax_is_standard(const std::string& text) {
  const bool is_valid = cli::check_json(text) == cli::json_syntax::valid;
  if (nlohmann::json::accept(text)) {
    return is_valid || text.size() > cli::deepest_json || text.starts_with(cli::byte_order_mark) ||
           text.find('\0') != std::string::npos;
  }
  return !is_valid || !cli::is_utf8(text) || text.find_first_of("eEdD") != std::string::npos ||
         text.size() > 300;
}

inline bool items_can_be_piped_back(std::string_view bytes, const cli::input_layout& layout) {
  const parsed_input first = parse_input(bytes, layout);
  const std::string printed = first.printed();
  // A CR that is left before a line's end is taken for CRLF.
  if (printed.find("\r\n") != std::string::npos) return true;
  const parsed_input again = parse_input(printed, layout);
  const auto is_same = [](const cli::item& left, const cli::item& right) {
    return left.text == right.text && left.fields == right.fields && left.identity == right.identity &&
           left.fault.empty() == right.fault.empty();
  };
  return std::ranges::equal(first.items, again.items, is_same);
}

/// Empty if the template or the item is refused.
template <typename Template, typename... Arguments>
auto try_expand(const std::string& text, const Arguments&... arguments) {
  cli::template_set templates{{}};
  std::optional<decltype(std::declval<Template>().expand({}))> expanded;
  try {
    expanded = Template{arguments..., templates}.expand({.number = 1, .text = text});
  } catch (const std::runtime_error&) {
    expanded.reset();
  }
  return expanded;
}

/// After a fixed host, an item adds no delimiter, but for the slashes of `{+}`, and no dot segment.
inline bool url_keeps_its_shape(const std::string& after_host, const std::string& text) {
  const std::string whole = "http://h.test/" + after_host;
  const auto url = try_expand<cli::url_template>(text, whole);
  const auto plain = try_expand<cli::url_template>("x/x", whole);
  if (!url || !plain) return true;
  const bool may_add_slashes = after_host.find("{+") != std::string::npos;
  const auto shape = [&](std::string of) {
    std::erase_if(of, [&](char byte) {
      return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
             std::string_view{may_add_slashes ? "-._~%/" : "-._~%"}.find(byte) != std::string_view::npos;
    });
    return of;
  };
  const auto climbs = [](const std::string& of) {
    return (of.substr(0, of.find_first_of("?#")) + "/").find("/../") != std::string::npos;
  };
  return shape(*url) == shape(*plain) && (!climbs(*url) || climbs(*plain));
}

/// Whatever follows the name in the template, the item cannot put another domain in its place.
inline bool url_keeps_its_domain(const std::string& before, const std::string& after,
                                 const std::string& text) {
  const auto url = try_expand<cli::url_template>(text, "http://" + before + ".h.test" + after);
  if (!url) return true;
  const std::string authority = url->substr(7, url->find_first_of("/?#", 7) - 7);
  std::string host = authority.substr(authority.rfind('@') + 1);
  host.erase(host.find_last_not_of("0123456789:") + 1);
  return host.ends_with(".h.test");
}

/// If a template is JSON with a plain item, any item leaves it with as many values, or no JSON at all.
inline bool json_keeps_its_shape(const std::string& body, const std::string& text) {
  const auto values_with = [&](const std::string& filling) -> std::optional<std::size_t> {
    const auto expanded = try_expand<cli::body_template>(filling, "[" + body + "]", cli::body_kind::json);
    std::size_t events = 0;
    const auto count = [&](int /*depth*/, auto /*event*/, auto& /*parsed*/) { return ++events > 0; };
    if (!expanded || nlohmann::json::parse(*expanded, count, false).is_discarded()) return std::nullopt;
    return events;
  };
  const auto plain = values_with("x");
  return !plain || values_with(text).value_or(*plain) == *plain;
}

inline bool path_stays_in_its_folder(const std::string& within, const std::string& text) {
  const auto path = try_expand<cli::path_template>(text, "out/{}" + within);
  return !path || std::filesystem::path{*path}.lexically_normal().string().starts_with("out/");
}

inline bool argument_is_no_option(const std::string& word, const std::string& text) {
  const auto command = try_expand<cli::command_template>(text, std::vector{std::string{"rm"}, word}, false);
  return !command || word.starts_with('-') || !command->at(1).starts_with('-');
}

/// An item adds no quote to an XML body, and no markup but what ends and reopens a CDATA section.
inline bool xml_keeps_its_shape(const std::string& body, const std::string& text) {
  if (body.find("<![CDATA[") != std::string::npos) return true;
  const auto markup_with = [&](const std::string& filling) {
    auto expanded = try_expand<cli::body_template>(filling, "<a>" + body, cli::body_kind::xml);
    if (expanded) std::erase_if(*expanded, [](char byte) { return !cli::is_one_of(byte, "<>\"'"); });
    return expanded;
  };
  const auto filled = markup_with(text);
  const auto plain = markup_with("x");
  return !filled || !plain || filled == plain;
}
