// The program of with_weir.cpp, with Asio alone and no limit.

#include <utility>

#include <asio.hpp>

namespace {

asio::awaitable<int> fetch(int id) {
  asio::steady_timer timer{co_await asio::this_coro::executor, std::chrono::milliseconds{1}};
  co_await timer.async_wait(asio::use_awaitable);
  co_return id;
}

asio::awaitable<void> fetch_all(int& sum) {
  for (int id = 0; id < 6; ++id) sum += co_await fetch(id);
}

}  // namespace

int main() {
  int sum = 0;
  asio::io_context io;
  asio::co_spawn(io, fetch_all(sum), asio::detached);
  io.run();
  return sum == 15 ? 0 : 1;
}
