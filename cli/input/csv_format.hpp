#pragma once

#include <optional>
#include <string>
#include <utility>

#include "input/csv_header.hpp"
#include "input/csv_table.hpp"
#include "input/item_format.hpp"

namespace cli {

/// Finds the header, and then makes an item of each row.
class csv_format final : public item_format {
 public:
  explicit csv_format(input_layout layout) : layout_(std::move(layout)), search_(layout_) {}
  csv_format(const csv_format&) = delete;
  csv_format& operator=(const csv_format&) = delete;
  ~csv_format() override = default;

  void take(const input_record& line, format_output& out) override;
  void finish(format_output& out) override;

  [[nodiscard]] std::string header() const override { return header_ ? header_->printed() : ""; }

 private:
  void report(const csv_header& header, format_output& out) const;

  input_layout layout_;
  csv_header_search search_;
  std::optional<csv_header> header_;
  std::optional<csv_table> table_;
};

}  // namespace cli
