#pragma once

// The parameters of a URL's query. Those that are not asked about keep their bytes.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

struct split_url {
  /// The fragment is dropped.
  explicit split_url(std::string_view url);

  [[nodiscard]] std::string text() const;

  /// The first parameter of that name, as it stands in the URL.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  /// Its value, decoded.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  /// Encodes both, and replaces any earlier value.
  void set(std::string_view name, std::string_view value);

  std::string before_query;
  std::vector<std::string> parameters;  // Each as `name=value`, encoded.
};

}  // namespace cli
