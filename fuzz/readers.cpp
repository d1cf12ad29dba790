// The first byte chooses the format, the fields and the size of the pieces. The rest is the input.

#include <cstdint>

#include "input/invariants.hpp"
#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const unsigned choice = data[0];
  const std::string bytes{data + 1, data + size};
  cli::input_layout layout{"input", static_cast<cli::input_format>(choice % 4), {"a", "a.0"}};
  layout.fields.resize(choice / 4 % 3);

  require(pieces_do_not_matter(bytes, layout, 1 + (choice / 64)));
  if (layout.format != cli::input_format::null_separated) require(items_can_be_piped_back(bytes, layout));
  for (const cli::item& each : parse_input(bytes, layout).items) {
    for (const cli::field_value& field : each.fields) {
      require(field.type != cli::value_type::other_json || nlohmann::json::accept(field.text));
    }
  }
  return 0;
}
