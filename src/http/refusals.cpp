#include "http/refusals.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "http/fields.hpp"

namespace weir::http::impl {
namespace {

/// AWS puts one code in XML, JSON or a header, according to the service.
constexpr std::string_view aws_code = "(AWS)";
/// The `error` beside `"ok": false`.
constexpr std::string_view slack_error = "(Slack)";

using enum refusal;
using enum sign::statuses;
using enum sign::match;

// The first that matches counts. A success can quote any of these words, so each is tied to its field, and
// only the services that refuse with a 200 have `any`.
constexpr auto signs = std::to_array<sign>({
    {no_credit, errors, "error.type", "insufficient_quota"},  // OpenAI
    {no_credit, errors, "error.code", "insufficient_quota"},
    {no_credit, errors, "error.code", "credit_balance_exhausted"},
    {no_credit, errors, "error.type", "billing_error"},  // Anthropic
    {no_credit, errors, "error.details.error_code", "enforced_spend_limit_reached"},

    {long_quota, errors, "error.errors.*.reason", "dailyLimitExceeded"},  // Google
    {long_quota, errors, "error.details.*.violations.*.quotaId", "PerDay", part},
    {long_quota, any, "status", "OVER_DAILY_LIMIT"},                     // Google Maps
    {long_quota, errors, "policyName", "DAILY"},                         // HubSpot
    {long_quota, errors, "title", "UsageCapExceeded"},                   // X
    {long_quota, errors, "error.message", "free-models-per-day", part},  // OpenRouter
    {long_quota, errors, "message", "TotalRequests", part},              // Salesforce

    {bad_token, any, slack_error, "invalid_auth"},
    {bad_token, any, slack_error, "token_expired"},
    {bad_token, any, slack_error, "token_revoked"},
    {bad_token, errors, "errorCode", "INVALID_SESSION_ID"},  // Salesforce

    {too_large, errors, "error.message", "Request too large", part},  // OpenAI

    {secondary_limit, errors, "message", "secondary rate limit", part},  // GitHub
    {rate_limit, errors, "message", "API rate limit exceeded", part},
    {rate_limit, any, "errors.*.type", "RATE_LIMITED"},
    {rate_limit, any, "errors.*.type", "RATE_LIMIT"},
    {rate_limit, any, "errors.*.code", "graphql_rate_limit"},
    {rate_limit, any, "errors.*.extensions.code", "THROTTLED"},          // Shopify
    {rate_limit, errors, "error.errors.*.reason", "rateLimitExceeded"},  // Google
    {rate_limit, errors, "error.errors.*.reason", "userRateLimitExceeded"},
    {rate_limit, any, "status", "OVER_QUERY_LIMIT"},              // Google Maps
    {rate_limit, errors, "errorCode", "REQUEST_LIMIT_EXCEEDED"},  // Salesforce
    {rate_limit, errors, "error.code", "rate_limit"},             // Stripe
    {rate_limit, any, "error.code", "ratelimited"},               // MediaWiki
    {overloaded, any, "error.code", "maxlag"},
    {rate_limit, any, slack_error, "ratelimited"},
    {overloaded, errors, "error.type", "overloaded_error"},  // Anthropic
    {rate_limit, errors, aws_code, "Throttling"},
    {rate_limit, errors, aws_code, "ThrottlingException"},
    {rate_limit, errors, aws_code, "RequestLimitExceeded"},
    {rate_limit, errors, aws_code, "ProvisionedThroughputExceededException"},
    {rate_limit, errors, aws_code, "TooManyRequestsException"},
    {rate_limit, errors, aws_code, "SlowDown"},
});

/// The name in `com.amazon.coral#Name` or `Name:http://...`.
std::string_view aws_code_of(const reply& got, const body_fields& body) {
  std::string_view code = value_of(got.headers, "x-amzn-errortype");
  if (code.empty()) code = body.at("__type");
  if (code.empty()) code = body.xml_error_code();
  code = code.substr(0, code.find(':'));
  return code.substr(code.rfind('#') + 1);
}

bool has_sign(const sign& wanted, const reply& got, const body_fields& body) {
  if (wanted.field == aws_code) return aws_code_of(got, body) == wanted.value;
  if (wanted.field == slack_error) return body.at("ok") == "false" && body.at("error") == wanted.value;
  return std::ranges::any_of(body.all_at(wanted.field), [&](std::string_view found) {
    return wanted.by == whole ? found == wanted.value : found.find(wanted.value) != std::string_view::npos;
  });
}

}  // namespace

const sign* find_sign(const reply& got, const body_fields& body) {
  const bool is_error = got.status >= 400;
  for (const sign& each : signs) {
    if ((is_error || each.under == any) && has_sign(each, got, body)) return &each;
  }
  return nullptr;
}

}  // namespace weir::http::impl
