#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "connection.hpp"

namespace test_api {

/// Decides and sends the replies, as main.cpp describes. All connections share it.
class service {
 public:
  explicit service(const std::vector<std::string>& arguments) {
    for (std::size_t at = 0; at < arguments.size(); at += 2) set(arguments[at], arguments.at(at + 1));
  }

  [[nodiscard]] std::uint16_t port() const { return port_; }

  /// Returns whether the connection stays open.
  bool answer(request asked, connection& client) {
    fill_page(asked);
    const decision decided = decide(asked, client.number());
    if (decided.is_refused) {
      client.send("HTTP/1.1 429 Refused\r\n" + refusal_header_ + "Content-Length: 0\r\n\r\n");
      return true;
    }
    std::this_thread::sleep_for(decided.latency + milliseconds{std::stoi(asked.parameter("delay", "0"))});
    const std::string awaited = asked.parameter("until", "/");
    while (::access(awaited.c_str(), F_OK) != 0) std::this_thread::sleep_for(milliseconds{5});
    finish();  // First, or the client's next request could find this one still counted.

    const std::string& outcome = decided.outcome;
    if (std::isdigit(outcome.front()) != 0) {
      send_reply(asked, outcome, client);
      return true;
    }
    if (outcome == "raw") client.send(body_of(asked));
    if (outcome == "endless") {
      const std::string block(65536, 'x');
      for (bool is_open = client.send("HTTP/1.1 200 Scripted\r\n\r\n"); is_open;) {
        is_open = client.send(block);
      }
    }
    if (outcome == "cut" || outcome == "stall") {
      const std::string whole = reply(asked, "200");
      client.send(whole.substr(0, whole.size() - 1));
    }
    if (outcome == "hang" || outcome == "stall") client.wait_until_closed();
    return false;
  }

 private:
  using clock = std::chrono::steady_clock;
  using milliseconds = std::chrono::milliseconds;

  struct decision {
    std::string outcome;
    bool is_refused = false;
    milliseconds latency{};
  };

  void set(const std::string& option, const std::string& value) {
    if (option == "--log") {
      log_.open(value, std::ios::app);
    } else if (option == "--port") {
      port_ = static_cast<std::uint16_t>(std::stoi(value));
    } else if (option == "--quota") {
      most_in_a_second_ = std::stoul(value);
      states_quota_ = true;
    } else if (option == "--rate") {
      most_in_a_second_ = std::stoul(value);
    } else if (option == "--at-once") {
      most_at_once_ = std::stoul(value);
    } else if (option == "--retry-after") {
      refusal_header_ = "Retry-After: " + value + "\r\n";
    } else if (option == "--latency") {
      latency_ =
          std::uniform_int_distribution{std::stoi(value), std::stoi(value.substr(value.find('-') + 1))};
    } else if (option == "--flaky") {
      flaky_period_ = std::stoul(value);
    } else {
      throw std::invalid_argument("no option is called " + option);
    }
  }

  decision decide(request& asked, int connection_number) {
    const std::scoped_lock lock{mutex_};
    const clock::time_point now = clock::now();
    while (!admitted_.empty() && now - admitted_.front() >= std::chrono::seconds{1}) admitted_.pop_front();
    decision decided{"429", admitted_.size() >= most_in_a_second_ || running_ >= most_at_once_};
    if (!decided.is_refused) {
      admitted_.push_back(states_quota_ && !admitted_.empty() ? admitted_.front() : now);
      if (states_quota_) {
        asked.query.emplace("header", "RateLimit: limit=" + std::to_string(most_in_a_second_) +
                                          ", remaining=" +
                                          std::to_string(most_in_a_second_ - admitted_.size()) + ", reset=1");
      }
      ++running_;
      decided.outcome = next_outcome(asked);
      decided.latency = milliseconds{latency_(random_)};
    }
    log_ << (now - began_) / milliseconds{1} << ' ' << connection_number << ' ' << asked.method << ' '
         << asked.path << ' ' << decided.outcome
         << (range_start(asked) != 0 ? " from " + std::to_string(range_start(asked)) : "") << '\n'
         << std::flush;
    return decided;
  }

  static std::string word_in(const std::string& file) {
    std::string word;
    std::ifstream{file} >> word;
    return word;
  }

  static std::string tag_of(const request& asked) { return '"' + word_in(asked.parameter("etag", "")) + '"'; }

  static std::size_t range_start(const request& asked) {
    constexpr std::string_view range = "\nRange: bytes=";
    if (!asked.query.contains("etag") ||
        asked.bytes.find("\nIf-Range: " + tag_of(asked)) == std::string::npos) {
      return 0;
    }
    return std::stoul(asked.bytes.substr(asked.bytes.find(range) + range.size()));
  }

