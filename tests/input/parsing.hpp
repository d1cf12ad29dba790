#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "exit_code.hpp"
#include "input/item_parser.hpp"

/// All that some bytes give.
struct parsed_input {
  /// For each item, its fault after a `!`, or else its fields joined by `|`.
  [[nodiscard]] std::vector<std::string> rows() const {
    std::vector<std::string> all;
    for (const cli::item& each : items) {
      std::string row = each.fault.empty() ? "" : "!" + each.fault;
      for (const cli::field_value& field : each.fields) {
        row += (&field == each.fields.data() ? "" : "|") + field.text;
      }
      all.push_back(row);
    }
    return all;
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    all.reserve(items.size());
    for (const cli::item& each : items) all.push_back(each.text);
    return all;
  }

  /// What `{}` stands for in each item.
  [[nodiscard]] std::vector<std::string> values() const {
    std::vector<std::string> all;
    all.reserve(items.size());
    for (const cli::item& each : items) all.push_back(value_of(each));
    return all;
  }

  /// The header and the items, as `weir status --failed` would print them.
  [[nodiscard]] std::string printed() const {
    std::string all = header + "\n";
    for (const cli::item& each : items) all += each.text + "\n";
    return all;
  }

  std::vector<cli::item> items;
  std::string header;
  std::vector<std::string> notes;
  std::string refusal;
};

/// Supplies the bytes `piece` at a time.
inline parsed_input parse_input(std::string_view bytes, const cli::input_layout& layout,
                                std::size_t piece = 4096) {
  parsed_input parsed;
  cli::item_parser parser{layout};
  try {
    while (!parser.has_ended()) {
      const std::string supplied{bytes.substr(0, piece)};
      bytes.remove_prefix(supplied.size());
      parser.supply(supplied);
      while (auto next = parser.next()) parsed.items.push_back(std::move(*next));
    }
  } catch (const cli::fatal_error& refused) {
    parsed.refusal = refused.what();
  }
  parsed.header = parser.header();
  parsed.notes = parser.take_notes();
  return parsed;
}
