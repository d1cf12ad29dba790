#pragma once

// What the command line asks for.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "http/http_options.hpp"
#include "input/input_options.hpp"
#include "rules/rule_options.hpp"

namespace cli {

using seconds = std::chrono::duration<double>;

struct rate {
  std::int64_t starts;
  seconds window;
};

struct limit_options {
  int jobs = 5;
  std::vector<rate> rates;
  std::optional<std::string> per;
  std::optional<int> per_jobs;
  std::vector<rate> per_rates;
  std::optional<std::string> cost;
  std::vector<rate> cost_rates;
  int retries = 0;
  seconds retry_delay{1};
  std::optional<seconds> timeout;
  seconds max_pause = std::chrono::hours{1};
  seconds server_wait = std::chrono::minutes{5};
  std::optional<int> halt;
  std::optional<std::string> share;
};

struct output_options {
  bool keeps_order = false;
  bool is_json = false;
  bool is_csv = false;
  std::vector<std::string> selections;
  bool is_line_buffered = false;
  bool is_tagged = false;
  bool is_quiet = false;
  std::optional<std::string> results;
  std::optional<std::string> trace;
};

struct redis_flags {
  std::optional<seconds> lease;
  std::optional<seconds> give_up_after;
  std::string cacert;
  std::string cert;
  std::string key;
};

struct run_options {
  std::vector<std::string> command;
  bool allows_dash = false;
  int most_items = 1;  // For each command.
  std::optional<std::string> output;
};

enum class work_kind : std::uint8_t { run, http };

/// `weir run` and `weir http`.
struct batch_options {
  [[nodiscard]] work_kind kind() const noexcept {
    return std::holds_alternative<run_options>(work) ? work_kind::run : work_kind::http;
  }

  std::variant<run_options, http_options> work;
  input_options input;
  limit_options limits;
  std::vector<rule_option> rules;
  output_options output;
  std::optional<std::string> state;
  bool command_changed = false;
  redis_flags redis;
  bool is_dry_run = false;
};

struct status_options {
  std::string state;
  redis_flags redis;
  bool only_failed = false;
  bool is_summary = false;
  bool is_json = false;
};

}  // namespace cli
