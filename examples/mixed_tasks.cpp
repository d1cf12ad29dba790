// Five tasks, two at a time. One fails late and one at once, and neither disturbs the others.

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

asio::awaitable<std::string> succeed_after(std::chrono::milliseconds delay, std::string value) {
  co_await weir::sleep(delay);
  co_return value;
}

asio::awaitable<std::string> fail_after(std::chrono::milliseconds delay) {
  co_await weir::sleep(delay);
  throw std::runtime_error("B failed late");
}

asio::awaitable<void> run_tasks() {
  weir::task_queue queue{co_await asio::this_coro::executor, 2};
  std::vector<weir::job<std::string>> jobs;
  jobs.push_back(queue.add([] { return succeed_after(30ms, "A"); }));
  jobs.push_back(queue.add([] { return fail_after(10ms); }));
  jobs.push_back(queue.add([] { return succeed_after(5ms, "C"); }));
  jobs.push_back(queue.add([]() -> std::string { throw std::runtime_error("D failed at once"); }));
  jobs.push_back(queue.add([] { return succeed_after(5ms, "E"); }));
  std::cout << queue.running() << " running, " << queue.pending() << " pending\n";

  queue.close();
  jobs.push_back(queue.add([] { return succeed_after(5ms, "F"); }));

  const auto results = co_await weir::all_settled(std::move(jobs));
  for (const auto& result : results) {
    std::cout << (result ? *result : "error: " + result.error().message()) << '\n';
  }
  std::cout << queue.running() << " running, " << queue.pending() << " pending\n";
}

}  // namespace

int main() {
  asio::io_context io;
  auto done = asio::co_spawn(io, run_tasks(), asio::use_future);
  io.run();
  done.get();
}
