#include "http/quotas.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "http/fields.hpp"
#include "http/times.hpp"

namespace weir::http::impl {
namespace {

/// A quota as it was read, before it is checked.
struct stated_quota {
  std::string_view name;
  std::optional<double> remaining{};
  std::optional<double> limit{};
  std::optional<seconds> reset{};
  bool refills = false;
  bool of_cost = false;
};

/// Headers whose names have `limit`, `remaining` or `reset` between a prefix and a suffix.
struct header_family {
  std::string_view prefix;
  std::string_view suffix;
  std::string_view name;
  bool refills = false;
  bool of_cost = false;
};

// Where two state the same quota, the earlier one's reset is taken.
constexpr std::array<header_family, 9> header_families{{
    {"ratelimit-", "", "requests"},     // IETF draft 6, GitLab, Docker Hub, Zendesk
    {"x-ratelimit-", "", "requests"},   // GitHub, Discord, Jira, Mastodon, Reddit, Express, Fastify
    {"x-rate-limit-", "", "requests"},  // X, Okta, Zendesk
    {"x-ratelimit-", "-requests", "requests", true},  // OpenAI, Azure, Groq
    {"x-ratelimit-", "-tokens", "tokens", true, true},
    {"anthropic-ratelimit-requests-", "", "requests", true},
    {"anthropic-ratelimit-tokens-", "", "tokens", true, true},
    {"anthropic-ratelimit-input-tokens-", "", "input tokens", true, true},
    {"anthropic-ratelimit-output-tokens-", "", "output tokens", true, true},
}};

/// The first number of `100;w=60` or `10, 10;w=1`.
std::optional<double> leading_number(std::string_view text) noexcept {
  return parse_number(take_part(text, ";,"));
}

std::optional<seconds> scaled_seconds(std::string_view text, double unit = 1) noexcept {
  const std::optional<double> number = parse_number(text);
  return number ? std::optional<seconds>{*number * unit} : std::nullopt;
}

/// Makes it a bucket that gains `per_second`.
void set_refill(stated_quota& bucket, std::optional<double> per_second) noexcept {
  if (!bucket.remaining || !bucket.limit || !(per_second > 0)) return;
  bucket.refills = true;
  bucket.reset = seconds{std::max(*bucket.limit - *bucket.remaining, 0.0) / *per_second};
}

/// `18/15000`
stated_quota from_used_of_limit(std::string_view name, std::string_view text) noexcept {
  const std::optional<double> used = parse_number(take_part(text, "/"));
  const std::optional<double> limit = parse_number(text);
  if (!used || !limit) return {name};
  return {name, std::max(*limit - *used, 0.0), limit};
}

class quota_reader {
 public:
  quota_reader(const reply& got, std::vector<header> headers) : headers_(std::move(headers)), clock_(got) {}

