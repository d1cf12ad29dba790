#include "http/verdict.hpp"

#include <string>
#include <utility>

#include <fmt/core.h>

#include "http/reasons.hpp"

namespace cli {
namespace {

using weir::http::meaning;

weir::http::verdict judge_error(const reply& got, bool is_host_up) {
  weir::http::verdict judged{.means = meaning::retry};
  if (got.is_error_final) {
    judged.means = meaning::failure;
  } else if (got.connection != connection_fault::none) {
    judged = weir::http::judge({.status = 0, .is_host_up = is_host_up});
  }
  judged.reason = got.error;
  judged.may_have_taken_effect = got.may_have_arrived;
  return judged;
}

verdict judge_whole_reply(const reply& got, const spool& body, const rule_set& rules, bool is_host_up) {
  std::string scratch;
  if (body.pieces() > 1) scratch = body.head(weir::http::most_body_bytes);
  const std::string_view start = body.pieces() == 1 ? body.piece(0, scratch) : scratch;
  weir::http::reply seen{
      .status = *got.status, .headers = got.headers(), .body = start, .is_host_up = is_host_up};
  verdict found{weir::http::judge(seen), rules.empty() ? std::nullopt : rules.match(got.status, body, body)};
  if (found.rule && found.rule->kind == rule_kind::throttle) {
    seen.status = 429;  // To read the wait wherever a throttle may state it.
    found.judged.wait = weir::http::judge(seen).wait;
  }
  return found;
}

}  // namespace

verdict judge_reply(const reply& got, const spool& body, const request_settings& settings,
                    const rule_set& rules, bool is_host_up) {
  verdict found = got.error.empty() ? judge_whole_reply(got, body, rules, is_host_up)
                                    : verdict{judge_error(got, is_host_up)};
  weir::http::verdict& judged = found.judged;
  // Only the command knows of redirects, and of `--retry-all-methods`.
  judged.may_have_taken_effect = judged.may_have_taken_effect || got.was_accepted;
  judged.may_resend = settings.may_repeat || !judged.may_have_taken_effect;
  judged.rejects_credentials = judged.rejects_credentials && !got.lacked_secrets;
  return found;
}

weir::result<void> report_failure(verdict found, const reply& got, std::string_view body,
                                  const request_settings& settings, const request& asked, attempt& made) {
  weir::http::verdict& judged = found.judged;
  made.may_have_taken_effect = judged.may_have_taken_effect;
  made.timed_out = got.timed_out;
  if (judged.wait) made.retry_after = *judged.wait;
  if (got.error.empty()) {
    if (judged.reason.empty()) judged.reason = fmt::format("HTTP {}", *got.status);
    judged.reason = explain_status(std::move(judged.reason), got, settings, asked, body);
  }
  if (found.rule) return apply_rule(*found.rule, judged.reason, made);

  if (judged.means == meaning::halt) {
    made.halt = {.reason = judged.reason, .come_back = made.retry_after};
    return weir::fail_permanently(judged.reason);
  }
  if (judged.means == meaning::throttle) {
    made.was_throttled = true;
    made.throttle_reason = judged.reason;
    if (judged.guessed_wait) made.unstated_pause = *judged.guessed_wait;
  }
  if (!judged.may_resend) {
    judged.reason += "; the " + settings.method + " may have taken effect";
    if (judged.means != meaning::failure) judged.reason += ", so only --retry-all-methods retries it";
  }
  return weir::http::to_result(judged);
}

}  // namespace cli
