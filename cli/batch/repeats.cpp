#include "batch/repeats.hpp"

#include <utility>

#include "state/digest.hpp"

namespace cli {

void repeat_finder::identify_rows_by(const std::string& first_header, const std::string& header) {
  if (first_header.empty() || header.empty()) return;
  if (!rows_.emplace(first_header, header).has_new_columns()) rows_.reset();
}

bool repeat_finder::is_repeat(item& input) {
  if (rows_ && !input.identity.empty()) {
    std::string known_as = rows_->of(input);
    const std::string whole_row = short_key(input.identity);
    const std::optional<std::string> earlier_row = seen_.insert(short_key(known_as), whole_row);
    if (!earlier_row || earlier_row == whole_row) {
      input.identity = std::move(known_as);
      return earlier_row.has_value();
    }
    // It keeps the id of its whole row, so that its failure is not recorded against the other.
    input.fault =
        "it differs from an earlier row only in a new column, and the state knows rows by the columns that "
        "it "
        "began with; run such rows with another --state";
  }
  return seen_.insert(short_key(id_of(input)), "").has_value();
}

void repeat_finder::tell_apart(item& repeat) {
  const std::string key = short_key(id_of(repeat));
  const std::string number = std::to_string(std::stoull(repeat_counts_.insert(key, "").value_or("0")) + 1);
  repeat_counts_.assign(key, number);
  repeat.identity = id_of(repeat) + '\0' + "repeat " + number;
}

}  // namespace cli
