#include <vector>

#include <weir/weir.hpp>

namespace {

asio::awaitable<int> fetch(int id) {
  co_await weir::sleep(std::chrono::milliseconds{1});
  co_return id;
}

asio::awaitable<void> fetch_all(int& sum) {
  weir::task_queue queue{co_await asio::this_coro::executor, 3};
  std::vector<weir::job<int>> jobs;
  jobs.reserve(6);
  for (int id = 0; id < 6; ++id) jobs.push_back(queue.add([id] { return fetch(id); }));
  const auto results = co_await weir::all_settled(std::move(jobs));
  for (const auto& each : results) sum += *each;
}

}  // namespace

int main() {
  int sum = 0;
  asio::io_context io;
  asio::co_spawn(io, fetch_all(sum), asio::detached);
  io.run();
  return sum == 15 ? 0 : 1;
}
