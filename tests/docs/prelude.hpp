#pragma once

// What the docs' snippets take for granted.

#include <atomic>
#include <functional>
#include <iostream>
#include <ranges>
#include <stop_token>
#include <string>
#include <vector>

#include <weir/local_limit.hpp>
#include <weir/redis.hpp>
#include <weir/sqlite.hpp>

#include "support/redis_server.hpp"
#include "support/simulated.hpp"

struct user {
  int id;
  std::string name;
};

struct reply {
  int status;
  std::chrono::seconds retry_after;
  std::string body;
  int tokens = 100;
  int remaining = 50;
  std::chrono::seconds reset = 60s;
};

using other_task = weir::detail::detached_coroutine;

inline asio::awaitable<user> fetch_user(int id) {
  co_await weir::sleep(10ms);
  user found{id, "a name"};
  co_return found;
}

inline asio::awaitable<reply> http_get(int id) {
  static bool has_refused = false;
  co_await weir::sleep(10ms);
  reply answer{id == 2 && !std::exchange(has_refused, true) ? 429 : 200, 1s, "a body"};
  co_return answer;
}

inline std::size_t upload(const std::string& file) { return file.size(); }
inline void start_request(int id, const std::function<void(std::string)>& then) { then(std::to_string(id)); }
inline bool send_next_chunk() { return false; }

class docs : public simulated {
 protected:
  template <class Value>
  void save(const Value& /*value*/) {}

  // No snippet is meant to meet a failure.
  static void report(const std::string& message) { ADD_FAILURE() << message; }

  asio::any_io_executor executor = io.get_executor();
  weir::test::redis_server redis;
  std::string url = redis.url();
  std::vector<int> ids{1, 2, 3, 4, 5, 6};
  std::vector<std::string> files{"a.txt", "b.txt"};
};
