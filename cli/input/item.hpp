#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace cli {

/// What the input says that a value is. Only JSON Lines says.
enum class value_type : std::uint8_t { unknown, string, null, other_json };

struct field_value {
  std::string text;
  value_type type = value_type::unknown;

  bool operator==(const field_value&) const = default;
};

struct item {
  std::uint64_t number = 0;  // From 1.
  /// The line, or the CSV row, as the input has it.
  std::string text;
  /// What `--state` knows it by, where that is not `text`.
  std::string identity{};
  /// The values of the fields that the templates name, in the order of `template_set::fields`.
  std::vector<field_value> fields{};
  /// Why the row is bad, naming its line. Empty for a good one.
  std::string fault{};
  value_type type = value_type::unknown;  // Of `text`.
};

inline const std::string& id_of(const item& input) {
  return input.identity.empty() ? input.text : input.identity;
}

/// Fails one item, and the run goes on.
class item_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cli
