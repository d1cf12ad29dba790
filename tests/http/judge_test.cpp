// weir::http on the replies of real services.

#include <array>
#include <chrono>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <weir/http.hpp>

#include "judge_support.hpp"

namespace {

using weir::http::meaning;

/// Such as `throttle 30s`, with ` in doubt` if it may have taken effect.
std::string summary(const weir::http::verdict& judged) {
  constexpr std::array names{"success", "failure", "retry", "throttle", "outage", "halt"};
  std::ostringstream text;
  text << names.at(static_cast<std::size_t>(judged.means));
  if (judged.wait) text << ' ' << std::chrono::duration<double>{*judged.wait}.count() << 's';
  if (judged.may_have_taken_effect) text << " in doubt";
  return text.str();
}

/// Such as `tokens 5/100 in 9s refills cost`, joined by semicolons.
std::string summary(const std::vector<weir::quota>& quotas) {
  std::ostringstream text;
  for (const weir::quota& each : quotas) {
    text << (&each == quotas.data() ? "" : "; ") << each.name << ' ' << each.remaining;
    if (each.limit) text << '/' << *each.limit;
    if (each.reset) text << " in " << std::chrono::duration<double>{*each.reset}.count() << 's';
    text << (each.refills ? " refills" : "") << (each.of_cost ? " cost" : "");
  }
  return text.str();
}

struct judged_case {
  const char* name;
  const char* reply;  // As `reply_from` reads it.
  const char* expected;
};

// The time is 2030-01-01T00:00:00Z, which is 1893456000.
constexpr auto quota_cases = std::to_array<judged_case>({
    {"GitHub",
     "200\nx-ratelimit-limit: 5000\nx-ratelimit-remaining: 4999\nx-ratelimit-reset: 1893459600\n"
     "x-ratelimit-used: 1\nx-ratelimit-resource: core",
     "core 4999/5000 in 3600s"},
    {"GitHub GraphQL",
     "200\nx-ratelimit-limit: 5000\nx-ratelimit-remaining: 40\nx-ratelimit-resource: graphql",
     "graphql 40/5000 cost"},
    {"GitLab",
     "200\nRateLimit-Limit: 60\nRateLimit-Observed: 7\nRateLimit-Remaining: 53\nRateLimit-Reset: 1893456042\n"
     "RateLimit-ResetTime: Tue, 01 Jan 2030 00:00:42 GMT",
     "requests 53/60 in 42s"},
    {"OpenAI",
     "200\nx-ratelimit-limit-requests: 60\nx-ratelimit-remaining-requests: 59\nx-ratelimit-reset-requests: "
     "20ms\n"
     "x-ratelimit-limit-tokens: 150000\nx-ratelimit-remaining-tokens: 149984\nx-ratelimit-reset-tokens: 6m0s",
     "requests 59/60 in 0.02s refills; tokens 149984/150000 in 360s refills cost"},
    {"Azure, remaining alone", "200\nx-ratelimit-remaining-requests: 9", "requests 9 refills"},
    {"Azure, no count of tokens",
     "200\nx-ratelimit-remaining-requests: 9\nx-ratelimit-reset-requests: 10\nx-ratelimit-limit-tokens: -1\n"
     "x-ratelimit-remaining-tokens: -1\nx-ratelimit-reset-tokens: 0",
     "requests 9 in 10s refills"},
    {"Groq",
     "200\nx-ratelimit-limit-requests: 14400\nx-ratelimit-remaining-requests: 14370\n"
     "x-ratelimit-reset-requests: 2m59.56s",
     "requests 14370/14400 in 179.56s refills"},
    {"Anthropic",
     "200\nanthropic-ratelimit-requests-limit: 50\nanthropic-ratelimit-requests-remaining: 49\n"
     "anthropic-ratelimit-requests-reset: 2030-01-01T00:00:02Z\nanthropic-ratelimit-tokens-remaining: 9000\n"
     "anthropic-ratelimit-input-tokens-remaining: 7000\nanthropic-ratelimit-output-tokens-remaining: 2000",
     "requests 49/50 in 2s refills; tokens 9000 refills cost; input tokens 7000 refills cost; "
     "output tokens 2000 refills cost"},
    {"OpenRouter",
     "429\n\n"
     R"({"error":{"metadata":{"headers":{"X-RateLimit-Limit":"20","X-RateLimit-Remaining":"0",)"
     R"("X-RateLimit-Reset":"1893456030000"}}}})",
     "requests 0/20 in 30s"},
    {"Discord",
     "200\nX-RateLimit-Limit: 5\nX-RateLimit-Remaining: 4\nX-RateLimit-Reset: 1893456009.123\n"
     "X-RateLimit-Reset-After: 1.25\nX-RateLimit-Bucket: abcd",
     "abcd 4/5 in 1.25s"},
    {"X, Okta", "200\nx-rate-limit-limit: 900\nx-rate-limit-remaining: 1\nx-rate-limit-reset: 1893456900",
     "requests 1/900 in 900s"},
    {"Okta, too many at once",
     "429\nX-Rate-Limit-Limit: 0\nX-Rate-Limit-Remaining: 0\nX-Rate-Limit-Reset: 1893456060", ""},
    {"Reddit", "200\nx-ratelimit-used: 4\nx-ratelimit-remaining: 596.0\nx-ratelimit-reset: 75",
     "requests 596/600 in 75s"},
    {"Shopify", "200\nX-Shopify-Shop-Api-Call-Limit: 32/40", "requests 8/40 in 16s refills"},
    {"Shopify GraphQL",
     "200\n\n"
     R"({"data":{"a":"}\""},"extensions":{"cost":{"throttleStatus":{"maximumAvailable":1000.0,)"
     R"("currentlyAvailable":900,"restoreRate":50.0}}}})",
     "points 900/1000 in 2s refills cost"},
    {"HubSpot",
     "200\nX-HubSpot-RateLimit-Max: 100\nX-HubSpot-RateLimit-Remaining: 99\n"
     "X-HubSpot-RateLimit-Interval-Milliseconds: 10000\nX-HubSpot-RateLimit-Daily: 250000\n"
     "X-HubSpot-RateLimit-Daily-Remaining: 7",
     "requests 99/100 in 10s; daily 7/250000"},
    {"Jira Cloud",
     "429\nX-RateLimit-Limit: 100\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 2030-01-01T00:05Z",
     "requests 0/100 in 300s"},
    {"Atlassian Data Center",
     "200\nX-RateLimit-Limit: 60\nX-RateLimit-Remaining: 50\nX-RateLimit-FillRate: "
     "5\nX-RateLimit-Interval-Seconds: 2",
     "requests 50/60 in 4s refills"},
    {"Zendesk",
     "200\nX-Rate-Limit: 700\nX-Rate-Limit-Remaining: 699\nratelimit-limit: 700\nratelimit-remaining: 699\n"
     "ratelimit-reset: 41\nzendesk-ratelimit-tickets-index: total=100; remaining=99; resets=41",
     "tickets-index 99/100 in 41s; requests 699/700 in 41s"},
    {"Salesforce", "200\nSforce-Limit-Info: api-usage=18/15000", "daily 14982/15000"},
    {"Docker Hub", "200\nratelimit-limit: 100;w=21600\nratelimit-remaining: 76;w=21600",
     "requests 76/100 in 21600s"},
    {"Mastodon",
     "200\nX-RateLimit-Limit: 300\nX-RateLimit-Remaining: 2\nX-RateLimit-Reset: "
     "2030-01-01T02:00:07.500000+02:00",
     "requests 2/300 in 7.5s"},
    {"Fastify", "200\nx-ratelimit-limit: 100\nx-ratelimit-remaining: 0\nx-ratelimit-reset: 9",
     "requests 0/100 in 9s"},
    {"an early draft",
     "200\nRateLimit-Limit: 10, 10;w=1, 50;w=60\nRateLimit-Remaining: 9\nRateLimit-Reset: 1",
     "requests 9/10 in 1s"},
    {"draft 6",
     "200\nRateLimit-Policy: 100;w=60\nRateLimit-Limit: 100\nRateLimit-Remaining: 5\nRateLimit-Reset: 9",
     "requests 5/100 in 9s"},
    {"draft 7", "200\nRateLimit: limit=100, remaining=5, reset=9\nRateLimit-Policy: 100;w=60",
     "requests 5/100 in 9s"},
    {"draft 8",
     "200\nRateLimit: \"a,min\"; r=5; t=9, \"up\";r=1\nRateLimit: \"day\";r=70;pk=:YQ==:\n"
     "RateLimit-Policy: \"a,min\";q=100;w=60, \"up\";q=9;qu=\"content-bytes\"\nRateLimit-Policy: "
     "\"day\";q=99;w=86400",
     "a,min 5/100 in 9s; day 70/99 in 86400s"},
    {"draft 12", "200\nRateLimit: Min;A=5;w=9;c=2\nRateLimit-Policy: \"min\";q=100;w=60",
     "Min 5/100 in 9s cost"},
    {"a gateway and a service", "200\nRateLimit-Remaining: 5\nX-RateLimit-Remaining: 70",
     "requests 5; requests 2 70"},
    {"another clock",
     "200\nDate: Tue, 01 Jan 2030 01:00:00 GMT\nX-RateLimit-Remaining: 1\nX-RateLimit-Reset: 1893459610",
     "requests 1 in 10s"},
    {"a cached reply", "200\nAge: 30\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 60", ""},
    {"a reset that has passed", "200\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 1500000000",
     "requests 0 in 0s"},
    {"nonsense",
     "200\nX-RateLimit-Limit: 1\nX-RateLimit-Remaining: 3\nX-RateLimit-Reset: 99999999999999999999",
     "requests 3"},
    {"no number", "200\nX-RateLimit-Remaining: many\nRateLimit: ;;r=,=\nSforce-Limit-Info: api-usage=/", ""},
});

constexpr auto meaning_cases = std::to_array<judged_case>({
    {"429", "429", "throttle"},
    {"GitHub primary",
     "403\nx-ratelimit-remaining: 0\nx-ratelimit-reset: 1893456100\n\n"
     R"({"message":"API rate limit exceeded for 1."})",
     "throttle 100s"},
    {"a 403 with nothing left", "403\nRateLimit: limit=9, remaining=0, reset=4", "throttle 4s"},
    {"GitHub secondary",
     "403\nx-ratelimit-remaining: 9\nx-ratelimit-reset: 1893456100\n\n"
     R"({"message":"You have exceeded a secondary rate limit."})",
     "throttle 60s"},
    {"GitHub secondary with a wait",
     "403\nRetry-After: 7\n\n"
     R"({"message":"a secondary rate limit"})",
     "throttle 7s"},
    {"Google",
     "403\n\n"
     R"({"error":{"errors":[{"reason":"x"},{"reason":"rateLimitExceeded"}]}})",
     "throttle"},
    {"Google, a user",
     "403\n\n"
     R"({ "error": { "errors": [ { "reason": "userRateLimitExceeded" } ] } })",
     "throttle"},
    {"Salesforce",
     "403\n\n"
     R"([{"message":"Concurrent","errorCode":"REQUEST_LIMIT_EXCEEDED"}])",
     "throttle"},
    {"AWS",
     "400\n\n"
     R"({"__type":"ThrottlingException"})",
     "throttle"},
    {"DynamoDB",
     "400\n\n"
     R"({"__type":"com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException"})",
     "throttle"},
    {"AWS in a header", "400\nx-amzn-ErrorType: TooManyRequestsException:http://a/b/", "throttle"},
    {"AWS in XML", "400\n\n<ErrorResponse><Error><Code>Throttling</Code></Error></ErrorResponse>",
     "throttle"},
    {"EC2", "503\n\n<Response><Errors><Error><Code>RequestLimitExceeded</Code>", "throttle"},
    {"S3", "503\n\n<?xml version=\"1.0\"?>\n<Error><Code>SlowDown</Code></Error>", "throttle"},
    {"Stripe",
     "400\n\n"
     R"({"error":{"code":"rate_limit"}})",
     "throttle"},
    {"nginx", "503\n\n<html><title>503 Service Temporarily Unavailable</title></html>", "throttle in doubt"},
    {"Anthropic",
     "529\n\n"
     R"({"error":{"type":"overloaded_error"}})",
     "throttle"},
    {"Twitter", "420", "throttle"},
    {"Shopify", "430", "throttle"},
    {"GitHub GraphQL",
     "200\nx-ratelimit-remaining: 0\nx-ratelimit-reset: 1893456005\n\n"
     R"({"errors":[{"type":"RATE_LIMITED"}]})",
     "throttle 5s"},
    {"GitHub GraphQL, newer",
     "200\n\n"
     R"({"errors":[{"type":"RATE_LIMIT","code":"graphql_rate_limit"}]})",
     "throttle"},
    {"GraphQL in part",
     "200\n\n"
     R"({"data":{"a":1},"errors":[{"type":"RATE_LIMITED"}]})",
     "throttle in doubt"},
    {"Shopify GraphQL",
     "200\n\n"
     R"({"errors":[{"extensions":{"code":"THROTTLED"}}],"extensions":{"cost":{"requestedQueryCost":202,)"
     R"("throttleStatus":{"maximumAvailable":1000,"currentlyAvailable":52,"restoreRate":50}}}})",
     "throttle 3s"},
    {"MediaWiki lag",
     "200\nRetry-After: 5\n\n"
     R"({"error":{"code":"maxlag"}})",
     "throttle 5s"},
    {"MediaWiki",
     "200\n\n"
     R"({"error":{"code":"ratelimited"}})",
     "throttle"},
    {"Slack",
     "429\nRetry-After: 30\n\n"
     R"({"ok":false,"error":"ratelimited"})",
     "throttle 30s"},
    {"Google Maps",
     "200\n\n"
     R"({"results":[],"status":"OVER_QUERY_LIMIT"})",
     "throttle"},
    {"a body that is cut",
     "403\n\n"
     R"({"error":{"errors":[{"reason":"rateLimitExceeded","message":"Ra)",
     "throttle"},
    {"any 4xx with a wait", "409\nRetry-After: 2", "throttle 2s"},

    {"a fraction", "429\nRetry-After: 1.234", "throttle 1.234s"},
    {"a date", "429\nRetry-After: Tue, 01 Jan 2030 00:01:00 GMT\nDate: today", "throttle 60s"},
    {"a date by another clock",
     "429\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT\nDate: Sun, 06 Nov 1994 08:49:07 GMT", "throttle 30s"},
    {"the older dates", "429\nRetry-After: Sunday, 06-Nov-94 08:49:37 GMT\nDate: Sun Nov  6 08:49:07 1994",
     "throttle 30s"},
    {"a date that has passed", "429\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT", "throttle 0s"},
    {"epoch seconds", "429\nRetry-After: 1893456012", "throttle 12s"},
    {"milliseconds", "429\nRetry-After: 6457\nX-RateLimit-Reset-After: 6.457", "throttle 6.457s"},
    {"retry-after-ms", "429\nRetry-After: 1\nretry-after-ms: 250", "throttle 0.25s"},
    {"Discord's wait",
     "429\n\n"
     R"({"retry_after":64.57})",
     "throttle 64.57s"},
    {"Matrix's wait",
     "429\n\n"
     R"({"retry_after_ms":5001})",
     "throttle 5.001s"},
    {"Google's wait",
     "429\n\n"
     R"([{"error":{"details":[{},{"@type":"RetryInfo","retryDelay":"34.07s"}]}}])",
     "throttle 34.07s"},
    {"a huge wait", "429\nRetry-After: 99999999999999999999999.5", "throttle 3.1557e+09s"},
    {"a negative wait", "429\nRetry-After: -5", "throttle"},
    {"no wait", "429\nRetry-After: Sun, 99 Nov 2030 00:00:00\nretry-after-ms: 1e3", "throttle"},
    {"a bucket is not waited full", "429\nx-ratelimit-remaining-tokens: 0\nx-ratelimit-reset-tokens: 6m0s",
     "throttle"},

    {"OpenAI, no credit",
     "429\n\n"
     R"({"error":{"type":"insufficient_quota","code":"credit_balance_exhausted"}})",
     "halt"},
    {"OpenAI, too large",
     "429\n\n"
     R"({"error":{"message":"Request too large for a","code":"rate_limit_exceeded"}})",
     "failure"},
    {"Anthropic, cap",
     "429\n\n"
     R"({"error":{"details":{"error_code":"enforced_spend_limit_reached"}}})",
     "halt"},
    {"Anthropic, payment",
     "402\n\n"
     R"({"error":{"type":"billing_error"}})",
     "halt"},
    {"Google, daily",
     "403\n\n"
     R"({"error":{"errors":[{"reason":"dailyLimitExceeded"}]}})",
     "halt"},
    {"Gemini, daily",
     "429\n\n"
     R"({"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]},{"retryDelay":"3s"}]}})",
     "halt"},
    {"Google Maps, daily",
     "200\n\n"
     R"({"status":"OVER_DAILY_LIMIT"})",
     "halt"},
    {"HubSpot, daily",
     "429\n\n"
     R"({"policyName":"DAILY"})",
     "halt"},
    {"X, monthly",
     "429\n\n"
     R"({"title":"UsageCapExceeded"})",
     "halt"},
    {"OpenRouter, daily",
     "429\n\n"
     R"({"error":{"message":"Rate limit exceeded: free-models-per-day","metadata":{"headers":)"
     R"({"X-RateLimit-Remaining":"0","X-RateLimit-Reset":"1893463200000"}}}})",
     "halt 7200s"},
    {"Azure, a day", "429\nRetry-After: 86400", "throttle 86400s"},
    {"Salesforce, daily",
     "403\n\n"
     R"([{"message":"TotalRequests Limit exceeded.","errorCode":"REQUEST_LIMIT_EXCEEDED"}])",
     "halt"},
    {"Slack, a wrong token",
     "200\n\n"
     R"({"ok":false,"error":"invalid_auth"})",
     "halt"},
    {"Slack, an old token",
     "200\n\n"
     R"({"ok":false,"error":"token_expired"})",
     "halt"},
    {"Slack, a revoked token",
     "200\n\n"
     R"({"ok":false,"error":"token_revoked"})",
     "halt"},
    {"Salesforce, session",
     "401\n\n"
     R"([{"errorCode":"INVALID_SESSION_ID"}])",
     "halt"},
    {"OpenAI says not to", "500\nx-should-retry: false", "failure in doubt"},
    {"Stripe says not to", "429\nStripe-Should-Retry: false", "failure"},

    {"the last of a quota", "200\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 9\nRetry-After: 9", "success"},
    {"data about limits",
     "200\n\n"
     R"({"message":"API rate limit exceeded","data":{"status":"OVER_QUERY_LIMIT"}})",
     "success"},
    {"a list of errors",
     "200\n\n"
     R"([{"error":{"code":"ratelimited"}}])",
     "success"},
    {"a quoted refusal",
     "200\n\n"
     R"({"text":"\",\"status\":\"OVER_QUERY_LIMIT\",\""})",
     "success"},
    {"a record of a bad login",
     "200\n\n"
     R"({"ok":true,"error":"invalid_auth"})",
     "success"},
    {"Slack, another error",
     "200\n\n"
     R"({"ok":false,"error":"channel_not_found"})",
     "success"},
    {"Gemini, as if out of credit",
     "429\n\n"
     R"({"error":{"message":"You exceeded your current quota, check billing"}})",
     "throttle"},
    {"a real denial",
     "403\nX-RateLimit-Remaining: 7\n\n"
     R"({"message":"Forbidden"})",
     "failure"},
    {"a 404 as the last of a quota", "404\nX-RateLimit-Remaining: 0", "failure"},
    {"Retry-After while tokens last", "404\nRetry-After: 0\nX-RateLimit-Remaining: 7", "failure"},
    {"Retry-After on every reply",
     "403\nRetry-After: 8.2\nX-RateLimit-Remaining: 7\nX-RateLimit-Reset: 1893456009", "failure"},
    {"401", "401", "failure"},
    {"a frozen shop", "402", "failure"},
    {"a locked shop", "423", "failure"},
    {"301", "301\nRetry-After: 1", "failure"},
    {"408", "408", "retry in doubt"},
    {"425", "425", "retry"},
    {"500", "500", "retry in doubt"},
    {"501", "501", "failure"},
    {"502", "502", "outage in doubt"},
    {"504", "504", "outage in doubt"},
    {"no connection", "0", "outage"},
});

