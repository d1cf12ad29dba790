// Touches each compiled part of the library, on whichever Asio it is linked with.

#include <chrono>
#include <iostream>
#include <vector>

#include <weir/weir.hpp>

#ifdef WEIR_USE_BOOST
namespace asio = boost::asio;
#endif

using namespace std::chrono_literals;

namespace {

asio::awaitable<int> doubled(int input) {
  co_await weir::sleep(std::chrono::seconds{input});
  co_return 2 * input;
}

asio::awaitable<int> count_in_time() {
  weir::task_queue queue{co_await asio::this_coro::executor, {.limit = 2, .timeout = 5s}};
  const std::vector seconds{1, 2, 9};
  int sum = 0;
  auto results = queue.stream(seconds, doubled);
  while (const auto next = co_await results.next()) sum += next->result ? *next->result : 0;
  co_return sum;
}

}  // namespace

int main() {
  asio::io_context io;
  weir::virtual_time time{io};
  auto sum = asio::co_spawn(io, count_in_time(), asio::use_future);
  time.run();
  const auto threaded = weir::map_with_limit(std::vector{0}, doubled, asio::use_future).get();
  const bool is_right = sum.get() == 6 && time.elapsed() == 6s && threaded.at(0).has_value();
  std::cout << (is_right ? "right" : "wrong") << '\n';
  return is_right ? 0 : 1;
}
