#include "http/http_step.hpp"

#include <utility>

#include "http/curl_command.hpp"
#include "http/http_client.hpp"
#include "http/request_template.hpp"
#include "http/verdict.hpp"

namespace cli {
namespace {

class http_step final : public step {
 public:
  http_step(const http_options& options, template_set& templates, const asio::any_io_executor& loop, int jobs)
      : options_(options), requests_(options, templates), client_(requests_.settings(), loop, jobs) {}

  std::unique_ptr<action> prepare(const item& input) override {
    return std::make_unique<http_action>(*this, requests_.expand(input));
  }

 private:
  class http_action final : public action {
   public:
    http_action(http_step& owner, request asked) : owner_(owner), asked_(std::move(asked)) {}

    std::string describe() const override { return curl_command(owner_.options_, asked_); }

    asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) override {
      const request_settings& settings = owner_.requests_.settings();
      transfer work{settings, asked_, made.out};
      co_await owner_.client_.run(work, stop);
      co_return judge(work.take_reply(), settings, asked_, made);
    }

   private:
    http_step& owner_;
    request asked_;
  };

  http_options options_;
  request_template requests_;
  http_client client_;
};

}  // namespace

std::unique_ptr<step> make_http_step(const http_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, int jobs) {
  check_curl(curl_global_init(CURL_GLOBAL_DEFAULT));
  return std::make_unique<http_step>(options, templates, loop, jobs);
}

}  // namespace cli
