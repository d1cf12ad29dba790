#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "input/json_value.hpp"
#include "output/spool.hpp"

namespace cli {

/// A body is held in memory to be parsed.
inline constexpr std::uint64_t largest_json_body = std::uint64_t{64} << 20;

/// A reply's body or a command's output, read as JSON.
class json_body {
 public:
  explicit json_body(const spool& body);
  json_body(const json_body&) = delete;
  json_body& operator=(const json_body&) = delete;
  ~json_body() = default;

  /// Empty if the body is not JSON, or is too large.
  [[nodiscard]] const std::optional<json_value>& root() const noexcept { return root_; }
  /// Why there is no root, in words that can follow "the reply".
  [[nodiscard]] std::string problem() const;

 private:
  bool is_too_large_;
  std::string text_;
  std::optional<json_value> root_;
};

}  // namespace cli
