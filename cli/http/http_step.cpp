#include "http/http_step.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "http/curl_command.hpp"
#include "http/http_client.hpp"
#include "http/json_line.hpp"
#include "http/request_secrets.hpp"
#include "http/request_template.hpp"
#include "http/urls.hpp"
#include "http/verdict.hpp"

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

/// A failure's body is masked in memory, so a huge one is dropped.
std::string text_of_failure(const spool& body) {
  constexpr std::uint64_t largest_body = std::uint64_t{16} << 20;
  std::string text;
  if (body.size() <= largest_body) body.for_each_piece([&](std::string_view piece) { text += piece; });
  return text;
}

class http_step final : public step {
 public:
  http_step(const batch_options& options, template_set& templates, const asio::any_io_executor& loop,
            notice_sink say)
      : options_(std::get<http_options>(options.work)),
        prints_json_as_line_(!options_.output && !options.output.is_json),
        requests_(options_, templates),
        secrets_(options_, requests_, templates),
        client_(requests_.settings(), time_limits_of(options), options.limits.jobs, loop, std::move(say)) {
    has_one_output_ = options_.output && *options_.output != "-" && !options_.output->starts_with("/dev/") &&
                      !templates.parse_with_url_parts(*options_.output).has_placeholder();
  }

  std::unique_ptr<action> prepare(const item& input) override {
    if (has_one_output_ && std::exchange(has_used_output_, true)) {
      throw item_error("it would overwrite another item's file; put a placeholder such as {/} in -o");
    }
    return std::make_unique<http_action>(*this, input, requests_.expand(input));
  }

  bool is_repeatable() const override { return requests_.settings().may_repeat; }
  bool times_itself() const override { return true; }
  std::string masked(const item& input, std::string_view text) const override {
    return secrets_.masked(input, text);
  }

 private:
  class http_action final : public action {
   public:
    http_action(http_step& owner, const item& input, request asked)
        : owner_(owner), input_(input), asked_(std::move(asked)) {}

    std::string describe() const override { return curl_command(owner_.options_, settings(), asked_); }

    std::vector<destination> destinations() const override {
      std::vector<destination> replaced;
      if (asked_.output && !settings().output_descriptor) {
        replaced.push_back({.is_file = true, .name = *asked_.output});
      }
      if (asked_.url_names_upload) replaced.push_back({.is_file = false, .name = normalized_url(asked_.url)});
      return replaced;
    }

    asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) override {
      transfer work{settings(), asked_, made.out};
      co_await owner_.client_.run(work, stop);
      co_return conclude(work.take_reply(), made);
    }

   private:
    [[nodiscard]] const request_settings& settings() const noexcept { return owner_.requests_.settings(); }

    weir::result<void> conclude(const reply& got, attempt& made) const {
      made.http_status = got.status;
      if (has_succeeded(got)) {
        std::optional<spool> line = owner_.prints_json_as_line_ ? json_on_one_line(made.out) : std::nullopt;
        if (line) made.out = std::move(*line);
        return {};
      }
      const std::string body = owner_.masked(input_, text_of_failure(made.out));
      made.out = spool{};
      made.out.append(body);
      return judge_failure(got, body, settings(), asked_, made);
    }

    http_step& owner_;
    const item& input_;
    request asked_;
  };

  http_options options_;
  bool prints_json_as_line_;
  request_template requests_;
  request_secrets secrets_;
  http_client client_;
  bool has_one_output_ = false;
  bool has_used_output_ = false;
};

}  // namespace

std::unique_ptr<step> make_http_step(const batch_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, notice_sink say) {
  check_curl(curl_global_init(CURL_GLOBAL_DEFAULT));
  if (options.output.is_quiet) say = [](const std::string& /*notice*/) {};
  return std::make_unique<http_step>(options, templates, loop, std::move(say));
}

}  // namespace cli
