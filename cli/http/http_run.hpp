#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "http/header_command.hpp"
#include "http/hosts.hpp"
#include "http/http_client.hpp"
#include "http/paging.hpp"
#include "http/request_secrets.hpp"
#include "http/request_template.hpp"
#include "options.hpp"
#include "rules/rule_set.hpp"
#include "step.hpp"

namespace cli {

/// What the actions of one run share. It belongs to the event loop's thread.
struct http_run {
  /// Throws `fatal_error` for bad usage.
  http_run(const batch_options& given, template_set& templates, const asio::any_io_executor& loop,
           const notice_sink& sink);

  [[nodiscard]] const request_settings& settings() const noexcept { return requests.settings(); }

  http_options options;
  limit_options limits;
  bool prints_json_as_line;
  /// The first is silent under `-q`.
  notice_sink say;
  notice_sink show_exchange;
  paging pages;
  rule_set rules;
  request_template requests;
  request_secrets secrets;
  std::optional<header_command> headers;
  http_client client;

  std::unordered_map<std::string, host_state> hosts;
  hopeless_signs signs;
  /// Downloads that keep a file open between their attempts.
  int open_parts = 0;
  /// Without a paging flag, this many more replies are searched for signs of further pages.
  int replies_to_search = 20;
};

}  // namespace cli
