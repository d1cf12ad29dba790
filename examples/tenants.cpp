// A server that can do two requests at once. One tenant floods it, and the other is served all the same. Time
// is simulated.

#include <chrono>
#include <iostream>
#include <map>
#include <string>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

class server {
 public:
  explicit server(asio::io_context& io)
      : queue_(io, {.limit = 2, .fair_keys = true, .per_key_max_pending = 20, .max_wait = 650ms}) {}

  /// Gives an HTTP status.
  asio::awaitable<int> handle(std::string tenant) {
    auto job = queue_.add([] { return weir::sleep(100ms); }, {.key = tenant});
    const weir::result<void> done = co_await job.wait();
    if (done) co_return 200;
    // The tenant's backlog was full, or the request waited so long that it was never started.
    co_return done.error().code() == weir::errc::queue_full ? 429 : 503;
  }

 private:
  weir::task_queue queue_;
};

}  // namespace

int main() {
  asio::io_context io;
  weir::virtual_time time{io};
  server shared{io};
  std::map<std::string, std::map<int, int>> statuses;
  const auto send = [&](const std::string& tenant, int requests) {
    for (int i = 0; i < requests; ++i) {
      asio::co_spawn(io, shared.handle(tenant), [&, tenant](const std::exception_ptr& failed, int status) {
        ++statuses[tenant][failed ? 500 : status];
      });
    }
  };
  send("busy", 100);
  send("quiet", 3);
  time.run();

  for (const auto& [tenant, counts] : statuses) {
    for (const auto& [status, count] : counts) {
      std::cout << tenant << ": " << count << " x " << status << '\n';
    }
  }
}
