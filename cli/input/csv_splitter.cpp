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

csv_splitter::csv_splitter(csv_dialect dialect) : dialect_(dialect) {
  csv_init(&parser_, strict);
  csv_set_delim(&parser_, static_cast<unsigned char>(dialect.delimiter));
  if (dialect.trims_spaces && dialect.delimiter != ' ') {
    csv_set_space_func(&parser_, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
  } else {
    csv_set_space_func(&parser_, [](unsigned char /*byte*/) { return 0; });
  }
  csv_set_blk_size(&parser_, 4096);
}

std::optional<csv_row> csv_splitter::take(const input_record& line) {
  const bool is_first_line = !is_open();
  if (is_first_line) row_.line = line.line;
  row_.text += line.text;
  if (row_.text.size() > longest_item) return give_up(csv_row::flaw::unclosed_quote);
  if (!parse_with_bare_quotes(line.text)) {
    return give_up(is_first_line ? csv_row::flaw::text_after_quote : csv_row::flaw::unclosed_quote);
  }
  const std::string_view line_end = line.line_end == "\r" ? "\r" : "\n";
  parse(line_end);
  if (!std::exchange(is_row_complete_, false)) {
    row_.text += line_end;
    exact_text_.append(line.text).append(line.line_end);
    return std::nullopt;
  }
  if (!is_first_line) exact_text_ += line.text;
  if (!line.line_end.empty()) rows_end_in_crlf_ = line.line_end == "\r\n";
  return complete_row();
}

csv_row csv_splitter::complete_row() {
  csv_row row = std::exchange(row_, {});
  if (dialect_.trims_spaces) {
    row.raw_cells = split_row(row.text, {dialect_.delimiter});
    if (row.raw_cells.size() != row.cells.size()) row.raw_cells.clear();
  }
  // Where rows end in CRLF, one in a cell is just that file's line break. Elsewhere it is data.
  std::string exact = std::exchange(exact_text_, {});
  if (!rows_end_in_crlf_ && exact.size() > row.text.size()) {
    if (row.raw_cells.empty()) row.raw_cells = std::move(row.cells);
    row.cells = split(exact);
    row.text = std::move(exact);
  }
  row_.cells.reserve(row.cells.size());
  return row;
}

std::optional<csv_row> csv_splitter::finish() {
  return is_open() ? std::optional{give_up(csv_row::flaw::unclosed_quote)} : std::nullopt;
}

std::vector<std::string> csv_splitter::split(std::string_view row) {
  const bool is_valid =
      parse_with_bare_quotes(row) && !is_row_complete_ && parse("\n") == 1 && is_row_complete_;
  is_row_complete_ = false;
  if (is_valid) return std::exchange(row_, {}).cells;
  give_up(csv_row::flaw::unclosed_quote);
  return {};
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

// A quote within an unquoted cell, as in 5" disk, is text, though strict mode refuses it.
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
  exact_text_.clear();
  row_.has = cause;
  return std::exchange(row_, {});
}

std::string csv_quoted(std::string_view cell) {
  std::string quoted = "\"";
  for (const char byte : cell) {
    if (byte == '"') quoted += '"';
    quoted += byte;
  }
  return quoted += '"';
}

}  // namespace cli
