#include "input/csv_format.hpp"

#include <fmt/core.h>

#include "input/input_errors.hpp"

namespace cli {

void csv_format::take(const input_record& line, format_output& out) {
  if (table_) {
    table_->take(line, out);
    return;
  }
  header_ = layout_.columns ? search_.take_without_header(line, *layout_.columns) : search_.take(line);
  if (!header_) return;
  table_.emplace(*header_, layout_);
  if (layout_.columns) {
    table_->take(line, out);
  } else {
    report(*header_, out);
  }
}

void csv_format::finish(format_output& out) {
  if (table_) {
    table_->finish(out);
  } else {
    search_.finish();
  }
}

void csv_format::report(const csv_header& header, format_output& out) const {
  if (header.rows_above > 0) {
    out.notes.push_back(fmt::format("skipped {} {} above the header, which is line {} of {}",
                                    header.rows_above, header.rows_above == 1 ? "row" : "rows",
                                    header.row.line, layout_.name));
  }
  // No column is named, so nothing confirms that this row is a header.
  if (layout_.fields.empty()) {
    out.notes.push_back(fmt::format(
        "took line {} of {}, '{}', for the header; if there is none, name the columns with --columns",
        header.row.line, layout_.name, excerpt(header.row.text)));
  }
}

}  // namespace cli
