#include "http/http_step.hpp"

#include <utility>

#include <fmt/core.h>

#include "http/curl_command.hpp"
#include "http/http_client.hpp"
#include "http/request_template.hpp"
#include "http/settings.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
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

std::string without_login(std::string url) {
  const std::size_t start = start_of_authority(url);
  const std::size_t end = url.substr(0, url.find_first_of("/?#", start)).rfind('@');
  return end == std::string::npos ? url : url.erase(start, end + 1 - start);
}

/// Empty if the argument names no file that all items share.
std::string text_of_body_file(const std::string& argument, body_piece::source kind) {
  try {
    return argument.starts_with('@') ? read_body_file(argument.substr(1), kind) : "";
  } catch (const item_error&) {
    return "";
  }
}

}  // namespace

std::unique_ptr<step> make_http_step(const http_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, int jobs) {
  // Connections, a lookup's pair of sockets, and the files to send and to save.
  constexpr std::int64_t descriptors_for_each_job = 6;
  raise_descriptor_limit(64 + (descriptors_for_each_job * jobs));
  check_curl(curl_global_init(CURL_GLOBAL_DEFAULT));
  return std::make_unique<http_step>(options, templates, loop, jobs);
}

std::string command_identity(const http_options& options) {
  std::string identity;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) identity += fmt::format("{} {} {}\n", name, value.size(), value);
  };
  add("method", method_of(options));
  add("url", without_login(options.url.value_or("")));
  for (const std::string& argument : options.data) {
    add("data", argument);
    add("file", text_of_body_file(argument, body_piece::source::file_as_one_line));
  }
  add("json", options.json.value_or(""));
  add("file", text_of_body_file(options.json.value_or(""), body_piece::source::file));
  for (const std::string& argument : options.form) add("form", argument);
  add("upload", options.upload.value_or(""));
  add("output", options.output.value_or(""));
  return identity;
}

}  // namespace cli
