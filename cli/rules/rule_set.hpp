#pragma once

// The user's word on what a reply or a command's result means. It comes before weir's own.

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <weir/result.hpp>

#include "input/json_path.hpp"
#include "options.hpp"
#include "output/attempt.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace cli {

struct rule_match {
  rule_kind kind;
  std::string spelled;  // Such as "--fail-on .ok=false".
};

class rule_set {
 public:
  /// Throws `fatal_error` for a bad condition.
  rule_set(const std::vector<rule_option>& given, work_kind kind);

  [[nodiscard]] bool empty() const noexcept { return rules_.empty(); }

  /// The rule that wins. `code` is a status or an exit code. Fields are looked up in `json`, and patterns in
  /// the first 64 KiB of `text`.
  [[nodiscard]] std::optional<rule_match> match(std::optional<int> code, const spool& json,
                                                const spool& text) const;

 private:
  struct code_range {
    int first;
    int last;
  };
  struct field_test {
    json_path path;
    std::optional<std::string> value;
  };
  using pattern = std::shared_ptr<const re2::RE2>;
  using condition = std::variant<code_range, field_test, pattern>;
  struct rule {
    rule_match name;
    condition test;
  };

  static condition parse(const rule_option& given, work_kind kind);

  std::vector<rule> rules_;  // Those that win come first.
};

/// What the queue is to hear of an attempt that matched. Notes a throttle or a halt in `made`, whose
/// `retry_after` is the wait. `what` says how the attempt ended, such as "exit 75" or "HTTP 200 OK".
[[nodiscard]] weir::result<void> apply_rule(const rule_match& matched, const std::string& what,
                                            attempt& made);

}  // namespace cli
