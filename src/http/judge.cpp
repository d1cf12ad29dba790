// A reply is judged by a sign in its body if it has one, and otherwise by its status and headers.

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include <weir/detail/cause.hpp>
#include <weir/http.hpp>

#include "http/body.hpp"
#include "http/fields.hpp"
#include "http/quotas.hpp"
#include "http/refusals.hpp"
#include "http/status.hpp"
#include "http/waits.hpp"

namespace weir::http {
namespace impl {
namespace {

using namespace std::chrono_literals;

struct reading {
  meaning means;
  std::string_view why{};
  bool may_have_taken_effect = false;
};

reading read_sign(refusal shown) noexcept {
  switch (shown) {
    case refusal::rate_limit: return {meaning::throttle, "rate limit exceeded"};
    case refusal::secondary_limit: return {meaning::throttle, "secondary rate limit exceeded"};
    case refusal::overloaded: return {meaning::throttle, "the service is overloaded"};
    case refusal::too_large: return {meaning::failure, "the request is too large"};
    case refusal::no_credit: return {meaning::halt, "the account is out of credit, or at its spending limit"};
    case refusal::long_quota: return {meaning::halt, "the daily or monthly quota is spent"};
    case refusal::bad_token: break;
  }
  return {meaning::halt, "the token is wrong or has expired"};
}

bool is_spent(const quota& stated) noexcept { return stated.remaining == 0; }

/// Some limiters put `Retry-After` on every reply: 0 while there is quota left, or the time of its reset.
bool only_describes_quota(seconds wait, const std::vector<quota>& quotas) noexcept {
  return std::ranges::none_of(quotas, is_spent) && std::ranges::any_of(quotas, [&](const quota& each) {
           return wait == 0s || (each.reset && std::chrono::abs(*each.reset - wait) <= 1.5s);
         });
}

reading read_client_error(const reply& got, const std::vector<quota>& quotas) {
  // Twitter and Shopify have statuses of their own.
  if (got.status == 429 || got.status == 420 || got.status == 430) return {meaning::throttle};
  if (got.status == 403 && std::ranges::any_of(quotas, is_spent)) {
    return {meaning::throttle, "rate limit exceeded"};
  }
  const bool is_unclear = got.status == 408;
  const std::optional<seconds> wait = wait_in_headers(got);
  if (wait && !only_describes_quota(*wait, quotas)) return {meaning::throttle, {}, is_unclear};
  // After 421 and 425, any request may be sent again (RFC 9110, 8470).
  return {is_unclear || got.status == 421 || got.status == 425 ? meaning::retry : meaning::failure,
          {},
          is_unclear};
}

reading read_server_error(const reply& got) {
  switch (got.status) {
    case 501:
    case 505: return {meaning::failure};  // The server lacks a feature, which no wait will change.
    case 529: return {meaning::throttle, "the service is overloaded"};
    // nginx's limiter answers with a bare 503.
    case 503: return {got.is_host_up || wait_in_headers(got) ? meaning::throttle : meaning::retry, {}, true};
    case 502:
    case 504: return {got.is_host_up ? meaning::outage : meaning::retry, {}, true};
    default: return {meaning::retry, {}, true};
  }
}

reading read_status(const reply& got, const std::vector<quota>& quotas) {
  if (got.status == 0) return {got.is_host_up ? meaning::outage : meaning::retry};
  switch (got.status / 100) {
    case 2: return {meaning::success};
    case 4: return read_client_error(got, quotas);
    case 5: return read_server_error(got);
    default: return {meaning::failure};
  }
}

bool forbids_retry(const reply& got) noexcept {
  return value_of(got.headers, "x-should-retry") == "false" ||
         value_of(got.headers, "stripe-should-retry") == "false";
}

std::optional<seconds> stated_wait(const reply& got, const body_fields& body, const sign* found,
                                   const verdict& judged) {
  // Google suggests seconds even where the quota is that of a day.
  if (judged.means == meaning::halt) {
    return found->shows == refusal::long_quota ? wait_for_quotas(judged.quotas) : std::nullopt;
  }
  if (judged.means != meaning::throttle) return std::nullopt;
  if (const auto wait = wait_in_headers(got)) return wait;
  if (const auto wait = wait_in_body(got, body)) return wait;
  if (const auto wait = wait_for_quotas(judged.quotas)) return wait;
  if (found != nullptr && found->shows == refusal::secondary_limit) return 60s;
  return std::nullopt;
}

verdict judge_reply(const reply& got) {
  const bool is_ok = got.status / 100 == 2;
  const body_fields body{got.body, !is_ok};
  verdict judged{.quotas = stated_quotas(got, body)};
  const sign* found = is_ok || got.status >= 400 ? find_sign(got, body) : nullptr;
  reading read = found != nullptr ? read_sign(found->shows) : read_status(got, judged.quotas);
  if (read.means == meaning::success) return judged;

  // GraphQL may have carried out a part of the request before it met the limit.
  if (is_ok && body.at("data").starts_with('{')) read.may_have_taken_effect = true;
  if (read.means != meaning::halt && forbids_retry(got)) read.means = meaning::failure;
  judged.means = read.means;
  judged.reason = got.status == 0 ? "cannot connect" : status_line(got.status);
  if (!read.why.empty()) judged.reason.append(" (").append(read.why).append(")");
  judged.wait = stated_wait(got, body, found, judged);
  // A limiter such as nginx's has room again within moments. If not, the queue's pauses grow.
  if (got.status == 503 && judged.means == meaning::throttle && !judged.wait) judged.guessed_wait = 100ms;
  judged.may_have_taken_effect = read.may_have_taken_effect;
  judged.may_resend = !read.may_have_taken_effect || got.is_idempotent || is_idempotent(got.method);
  judged.rejects_credentials = got.status == 401 || (found != nullptr && found->shows == refusal::bad_token);
  return judged;
}

}  // namespace
}  // namespace impl

verdict judge(const reply& got) { return impl::judge_reply(got); }

bool is_idempotent(std::string_view method) noexcept {
  constexpr std::array<std::string_view, 6> methods{"GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE"};
  return std::ranges::any_of(methods,
                             [&](std::string_view each) { return impl::equals_in_any_case(each, method); });
}

result<void> to_result(const verdict& judged) {
  if (judged.means == meaning::success) return {};
  detail::cause made{.code = errc::task_failed,
                     .message = judged.reason,
                     .permanent = judged.means == meaning::failure || !judged.may_resend,
                     .asks_for_pause = judged.means == meaning::throttle || judged.means == meaning::halt,
                     .retry_after = judged.wait ? judged.wait : judged.guessed_wait,
                     .is_outage = judged.means == meaning::outage};
  if (judged.means == meaning::halt && !judged.wait) made.retry_after = std::chrono::days{1};
  if (!made.permanent && made.asks_for_pause) made.code = errc::throttled;
  if (!made.permanent && made.is_outage) made.code = errc::unavailable;
  return detail::access::make<failure>(detail::cause_ptr{std::move(made)});
}

}  // namespace weir::http
