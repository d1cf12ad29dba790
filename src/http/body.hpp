#pragma once

// Finds fields in the beginning of a JSON or XML body. It may end anywhere, which a parser would refuse.

#include <string_view>
#include <vector>

#include <weir/http.hpp>

namespace weir::http::impl {

/// The members of a JSON object, or the elements of an array, which have no names. Values keep their quotes.
[[nodiscard]] std::vector<header> members_of(std::string_view json);

class body_fields {
 public:
  /// `body` outlives it. If it is an array, as Google and Salesforce wrap an error, the first element is
  /// read.
  body_fields(std::string_view body, bool may_be_wrapped);

  /// The values at a path such as `errors.*.type`, where `*` is any member or element. Strings lose their
  /// quotes, and keep their escapes.
  [[nodiscard]] std::vector<std::string_view> all_at(std::string_view path) const;
  /// The first of those, or else empty.
  [[nodiscard]] std::string_view at(std::string_view path) const;

  /// The `Code` of an XML `Error`, or else empty.
  [[nodiscard]] std::string_view xml_error_code() const noexcept;

 private:
  std::string_view text_;
  std::vector<header> top_level_;
};

}  // namespace weir::http::impl
