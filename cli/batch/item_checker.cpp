#include "batch/item_checker.hpp"

#include <utility>

#include "batch/limits.hpp"
#include "exit_code.hpp"
#include "state/digest.hpp"

namespace cli {

limit_templates::limit_templates(const limit_options& limits, template_set& templates) {
  if (limits.per) per = templates.parse_with_url_parts(*limits.per);
  if (per && !per->has_placeholder()) {
    throw fatal_error(exit_code::bad_usage,
                      "--per needs a placeholder, such as {//}, or {.tenant} with CSV or JSON Lines");
  }
  if (!limits.cost) return;
  cost = templates.parse(*limits.cost);
  if (!cost->has_placeholder() && limits.cost->find_first_not_of("0123456789.") != std::string::npos) {
    throw fatal_error(exit_code::bad_usage, "--cost takes a number, or a placeholder such as {.tokens}");
  }
}

item_context item_checker::check(item input) {
  item_context context{std::move(input)};
  if (options_->state && repeats_.is_repeat(context.input)) {
    context.ran_here = keeps_repeats_;
    if (!keeps_repeats_) return context;
    context.repeat_of = id_of(context.input);
    repeats_.tell_apart(context.input);
  }
  try {
    context.key = key_of(context.input);
    if (templates_->cost) context.cost = cost_of(context.input, *templates_->cost, options_->limits);
  } catch (const item_error& refused) {
    context.input.fault = refused.what();
    context.cost = 0;
  }
  claim_destinations(context);
  return context;
}

void item_checker::claim_destinations(item_context& context) {
  if (!context.repeat_of) context.destinations = destinations_.claim(context.input);
}

std::string item_checker::key_of(const item& input) const {
  if (!templates_->per) return work_->host_of(input).value_or("");
  const std::string value = templates_->per->expand(input);
  // Keys go into traces, stores and shared limits, so a secret is replaced.
  if (work_->masked(input, value) != value) return '#' + digest_of(value).substr(0, 16);
  return value.empty() || value.starts_with('=') ? '=' + value : value;  // An empty key would be none.
}

}  // namespace cli
