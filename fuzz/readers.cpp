// Two bytes choose the layout and the size of the pieces. The rest is the input.

#include <cstdint>

#include "input/invariants.hpp"
#include "input/row_identity.hpp"
#include "require.hpp"

namespace {

cli::input_layout layout_for(unsigned first, unsigned second) {
  cli::input_layout layout{"input", static_cast<cli::input_format>(first % 5), {"a", "0"}};
  layout.fields.resize(first / 5 % 3);
  if (second % 4 == 1) layout.format_by_name = layout.format;
  if (second % 4 == 1 || second % 4 == 2) layout.format.reset();
  if (layout.format_by_name < cli::input_format::csv) layout.format_by_name.reset();
  if (second % 4 == 3 && layout.format == cli::input_format::csv) layout.columns = "a,0";
  layout.is_url_list = (second & 4U) != 0;
  layout.fields_may_be_text = (second & 8U) != 0 && !layout.format;
  return layout;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::string bytes{data + 2, data + size};
  const cli::input_layout layout = layout_for(data[0], data[1]);

  require(json_syntax_is_standard(bytes));
  require(pieces_do_not_matter(bytes, layout, 1 + (data[1] / 64)));
  if (layout.format == cli::input_format::lines || layout.format == cli::input_format::csv) {
    require(items_can_be_piped_back(bytes, layout));
  }
  const parsed_input parsed = parse_input(bytes, layout);
  const cli::row_identity all_columns_new{"", parsed.header};
  for (const cli::item& each : parsed.items) {
    require(all_columns_new.of(each).size() <= id_of(each).size());
    for (const cli::field_value& field : each.fields) {
      require(field.type != cli::value_type::other_json ||
              cli::check_json(field.text) == cli::json_syntax::valid);
    }
  }
  return 0;
}
