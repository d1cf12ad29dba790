#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

enum class json_kind : std::uint8_t { null, boolean, number, string, array, object };

/// A view of a value in a JSON text, which must outlive it. Nothing is decoded or copied until it is asked
/// for, and numbers keep their digits.
class json_value {
 public:
  class children;

  /// Throws `item_error`, with words that can follow "line 3" or "the reply", unless the text is JSON.
  static json_value parse(std::string_view text);
  static std::optional<json_value> try_parse(std::string_view text);

  [[nodiscard]] json_kind kind() const noexcept;
  /// As it was written.
  [[nodiscard]] std::string_view source() const noexcept { return source_; }
  /// Compact, valid JSON in UTF-8. NaN and Infinity become null, and a broken character U+FFFD.
  [[nodiscard]] std::string json() const;
  /// A string's text, with U+FFFD for a broken character. Any other value gives `json()`.
  [[nodiscard]] std::string text() const;
  /// Whether it is anything but null, false, "", [] or {}.
  [[nodiscard]] bool is_set() const noexcept;
  /// Throws `item_error` if `json()` or `text()` would have to change anything.
  void require_exact() const;

 private:
  explicit json_value(std::string_view source) noexcept : source_(source) {}

  std::string_view source_;
};

/// Walks an array's elements or an object's members: `while (auto element = elements.next())`.
class json_value::children {
 public:
  /// Any other value has none.
  explicit children(json_value parent) noexcept;

  std::optional<json_value> next() noexcept;
  /// The key of the member that `next` gave.
  [[nodiscard]] json_value key() const noexcept { return json_value{key_}; }

 private:
  std::string_view rest_;
  std::string_view key_;
  bool has_keys_;
};

}  // namespace cli
