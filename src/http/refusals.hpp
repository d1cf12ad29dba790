#pragma once

// The signs by which a reply says more than its status does.

#include <cstdint>
#include <string_view>

#include <weir/http.hpp>

#include "http/body.hpp"

namespace weir::http::impl {

enum class refusal : std::uint8_t {
  rate_limit,
  secondary_limit,  // GitHub's, which asks for a minute's rest.
  overloaded,
  too_large,  // This request is above a whole quota.
  no_credit,
  long_quota,
  bad_token,
};

/// A field whose value shows a refusal.
struct sign {
  enum class statuses : std::uint8_t { errors, any };
  enum class match : std::uint8_t { whole, part };

  refusal shows;
  statuses under;
  /// A path in a JSON body, or one of `aws_code` and `slack_error`.
  std::string_view field;
  std::string_view value;
  match by = match::whole;
};

/// The gravest sign that the reply has, or null.
[[nodiscard]] const sign* find_sign(const reply& got, const body_fields& body);

}  // namespace weir::http::impl