  static void fill_page(request& asked) {
    if (constexpr std::string_view people = "/people/"; asked.path.starts_with(people)) {
      const std::string id = asked.path.substr(people.size());
      asked.query.emplace("body", R"({"company":{"name":"Company )" + id + R"("},"score":")" + id + "\"}");
    } else if (asked.path.ends_with("/chat/completions") && asked.bytes.ends_with("}]}")) {
      const std::size_t message = asked.bytes.rfind("{\"role\"");
      asked.query.emplace("body", R"({"choices":[{"message":)" +
                                      asked.bytes.substr(message, asked.bytes.size() - message - 2) + "}]}");
    }
    const bool is_linked = asked.path.ends_with("/issues");
    if (!is_linked && !asked.path.ends_with("/charges")) return;
    const int page =
        std::stoi(asked.parameter("page", "1")) + std::stoi(asked.parameter("starting_after", "0"));
    const std::string records =
        R"([{"id":)" + std::to_string(page) + R"(,"title":"Of )" + asked.path + "\"}]";
    const std::string has_more = page < 3 ? "true" : "false";
    asked.query.emplace("body",
                        is_linked ? records : R"({"data":)" + records + R"(,"has_more":)" + has_more + '}');
    if (is_linked && page < 3) {
      asked.query.emplace("header", "Link: <?page=" + std::to_string(page + 1) + ">; rel=\"next\"");
    }
  }

  std::string next_outcome(const request& asked) {
    if (asked.query.contains("token") &&
        asked.bytes.find(word_in(asked.parameter("token", ""))) == std::string::npos) {
      return "401";
    }
    const int visit = ++visits_[asked.path];
    if (visit == 1 && visits_.size() % flaky_period_ == 0) return "503";
    std::istringstream script{asked.parameter("status", "200")};
    std::string outcome;
    for (int passed = 0; passed < visit && !script.eof(); ++passed) std::getline(script, outcome, ',');
    return outcome;
  }

  void finish() {
    const std::scoped_lock lock{mutex_};
    --running_;
  }

  static void send_reply(const request& asked, const std::string& status, const connection& client) {
    const std::string whole = reply(asked, status);
    const std::size_t at_once = asked.query.contains("drip") ? whole.find("\r\n\r\n") + 4 : whole.size();
    client.send(whole.substr(0, at_once));
    for (const char byte : whole.substr(at_once)) {
      std::this_thread::sleep_for(milliseconds{std::stoi(asked.parameter("drip", ""))});
      client.send({&byte, 1});
    }
  }

  static std::string body_of(const request& asked) {
    std::string body = asked.parameter("body", percent_decoded(asked.path.substr(1)));
    if (asked.query.contains("size")) body.assign(std::stoul(asked.parameter("size", "")), 'x');
    if (asked.query.contains("echo")) body = asked.bytes;
    if (asked.query.contains("file")) {
      body = (std::ostringstream{} << std::ifstream{asked.parameter("file", "")}.rdbuf()).str();
    }
    return body;
  }

  static std::string reply(const request& asked, const std::string& status) {
    std::string body = body_of(asked);
    if (status == "204" || status == "304") body.clear();

    const std::size_t start = status == "200" ? range_start(asked) : 0;
    std::string head = "HTTP/1.1 " + (start != 0 ? "206" : status) + " Scripted\r\n";
    if (asked.query.contains("etag")) head += "ETag: " + tag_of(asked) + "\r\n";
    if (start != 0) {
      head += "Content-Range: bytes " + std::to_string(start) + '-' + std::to_string(body.size() - 1) + '/' +
              std::to_string(body.size()) + "\r\n";
      body.erase(0, start);
    }
    for (const auto& [name, value] : asked.query) {
      if (name == "header") head += value + "\r\n";
    }
    for (int left = std::stoi(asked.parameter("padding", "0")); left > 0; --left) {
      head += "Padding: " + std::string(1013, 'x') + "\r\n";
    }
    head += "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n";
    return asked.method == "HEAD" ? head : head + body;
  }

  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  std::size_t most_in_a_second_ = unlimited;
  std::size_t most_at_once_ = unlimited;
  std::size_t flaky_period_ = unlimited;
  std::uint16_t port_ = 0;
  bool states_quota_ = false;
  std::string refusal_header_;
  clock::time_point began_ = clock::now();

  std::mutex mutex_;  // Guards what follows.
  std::ofstream log_;
  std::mt19937 random_{1};
  std::uniform_int_distribution<int> latency_{0, 0};
  std::deque<clock::time_point> admitted_;
  std::size_t running_ = 0;
  std::map<std::string, int> visits_;
};

}  // namespace test_api
