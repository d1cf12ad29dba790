#include "input/item_parser.hpp"

#include "input/csv_format.hpp"
#include "input/jsonl_format.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

class plain_format final : public item_format {
 public:
  explicit plain_format(bool keeps_blanks) : keeps_blanks_(keeps_blanks) {}

  std::optional<item> take(const input_line& line) override {
    if (!keeps_blanks_ && trimmed(line.text).empty()) return std::nullopt;
    return item{.text = std::string{line.text}};
  }

 private:
  bool keeps_blanks_;
};

std::unique_ptr<item_format> make_format(const input_layout& layout) {
  if (layout.format == input_format::csv) return std::make_unique<csv_format>(layout);
  if (layout.format == input_format::jsonl) return std::make_unique<jsonl_format>(layout);
  return std::make_unique<plain_format>(layout.format == input_format::null_separated);
}

}  // namespace

item_parser::item_parser(const input_layout& layout)
    : lines_(layout.format, layout.name), format_(make_format(layout)) {}

std::optional<item> item_parser::next() {
  while (const std::optional<input_line> line = lines_.next()) {
    if (std::optional<item> found = format_->take(*line)) {
      found->number = ++items_;
      return found;
    }
  }
  if (has_ended()) format_->finish();
  return std::nullopt;
}

}  // namespace cli
