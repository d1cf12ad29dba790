#include "input/csv_splitter.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "input/text.hpp"

namespace cli {
namespace {

// Without strictness, a quote that is not closed swallows rows up to the next quote.
constexpr unsigned char strict = CSV_STRICT | CSV_REPALL_NL;

}  // namespace

bool csv_row::is_blank() const {
  return has == flaw::none &&
         std::ranges::all_of(cells, [](const std::string& cell) { return trimmed(cell).empty(); });
}

csv_splitter::csv_splitter(char delimiter) : delimiter_(delimiter) {
  csv_init(&parser_, strict);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  csv_set_space_func(&parser_, [](unsigned char /*byte*/) { return 0; });  // Trim nothing.
  csv_set_blk_size(&parser_, 4096);
}

std::optional<csv_row> csv_splitter::take(const input_line& line) {
  const bool is_first_line = row_.line == 0;
  if (is_first_line) row_.line = line.number;
  row_.text += line.text;
  if (row_.text.size() > longest_item) return give_up(csv_row::flaw::unclosed_quote);
  if (!parse_with_bare_quotes(line.text)) {
    return give_up(is_first_line ? csv_row::flaw::text_after_quote : csv_row::flaw::unclosed_quote);
  }
  parse({&line.end, 1});
  if (!std::exchange(is_row_complete_, false)) {
    row_.text += line.end;
    return std::nullopt;
  }
  csv_row complete = std::exchange(row_, {});
  row_.cells.reserve(complete.cells.size());
  return complete;
}

std::size_t csv_splitter::parse(std::string_view bytes) {
  const auto add_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<csv_splitter*>(self)->row_.cells.emplace_back(static_cast<const char*>(cell), size);
  };
  const auto end_row = [](int /*end*/, void* self) {
    static_cast<csv_splitter*>(self)->is_row_complete_ = true;
  };
  const std::size_t taken = csv_parse(&parser_, bytes.data(), bytes.size(), add_cell, end_row, this);
  if (csv_error(&parser_) == CSV_ENOMEM) throw std::bad_alloc{};
  return taken;
}

// A quote within an unquoted cell, as in 5" disk, is text, though strictness refuses it.
bool csv_splitter::parse_with_bare_quotes(std::string_view bytes) {
  for (;;) {
    bytes.remove_prefix(parse(bytes));
    if (bytes.empty()) return true;
    if (bytes.front() != '"') return false;
    csv_set_opts(&parser_, CSV_REPALL_NL);
    bytes.remove_prefix(parse(bytes.substr(0, 1)));
    csv_set_opts(&parser_, strict);
  }
}

csv_row csv_splitter::give_up(csv_row::flaw cause) {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  row_.has = cause;
  return std::exchange(row_, {});
}

}  // namespace cli
