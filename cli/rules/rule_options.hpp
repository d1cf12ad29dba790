#pragma once

#include <cstdint>
#include <string>

namespace cli {

/// Where several rules match, the kind that comes first here wins.
enum class rule_kind : std::uint8_t { halt, throttle, retry, fail, ok };

/// `--ok-on 404` and its siblings, as typed.
struct rule_option {
  rule_kind kind;
  std::string condition;
};

}  // namespace cli