TEST(judge, reads_the_quotas_of_each_dialect) {
  for (const judged_case& each : quota_cases) {
    EXPECT_EQ(summary(judge(reply_from(each.reply)).quotas), each.expected) << each.name;
  }
}

TEST(judge, tells_what_each_reply_means) {
  for (const judged_case& each : meaning_cases) {
    EXPECT_EQ(summary(judge(reply_from(each.reply))), each.expected) << each.name;
  }
}

TEST(judge, waits_for_no_host_that_has_never_answered) {
  for (const char* text : {"0", "502", "503", "503\nRetry-After: soon", "504"}) {
    weir::http::reply got = reply_from(text);
    got.is_host_up = false;
    EXPECT_EQ(judge(got).means, meaning::retry) << text;
  }
}

TEST(judge, prefers_our_clock_to_a_date_that_agrees_with_it) {
  weir::http::reply got = reply_from("429\nRetry-After: 1893456010\nDate: Tue, 01 Jan 2030 00:00:00 GMT");
  got.received += std::chrono::milliseconds{750};
  EXPECT_EQ(summary(judge(got)), "throttle 9.25s");
}

TEST(judge, lets_a_post_go_again_only_if_it_was_not_acted_on) {
  const auto may_resend = [](const char* text, bool is_idempotent = false) {
    weir::http::reply got = reply_from(text);
    got.method = "POST";
    got.is_idempotent = is_idempotent;
    return judge(got).may_resend;
  };
  for (const char* text : {"0", "421", "429", "529", "503\n\n<Error><Code>SlowDown</Code>"}) {
    EXPECT_TRUE(may_resend(text)) << text;
  }
  for (const char* text : {"408", "500", "502", "503", "503\nRetry-After: 1", "504"}) {
    EXPECT_FALSE(may_resend(text)) << text;
    EXPECT_TRUE(may_resend(text, true)) << text;
  }
}

