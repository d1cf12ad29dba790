// The parts of workers.sh that the command cannot play.
//   worker delay PORT MS      prints a port that leads to PORT, MS away, and relays until it is killed
//   worker map URL COUNT      maps COUNT sleeps of 0.1 s under a shared limit of 20
//   worker items URL COUNT    adds COUNT empty items, and works off the store under a shared limit of 256
//   worker grants FILE COUNT  maps COUNT empty tasks under a local limit of 64

#include <unistd.h>

#include <chrono>
#include <future>
#include <iostream>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <weir/local_limit.hpp>
#include <weir/redis.hpp>
#include <weir/weir.hpp>

#include "support/asio.hpp"
#include "support/redis_proxy.hpp"

namespace {

void relay(int port, int milliseconds) {
  const weir::test::delay_proxy proxy{port, std::chrono::milliseconds{milliseconds}};
  std::cout << proxy.port() << '\n' << std::flush;
  pause();
}

weir::queue_options sharing(weir::shared_limit shared, int limit) {
  return {.limit = limit, .shared = std::move(shared)};
}

asio::awaitable<void> sleep_briefly(int /*input*/) { co_await weir::sleep(std::chrono::milliseconds{100}); }

void map_sleeps(const std::string& url, int count) {
  weir::task_queue queue{sharing(weir::redis_limit(url), 20)};
  for (const auto& each : queue.map(std::views::iota(0, count), sleep_briefly, weir::blocking)) each.value();
}

asio::awaitable<void> do_nothing(std::string /*payload*/) { co_return; }

void work_off_items(const std::string& url, int count) {
  weir::task_queue queue{sharing(weir::redis_limit(url), 256)};
  weir::durable_queue work{weir::redis_store(url), queue, do_nothing};
  std::future<void> last;
  for (int i = 0; i < count; ++i) {
    const std::string id = std::to_string(getpid()) + '/' + std::to_string(i);
    last = work.add(id, id, asio::use_future);
  }
  last.get();
  work.on_idle(weir::blocking);
}

asio::awaitable<void> end_at_once(int /*input*/) { co_return; }

void take_grants(const std::string& file, int count) {
  weir::task_queue queue{sharing(weir::local_limit(file), 64)};
  for (const auto& each : queue.map(std::views::iota(0, count), end_at_once, weir::blocking)) each.value();
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& mode = words.at(1);
  const int number = std::stoi(words.at(3));
  if (mode == "delay") relay(std::stoi(words[2]), number);
  if (mode == "map") map_sleeps(words[2], number);
  if (mode == "items") work_off_items(words[2], number);
  if (mode == "grants") take_grants(words[2], number);
}
