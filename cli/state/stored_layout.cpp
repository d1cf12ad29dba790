#include "state/stored_layout.hpp"

#include <optional>

namespace cli {
namespace {

constexpr const char* first_header_name = "weir.first-header";
constexpr const char* header_name = "weir.header";
constexpr const char* separator_name = "weir.separator";

}  // namespace

bool has_layout(const weir::store& items) { return items.get(separator_name, weir::blocking)->has_value(); }

stored_layout read_layout(const weir::store& items) {
  // Version 1 of the records has only the latest header.
  const std::string header = items.get(header_name, weir::blocking)->value_or("");
  return {items.get(first_header_name, weir::blocking)->value_or(header), header,
          items.get(separator_name, weir::blocking)->value_or("\n")};
}

asio::awaitable<void> write_layout(const weir::store& items, const stored_layout& layout) {
  std::optional<std::string> value = layout.first_header;
  if (!value->empty()) (co_await items.put(first_header_name, value)).value();
  value = layout.header;
  (co_await items.put(header_name, value)).value();
  value = layout.separator;
  (co_await items.put(separator_name, value)).value();
}

void erase_layout(const weir::store& items) {
  for (const char* name : {first_header_name, header_name}) {
    items.put(name, std::nullopt, weir::blocking).value();
  }
}

}  // namespace cli
