#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/template_set.hpp"

namespace cli {

/// A URL in which an item stays within the part where its placeholder stands.
class url_template {
 public:
  /// Without a text, the item is the URL. Throws `fatal_error` for a mistyped placeholder.
  url_template(const std::optional<std::string>& text, template_set& templates);

  /// Throws `item_error` if the item does not fit its place.
  [[nodiscard]] std::string expand(const item& input) const;

 private:
  enum class place : std::uint8_t {
    whole_url,      // {}
    base_url,       // {}/health
    credentials,    // https://{}@example.com
    host_and_port,  // https://{}/health
    within_host,    // https://{}.example.com
    last_label,     // https://api-{}/health
    end_of_host,    // https://server{}/health
    start_of_path,  // https://example.com{+}
    path,
    query,  // Or fragment.
  };

  static place locate(std::string_view before, std::string_view after, bool keeps_slashes);
  [[nodiscard]] std::string fill(std::size_t at, const item& input) const;

  text_template text_;
  std::vector<place> places_;
};

}  // namespace cli
