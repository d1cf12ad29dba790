#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Appends the ways in which a URL, JSON, XML or CSV may spell `secret`.
void add_spellings(std::string_view secret, std::vector<std::string>& spellings);

/// Marks parts of a text as hidden. The text outlives it.
class mask {
 public:
  explicit mask(std::string_view text) noexcept : text_(text) {}

  /// Hides every occurrence.
  void hide(std::string_view part);
  /// The same, except that a short secret is hidden only where it is a word of its own.
  void hide_secrets(std::span<const std::string> spellings);

  [[nodiscard]] bool is_hidden(std::size_t at) const noexcept {
    return at < is_hidden_.size() && is_hidden_[at];
  }

  /// The text, with `***` for each hidden stretch.
  [[nodiscard]] std::string result() const;

 private:
  void hide(std::string_view part, bool only_as_word);

  std::string_view text_;
  std::vector<bool> is_hidden_;  // Empty while nothing is hidden.
};

}  // namespace cli
