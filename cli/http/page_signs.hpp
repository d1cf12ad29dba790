#pragma once

// How replies commonly say that there is another page, or none.

#include <optional>
#include <string>

#include "http/paging.hpp"
#include "http/reply.hpp"
#include "input/json_value.hpp"

namespace cli {

class page_signs {
 public:
  /// The arguments outlive it. `body` is empty if it is not JSON.
  page_signs(const reply& got, std::optional<json_value> body, const paging& flags) noexcept
      : got_(got), body_(body), flags_(flags) {}

  /// From the `Link` header or the body. It may be relative.
  [[nodiscard]] std::optional<std::string> next_link() const;
  /// The path of a field that holds a token for the next page.
  [[nodiscard]] std::optional<std::string> token_field() const;
  /// What a field such as `has_more` says.
  [[nodiscard]] std::optional<bool> has_more() const;
  /// Whether the reply has a place for a next link, and leaves it empty.
  [[nodiscard]] bool has_empty_next() const;

 private:
  const reply& got_;
  std::optional<json_value> body_;
  const paging& flags_;
};

/// `.a` for `.a.b`, and `.` for `.a`.
[[nodiscard]] json_path parent_of(const json_path& path);

}  // namespace cli
