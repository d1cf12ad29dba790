#pragma once

#include <optional>
#include <string>

#include "batch/destinations.hpp"
#include "batch/item_context.hpp"
#include "batch/repeats.hpp"
#include "input/template_set.hpp"

namespace cli {

/// The templates of `--per` and `--cost`.
struct limit_templates {
  /// Throws `fatal_error`.
  limit_templates(const limit_options& limits, template_set& templates);

  std::optional<text_template> per;
  std::optional<text_template> cost;
};

/// Works out what can be known of an item before it runs: its id, key, cost and destinations.
class item_checker {
 public:
  /// With `keeps_repeats`, an item that a state would skip as a repeat gets an id of its own.
  item_checker(const batch_options& options, step& work, const limit_templates& templates, bool keeps_repeats,
               int input_descriptor)
      : options_(&options),
        work_(&work),
        templates_(&templates),
        keeps_repeats_(keeps_repeats),
        destinations_(options, work, input_descriptor) {}

  /// See `repeat_finder`.
  void identify_rows_by(const std::string& first_header, const std::string& header) {
    repeats_.identify_rows_by(first_header, header);
  }

  /// Call for each item, in input order. A repeat that is skipped has `ran_here` false. An item that cannot
  /// run has a fault.
  [[nodiscard]] item_context check(item input);

  /// Part of `check`. It can be called again for the same item.
  void claim_destinations(item_context& context);

  [[nodiscard]] const destination_register& destinations() const noexcept { return destinations_; }

 private:
  [[nodiscard]] std::string key_of(const item& input) const;

  const batch_options* options_;
  step* work_;
  const limit_templates* templates_;
  bool keeps_repeats_;
  repeat_finder repeats_;
  destination_register destinations_;
};

}  // namespace cli