  std::vector<quota> read(const body_fields& body) && {
    if (!headers_.empty()) {
      for (const header& each : headers_) read_list(each);
      for (const header_family& family : header_families) read_family(family);
      read_hubspot();
      read_used_counts();
    }
    read_graphql_cost(body);
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view value(std::string_view name) const noexcept {
    return value_of(headers_, name);
  }

  void read_family(const header_family& family) {
    const auto part = [&](std::string_view word) {
      return value(name_.assign(family.prefix).append(word).append(family.suffix));
    };
    const std::string_view remaining = part("remaining");
    if (remaining.empty()) return;
    stated_quota stated{family.name,
                        leading_number(remaining),
                        leading_number(part("limit")),
                        clock_.until(part("reset-after")),
                        family.refills,
                        family.of_cost};
    if (!stated.reset) stated.reset = clock_.until(part("reset"));
    // Only the window's length is stated, so it ends no later than that.
    if (!stated.reset) stated.reset = scaled_seconds(parameter_of(remaining, "w"));
    if (!stated.limit) stated.limit = parse_number(value(family.prefix.substr(0, family.prefix.size() - 1)));
    const std::optional<double> used = parse_number(part("used"));
    if (!stated.limit && used && stated.remaining) stated.limit = *used + *stated.remaining;

    const std::optional<double> fill = parse_number(part("fillrate"));
    const std::optional<double> interval = parse_number(part("interval-seconds"));
    if (fill && interval > 0) set_refill(stated, *fill / *interval);

    const std::string_view resource = part("resource");
    if (!resource.empty()) stated.name = resource;
    if (resource == "graphql") stated.of_cost = true;  // GitHub counts points there.
    if (const std::string_view bucket = part("bucket"); !bucket.empty()) stated.name = bucket;
    add(stated);
  }

  void read_list(const header& line) {
    constexpr std::string_view zendesk = "zendesk-ratelimit-";
    const auto number = [&](std::string_view name) { return parse_number(parameter_of(line.value, name)); };
    if (equals_in_any_case(line.name.substr(0, zendesk.size()), zendesk)) {
      add({line.name.substr(zendesk.size()), number("remaining"), number("total"),
           clock_.until(parameter_of(line.value, "resets"))});
    } else if (equals_in_any_case(line.name, "ratelimit")) {
      // Draft 7 has one quota, and later drafts a list of named ones.
      add({"requests", number("remaining"), number("limit"),
           clock_.until(parameter_of(line.value, "reset"))});
      std::string_view rest = line.value;
      for (std::size_t count = 0; !rest.empty() && count < most_quotas; ++count) {
        read_named(take_part(rest, ","));
      }
    }
  }

  /// `"min";r=5;t=9`, or since draft 12 `min;a=5;w=9`.
  void read_named(std::string_view parameters) {
    const std::string_view name = unquoted(take_part(parameters, ";"));
    const auto either = [&](std::string_view older, std::string_view newer) {
      const std::string_view found = parameter_of(parameters, older);
      return found.empty() ? parameter_of(parameters, newer) : found;
    };
    stated_quota stated{name, parse_number(either("r", "a"))};
    if (!stated.remaining) return;
    const std::string_view policy = policy_called(name);
    const std::string_view unit = parameter_of(policy, "qu");
    if (contains_in_any_case(unit, "bytes") || contains_in_any_case(unit, "concurrent")) return;
    stated.limit = parse_number(parameter_of(policy, "q"));
    stated.reset = scaled_seconds(either("t", "w"));
    if (!stated.reset) stated.reset = scaled_seconds(parameter_of(policy, "w"));
    stated.of_cost = parse_number(parameter_of(parameters, "c")).has_value();
    add(stated);
  }

  [[nodiscard]] std::string_view policy_called(std::string_view name) const noexcept {
    for (const header& each : headers_) {
      std::string_view rest = equals_in_any_case(each.name, "ratelimit-policy") ? each.value : "";
      while (!rest.empty()) {
        std::string_view policy = take_part(rest, ",");
        if (equals_in_any_case(unquoted(take_part(policy, ";")), name)) return policy;
      }
    }
    return {};
  }

  void read_hubspot() {
    add({"requests", parse_number(value("x-hubspot-ratelimit-remaining")),
         parse_number(value("x-hubspot-ratelimit-max")),
         scaled_seconds(value("x-hubspot-ratelimit-interval-milliseconds"), 1e-3)});
    add({"daily", parse_number(value("x-hubspot-ratelimit-daily-remaining")),
         parse_number(value("x-hubspot-ratelimit-daily"))});
  }

  void read_used_counts() {
    add(from_used_of_limit("daily", parameter_of(value("sforce-limit-info"), "api-usage")));
    // Shopify's bucket of 40 leaks 2 a second. That of a higher plan is taken to be in proportion.
    stated_quota bucket = from_used_of_limit("requests", value("x-shopify-shop-api-call-limit"));
    set_refill(bucket, bucket.limit.value_or(0) / 20);
    add(bucket);
  }

  void read_graphql_cost(const body_fields& body) {
    const std::vector<header> status = members_of(body.at("extensions.cost.throttleStatus"));
    stated_quota bucket{.name = "points",
                        .remaining = parse_number(value_of(status, "currentlyAvailable")),
                        .limit = parse_number(value_of(status, "maximumAvailable")),
                        .of_cost = true};
    set_refill(bucket, parse_number(value_of(status, "restoreRate")));
    add(bucket);
  }

  void add(const stated_quota& stated) {
    constexpr seconds longest_window = std::chrono::days{366};
    constexpr std::size_t longest_name = 64;
    // With a limit of 0, Okta says that too many requests are under way.
    if (!stated.remaining || stated.limit == 0 || found_.size() == most_quotas) return;
    quota made{.remaining = static_cast<std::int64_t>(*stated.remaining),
               .refills = stated.refills,
               .of_cost = stated.of_cost,
               .name = std::string{stated.name.substr(0, longest_name)}};
    if (stated.limit >= stated.remaining) made.limit = static_cast<std::int64_t>(*stated.limit);
    if (stated.reset && *stated.reset <= longest_window) made.reset = *stated.reset;
    // The name is shown to users.
    std::erase_if(made.name, [](char byte) { return byte < ' ' || byte > '~'; });

    const auto same_name = std::ranges::find(found_, made.name, &quota::name);
    if (same_name == found_.end()) return found_.push_back(std::move(made));
    if (same_name->limit == made.limit && same_name->remaining == made.remaining) {
      if (!same_name->reset) same_name->reset = made.reset;
      return;
    }
    // A gateway and the service behind it may each have a quota.
    made.name += ' ' + std::to_string(found_.size() + 1);
    found_.push_back(std::move(made));
  }

  std::vector<header> headers_;
  server_clock clock_;
  std::string name_;  // Scratch.
  std::vector<quota> found_;
};

}  // namespace

std::vector<quota> stated_quotas(const reply& got, const body_fields& body) {
  constexpr std::size_t most_headers = 64;
  // A cache repeats what was left when it stored the reply.
  if (parse_number(value_of(got.headers, "age")) > 0) return {};
  std::vector<header> about_limits;
  for (const header& each : got.headers) {
    if (contains_in_any_case(each.name, "limit")) about_limits.push_back(each);
  }
  if (got.status == 429) {  // OpenRouter has its headers in the body.
    for (const header& each : members_of(body.at("error.metadata.headers"))) {
      about_limits.push_back({each.name, unquoted(each.value)});
    }
  }
  about_limits.resize(std::min(about_limits.size(), most_headers));
  return quota_reader{got, std::move(about_limits)}.read(body);
}

}  // namespace weir::http::impl
