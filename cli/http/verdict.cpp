#include "http/verdict.hpp"

#include <string>

#include "http/reasons.hpp"

namespace cli {
namespace {

/// The server did not act on the request, and it may be sent again whatever its method (RFC 9110, 8470,
/// 6585).
bool is_refusal_to_act(int status) { return status == 421 || status == 425 || status == 429; }

/// 501 and 505 say that the server lacks a feature, which no wait will change.
bool is_temporary(int status) {
  return is_refusal_to_act(status) || status == 408 || (status / 100 == 5 && status != 501 && status != 505);
}

}  // namespace

weir::failure judge_failure(const reply& got, std::string_view body, const request_settings& settings,
                            const request& asked, attempt& made) {
  const bool has_error = !got.error.empty();
  const int status = has_error ? 0 : *got.status;
  const bool is_unclear = has_error || (is_temporary(status) && !is_refusal_to_act(status));
  made.may_have_taken_effect = got.was_accepted || (got.may_have_arrived && is_unclear);
  made.timed_out = got.timed_out;
  const bool may_resend = settings.may_repeat || !made.may_have_taken_effect;

  const bool is_throttle = status == 429 || (status == 503 && got.retry_after);
  if (is_throttle) made.retry_after = got.retry_after;
  made.was_throttled = is_throttle && (may_resend || got.retry_after);
  if (is_throttle && may_resend) return weir::throttled(got.retry_after);

  std::string reason = has_error ? got.error : explain_status(got, settings, asked, body);
  const bool could_pass = has_error ? !got.is_error_final : is_temporary(status);
  if (may_resend) return could_pass ? weir::fail(reason) : weir::fail_permanently(reason);

  reason += "; the " + settings.method + " may have taken effect";
  if (could_pass) reason += ", so only --retry-all-methods retries it";
  return made.retry_after ? weir::fail_permanently(reason, *made.retry_after)
                          : weir::fail_permanently(reason);
}

}  // namespace cli