TEST(judge, applies_a_verdict_to_an_attempt) {
  struct {
    std::vector<weir::quota> heard;
    void report(const weir::quota& stated) { heard.push_back(stated); }
  } now;
  const weir::result<void> made = weir::http::apply(judge(reply_from("403\nRateLimit: a;r=0;t=4")), now);
  EXPECT_EQ(summary(now.heard), "a 0 in 4s");
  EXPECT_EQ(made.error().code(), weir::errc::throttled);
  EXPECT_EQ(made.error().message(), "HTTP 403 Forbidden (rate limit exceeded)");
  EXPECT_TRUE(judge(reply_from("503")).guessed_wait);
  EXPECT_FALSE(judge(reply_from("503\nRetry-After: 5")).guessed_wait);
  EXPECT_TRUE(to_result(judge(reply_from("204"))));
  EXPECT_EQ(to_result(judge(reply_from("502"))).error().code(), weir::errc::unavailable);
  EXPECT_EQ(to_result(judge(reply_from("404"))).error().code(), weir::errc::task_failed);
}

TEST(judge, stays_within_bounds_for_damaged_replies) {
  std::mt19937 random{1};
  const auto damage = [&](const judged_case& original) {
    constexpr std::string_view bytes = "0999.-:;,=\"\\{}[]\n e\xFF";
    std::string text = original.reply;
    for (int round = 0; round < 30; ++round) {
      const std::size_t at = random() % text.size();
      text.replace(at, random() % 2, 1 + (random() % 3), bytes[random() % bytes.size()]);
      EXPECT_TRUE(is_within_bounds(judge(reply_from(text)))) << text;
      EXPECT_TRUE(is_within_bounds(judge(reply_from(std::string_view{text}.substr(0, at))))) << text;
    }
  };
  for (const judged_case& each : quota_cases) damage(each);
  for (const judged_case& each : meaning_cases) damage(each);
}

}  // namespace
