#pragma once

#include <string>
#include <variant>
#include <vector>

#include "input/item.hpp"
#include "options.hpp"

namespace cli {

/// A command with placeholders. An item fills them as text, and is never parsed or split.
class command_template {
 public:
  /// Throws `fatal_error` if an item would be read as code.
  explicit command_template(const run_options& options);

  /// Throws `item_error` if the item would become an option.
  [[nodiscard]] std::vector<std::string> expand(const item& input) const;

  /// Whether the command's name comes from the item.
  [[nodiscard]] bool name_varies() const noexcept { return has_placeholder(words_.front()); }

 private:
  using placeholder = std::string (*)(const item&);
  using word = std::vector<std::variant<std::string, placeholder>>;

  static word parse(std::string_view text);
  static bool has_placeholder(const word& parsed) noexcept;

  std::vector<word> words_;
  /// From this word on, an item may begin with a dash.
  std::size_t end_of_options_;
};

}  // namespace cli
