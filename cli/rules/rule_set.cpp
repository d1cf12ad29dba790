#include "rules/rule_set.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>

#include <fmt/core.h>
#include <re2/re2.h>

#include "exit_code.hpp"
#include "input/json_body.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::size_t most_text_searched = std::size_t{64} << 10;

std::string_view flag_of(rule_kind kind) {
  constexpr std::array<std::string_view, 5> flags{"--halt-on", "--throttle-on", "--retry-on", "--fail-on",
                                                  "--ok-on"};
  return flags.at(static_cast<std::size_t>(kind));
}

[[noreturn]] void refuse_rule(const rule_option& given, std::string_view fault) {
  throw fatal_error(exit_code::bad_usage,
                    fmt::format("{} '{}': {}", flag_of(given.kind), given.condition, fault));
}

}  // namespace

rule_set::rule_set(const std::vector<rule_option>& given, work_kind kind) {
  for (const rule_option& each : given) {
    rules_.push_back(
        {{each.kind, fmt::format("{} {}", flag_of(each.kind), each.condition)}, parse(each, kind)});
  }
  std::ranges::sort(rules_, {}, [](const rule& each) { return std::tie(each.name.kind, each.name.spelled); });
}

rule_set::condition rule_set::parse(const rule_option& given, work_kind kind) {
  const std::string_view text = given.condition;
  if (text.starts_with('.')) {
    const std::size_t equals = text.find('=');
    field_test test{json_path::from_flag(flag_of(given.kind), text.substr(0, equals)), std::nullopt};
    if (equals == std::string_view::npos) return test;
    // As in jq, these would be comparisons. Here they would never match.
    if (std::string_view{"!<> "}.find(text[equals - 1]) != std::string_view::npos ||
        text.substr(equals).starts_with("==")) {
      refuse_rule(given, "a field is compared with one = and no spaces, as in .status=error");
    }
    const std::string_view value = text.substr(equals + 1);
    const std::optional<json_value> quoted =
        value.starts_with('"') ? json_value::try_parse(value) : std::nullopt;
    test.value = quoted ? quoted->text() : std::string{value};
    return test;
  }

  if (text.starts_with('/')) {
    if (text.size() < 3 || !text.ends_with('/')) {
      refuse_rule(given, "a pattern stands between two slashes, as in /slow down/ or /(?i)any case/");
    }
    auto compiled = std::make_shared<const RE2>(std::string{text.substr(1, text.size() - 2)}, RE2::Quiet);
    if (!compiled->ok()) refuse_rule(given, compiled->error());
    return compiled;
  }

  const std::size_t dash = text.find('-');
  const std::optional<int> first = whole_number_in<int>(text.substr(0, dash));
  const std::optional<int> last =
      dash == std::string_view::npos ? first : whole_number_in<int>(text.substr(dash + 1));
  const bool is_http = kind == work_kind::http;
  if (!first || !last || *first > *last || *first < (is_http ? 100 : 0) || *last > (is_http ? 999 : 255)) {
    refuse_rule(given,
                fmt::format("a condition is {}, a field such as .error or .ok=false, or a /pattern/",
                            is_http ? "a status such as 404 or 500-599" : "an exit code such as 1 or 64-78"));
  }
  return code_range{*first, *last};
}

std::optional<rule_match> rule_set::match(std::optional<int> code, const spool& json,
                                          const spool& text) const {
  // Each is made only if a rule needs it.
  std::optional<json_body> body;
  std::optional<std::string> head;
  const auto matches = [&](const rule& each) {
    if (const auto* range = std::get_if<code_range>(&each.test)) {
      return code && range->first <= *code && *code <= range->last;
    }
    if (const auto* field = std::get_if<field_test>(&each.test)) {
      if (!body) body.emplace(json);
      const std::optional<json_value> found = body->root() ? field->path.find(*body->root()) : std::nullopt;
      return found && (field->value ? found->text() == *field->value : found->is_set());
    }
    if (!head) head = text.head(most_text_searched);
    return RE2::PartialMatch(*head, *std::get<pattern>(each.test));
  };
  const auto found = std::ranges::find_if(rules_, matches);
  return found == rules_.end() ? std::nullopt : std::optional{found->name};
}

weir::result<void> apply_rule(const rule_match& matched, const std::string& what, attempt& made) {
  const std::string reason = fmt::format("{}, which matches {}", what, matched.spelled);
  switch (matched.kind) {
    case rule_kind::halt:
      made.halt = {.reason = reason, .whole_run = true};
      return weir::fail_permanently(reason);
    case rule_kind::throttle:
      made.was_throttled = true;
      made.throttle_reason = matched.spelled;
      return made.retry_after ? weir::throttled(*made.retry_after) : weir::throttled();
    case rule_kind::retry: return weir::fail(reason);
    case rule_kind::fail: return weir::fail_permanently(reason);
    case rule_kind::ok: break;
  }
  return {};
}

}  // namespace cli
