#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "input/template_set.hpp"

namespace cli {

/// Under `-n`, `own` comes once for each item.
struct split_command {
  std::vector<std::string> before;
  std::vector<std::string> own;
  std::vector<std::string> after;
};

/// A command with placeholders. An item fills them as text, and is never parsed or split.
class command_template {
 public:
  /// Throws `fatal_error` if an item would be read as code. The command must have a word.
  command_template(const std::vector<std::string>& command, bool allow_dash, template_set& templates);

  /// Throws `item_error` if the item would become an option or code, or cannot be an argument.
  [[nodiscard]] std::vector<std::string> expand(const item& input) const;

  /// `expand`, in three parts. Throws `fatal_error` if the command cannot take several items.
  [[nodiscard]] split_command split(const item& input) const;

  /// Whether the command's name comes from the item.
  [[nodiscard]] bool name_varies() const noexcept { return words_.front().has_placeholder(); }

 private:
  void guard_shell_scripts(const std::vector<std::string>& command, template_set& templates) const;
  void check_other_scripts(const item& input) const;

  std::vector<text_template> words_;
  std::vector<std::size_t> shell_scripts_;
  /// The words that an interpreter other than a shell reads as code.
  std::vector<std::size_t> other_scripts_;
  /// From this word on, an item may begin with a dash.
  std::size_t end_of_options_;
};

}  // namespace cli
