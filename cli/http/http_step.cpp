#include "http/http_step.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "http/http_action.hpp"
#include "http/settings.hpp"
#include "input/json_body.hpp"
#include "input/url_parts.hpp"

namespace cli {
namespace {

time_limits time_limits_of(const batch_options& options) {
  constexpr seconds default_stall = std::chrono::minutes{10};
  const std::optional<seconds>& timeout = options.limits.timeout;
  // Whoever allows an attempt longer than the default expects to wait that long.
  const seconds stall = std::get<http_options>(options.work)
                            .stall_timeout.value_or(std::max(default_stall, timeout.value_or(default_stall)));
  return {.total = timeout.value_or(seconds::max()),
          .stall = stall == seconds::zero() ? seconds::max() : stall};
}

request_settings settings_of_run(const batch_options& options) {
  request_settings settings = settings_of(std::get<http_options>(options.work));
  settings.leaves_parts = options.state.has_value();
  const bool has_field_rule = std::ranges::any_of(
      options.rules, [](const rule_option& each) { return each.condition.starts_with('.'); });
  settings.bytes_judged = has_field_rule ? largest_json_body : weir::http::most_body_bytes;
  return settings;
}

class http_step final : public step {
 public:
  http_step(const batch_options& options, template_set& templates, const asio::any_io_executor& loop,
            const notice_sink& say)
      : run_(options, templates, loop, say) {
    const std::optional<std::string>& output = run_.options.output;
    has_one_output_ = output && *output != "-" && !output->starts_with("/dev/") &&
                      !templates.parse_with_url_parts(*output).has_placeholder();
  }

  std::unique_ptr<action> prepare(const item& input) override {
    if (has_one_output_ && !owner_of_output_) owner_of_output_ = id_of(input);
    if (has_one_output_ && *owner_of_output_ != id_of(input)) {
      throw item_error("it would overwrite another item's file; put a placeholder such as {/} in -o");
    }
    return std::make_unique<http_action>(run_, input, run_.requests.expand(input));
  }

  std::optional<std::string> host_of(const item& input) const override try {
    if (run_.requests.has_one_host()) return std::nullopt;
    return host_part(run_.requests.expand_url(input));
  } catch (const item_error&) {
    return std::nullopt;
  }

  bool has_destinations() const override { return run_.options.output || run_.options.upload; }
  bool may_state_quotas() const override { return true; }
  bool is_paged() const override { return run_.pages.by != paging::style::none; }
  std::uint64_t bytes_moved() const override { return run_.client.bytes_moved(); }
  bool is_repeatable() const override { return run_.settings().may_repeat; }
  bool times_itself() const override { return true; }
  std::string masked(const item& input, std::string_view text) const override {
    return run_.secrets.masked(input, text);
  }

 private:
  http_run run_;
  bool has_one_output_ = false;
  std::optional<std::string> owner_of_output_;
};

}  // namespace

http_run::http_run(const batch_options& given, template_set& templates, const asio::any_io_executor& loop,
                   const notice_sink& sink)
    : options(std::get<http_options>(given.work)),
      limits(given.limits),
      prints_json_as_line(!options.output && !given.output.is_json),
      say(given.output.is_quiet ? [](const std::string& /*notice*/) {} : sink),
      show_exchange(sink),
      pages(options),
      rules(given.rules, work_kind::http),
      requests(options, settings_of_run(given), templates),
      secrets(options, requests, templates),
      client(requests.settings(), time_limits_of(given), limits.jobs, loop, say) {
  if (options.header_command) headers.emplace(*options.header_command, secrets);
}

std::unique_ptr<step> make_http_step(const batch_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, notice_sink say) {
  check_curl(curl_global_init(CURL_GLOBAL_DEFAULT));
  return std::make_unique<http_step>(options, templates, loop, say);
}

}  // namespace cli
