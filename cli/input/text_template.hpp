#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "input/item.hpp"

namespace cli {

class url_template;

struct placeholder {
  enum class part : std::uint8_t {
    whole,
    base_name,
    folder,
    without_extension,
    stem,
    number,
    field,
    host,
    path
  };

  /// Whether it stands for the item or a part of its path.
  [[nodiscard]] bool uses_item() const noexcept { return takes < part::number; }
  /// Throws `item_error` for a bad row.
  [[nodiscard]] field_value value(const item& input) const;
  /// Also throws for a JSON null, which has no text.
  [[nodiscard]] std::string text(const item& input) const;

  part takes = part::whole;
  std::size_t field = 0;  // In `item::fields`.
  bool keeps_slashes = false;
  std::string spelling{};
  std::shared_ptr<const url_template> url{};  // For `host` and `path`.
};

/// Text with placeholders. `template_set::parse` makes one.
class text_template {
 public:
  /// There is one more text than there are placeholders, and they alternate.
  text_template(std::vector<std::string> texts, std::vector<placeholder> placeholders)
      : texts_(std::move(texts)), placeholders_(std::move(placeholders)) {}

  [[nodiscard]] const std::vector<std::string>& texts() const noexcept { return texts_; }
  [[nodiscard]] const std::vector<placeholder>& placeholders() const noexcept { return placeholders_; }

  [[nodiscard]] bool has_placeholder() const noexcept { return !placeholders_.empty(); }
  [[nodiscard]] bool starts_with_placeholder() const noexcept {
    return has_placeholder() && texts_[0].empty();
  }
  [[nodiscard]] bool is_single_placeholder() const noexcept {
    return placeholders_.size() == 1 && texts_[0].empty() && texts_[1].empty();
  }

  /// Escapes nothing. Throws `item_error` for a bad row, and for a field that is null or has a NUL byte.
  [[nodiscard]] std::string expand(const item& input) const;

  /// Calls `append(index, result)` in place of each placeholder.
  template <typename Append>
  [[nodiscard]] std::string expand_with(Append append) const {
    std::string result = texts_.front();
    for (std::size_t at = 0; at < placeholders_.size(); ++at) {
      append(at, result);
      result += texts_[at + 1];
    }
    return result;
  }

 private:
  std::vector<std::string> texts_;
  std::vector<placeholder> placeholders_;
};

}  // namespace cli
