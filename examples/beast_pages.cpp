// Fetches pages through Boost.Beast, three at a time, and prints them in the order asked.
// weir::http reads each reply, so the queue keeps to the server's quota and waits when it is refused.
// Link weir::boost and weir::http. Usage: beast_pages HOST PORT PATH...

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <weir/http.hpp>
#include <weir/weir.hpp>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using namespace std::chrono_literals;

namespace {

struct site {
  std::string host;
  tcp::resolver::results_type addresses;
};

// A timeout cancels whichever operation is under way. What Beast throws is a failure, and is tried again.
asio::awaitable<weir::result<std::string>> fetch(const site& from, std::string path, weir::attempt& now) {
  tcp::socket socket{co_await asio::this_coro::executor};
  co_await asio::async_connect(socket, from.addresses, asio::use_awaitable);

  http::request<http::empty_body> request{http::verb::get, path, 11};
  request.set(http::field::host, from.host);
  co_await http::async_write(socket, request, asio::use_awaitable);

  boost::beast::flat_buffer buffer;
  http::response<http::string_body> reply;
  co_await http::async_read(socket, buffer, reply, asio::use_awaitable);

  weir::http::reply got{.status = static_cast<int>(reply.result_int()), .body = reply.body()};
  for (const auto& field : reply) got.headers.push_back({field.name_string(), field.value()});
  const weir::result<void> judged = weir::http::apply(weir::http::judge(got), now);
  if (!judged) co_return judged.error();
  co_return std::move(reply.body());
}

asio::awaitable<bool> print_pages(std::string host, std::string port, std::vector<std::string> paths) {
  const auto executor = co_await asio::this_coro::executor;
  tcp::resolver resolver{executor};
  const auto addresses = co_await resolver.async_resolve(host, port, asio::use_awaitable);
  const site from{host + ':' + port, addresses};

  weir::task_queue queue{executor, {.limit = 3, .timeout = 30s, .retry = {.retries = 2}}};
  const auto fetch_path = [&from](const std::string& path, weir::attempt& now) {
    return fetch(from, path, now);
  };
  const auto pages = co_await queue.map(paths, fetch_path);

  bool has_all = true;
  for (const weir::result<std::string>& page : pages) {
    std::cout << (page ? *page : "failed: " + page.error().message()) << '\n';
    has_all = has_all && page.has_value();
  }
  co_return has_all;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::cerr << "Usage: beast_pages HOST PORT PATH...\n";
    return 2;
  }
  asio::io_context io;
  auto has_all = asio::co_spawn(io, print_pages(argv[1], argv[2], {argv + 3, argv + argc}), asio::use_future);
  io.run();
  return has_all.get() ? 0 : 1;
} catch (const std::exception& cause) {
  std::cerr << cause.what() << '\n';
  return 1;
}
