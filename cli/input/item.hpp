#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cli {

/// A value's JSON type. Values from lists and tables have none.
enum class value_type : std::uint8_t { unknown, string, null, other_json };

struct field_value {
  std::string text;
  value_type type = value_type::unknown;

  bool operator==(const field_value&) const = default;
};

struct item {
  std::uint64_t number = 0;  // From 1.
  /// The line, row or element, in a form that can be read again.
  std::string text;
  /// Its id in `--state`, if that is not `text`.
  std::string identity{};
  /// The values of the fields that the templates name, in the order of `input_layout::fields`. Empty if the
  /// input has no fields.
  std::vector<field_value> fields{};
  /// Why the row is bad, naming its line. Empty for a good one.
  std::string fault{};
  /// What `{}` stands for, if that is not `text`: a row's only cell, or a JSON string without its quotes.
  std::optional<std::string> value{};
  value_type type = value_type::unknown;  // Of what `{}` stands for.
  bool is_url = false;                    // Set in a list of URLs, whose items need no scheme.
};

inline const std::string& id_of(const item& input) {
  return input.identity.empty() ? input.text : input.identity;
}

/// What `{}` stands for.
inline const std::string& value_of(const item& input) { return input.value ? *input.value : input.text; }

/// Fails one item, and the run goes on.
class item_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cli
