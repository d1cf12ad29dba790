// The parts of redis.sh that the command cannot play.
//   redis_client delay PORT MS    prints a port that leads to PORT, MS away, and relays until it is killed
//   redis_client map URL COUNT    maps COUNT sleeps of 0.1 s under a shared limit of 20
//   redis_client items URL COUNT  adds COUNT empty items, and works off the store under a shared limit of 256

#include <unistd.h>

#include <chrono>
#include <future>
#include <iostream>
#include <ranges>
#include <string>
#include <vector>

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

asio::awaitable<void> sleep_briefly(int /*input*/) { co_await weir::sleep(std::chrono::milliseconds{100}); }

void map_sleeps(const std::string& url, int count) {
  weir::task_queue queue{{.limit = 20, .shared = weir::redis_limit(url)}};
  for (const auto& each : queue.map(std::views::iota(0, count), sleep_briefly, weir::blocking)) each.value();
}

asio::awaitable<void> do_nothing(std::string /*payload*/) { co_return; }

void work_off_items(const std::string& url, int count) {
  weir::task_queue queue{{.limit = 256, .shared = weir::redis_limit(url)}};
  weir::durable_queue work{weir::redis_store(url), queue, do_nothing};
  std::future<void> last;
  for (int i = 0; i < count; ++i) {
    const std::string id = std::to_string(getpid()) + '/' + std::to_string(i);
    last = work.add(id, id, asio::use_future);
  }
  last.get();
  work.on_idle(weir::blocking);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string& mode = words.at(1);
  const int number = std::stoi(words.at(3));
  if (mode == "delay") relay(std::stoi(words[2]), number);
  if (mode == "map") map_sleeps(words[2], number);
  if (mode == "items") work_off_items(words[2], number);
}
