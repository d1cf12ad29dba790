#include "http/verdict.hpp"

#include <string>

#include "http/reasons.hpp"

namespace cli {

weir::result<void> judge(const reply& got, const request_settings& settings, const request& asked,
                         attempt& made) {
  made.http_status = got.status;
  const bool has_error = !got.error.empty();
  const int status = has_error ? 0 : *got.status;
  if (is_success(status)) return {};

  const bool is_throttle = status == 429 || (status == 503 && got.retry_after);
  const bool may_have_acted = got.was_accepted || (got.may_have_arrived && status != 429);
  const bool may_resend = settings.may_repeat || !may_have_acted;
  if (is_throttle) made.retry_after = got.retry_after;
  made.was_throttled = is_throttle && (may_resend || got.retry_after);
  if (is_throttle && may_resend) return weir::throttled(got.retry_after);

  std::string reason = has_error ? got.error : explain_status(got, settings, asked, made.out);
  const bool may_pass = has_error ? !got.is_error_final : status == 408 || status == 429 || status / 100 == 5;
  if (!may_pass) return weir::fail_permanently(reason);
  if (may_resend) return weir::fail(reason);

  reason += "; the " + settings.method + " may have taken effect, so only --retry-all-methods repeats it";
  return made.retry_after ? weir::fail_permanently(reason, *made.retry_after)
                          : weir::fail_permanently(reason);
}

}  // namespace cli
