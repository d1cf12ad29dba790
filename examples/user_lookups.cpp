// Six look-ups, three at a time, with the results in the order asked.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

asio::awaitable<std::string> fetch_user(int id) {
  co_await weir::sleep(50ms);  // Stands in for the request.
  co_return "user " + std::to_string(id);
}

asio::awaitable<void> look_up_users() {
  const std::vector ids{1, 2, 3, 4, 5, 6};
  const auto users = co_await weir::map_with_limit(ids, fetch_user, 3);
  for (const weir::result<std::string>& user : users) std::cout << user.value() << '\n';
}

}  // namespace

int main() {
  asio::io_context io;
  auto done = asio::co_spawn(io, look_up_users(), asio::use_future);
  io.run();
  done.get();
}
