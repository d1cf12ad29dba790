// A crawl: each page adds the pages that it links to, and no host gets more than one request a second. Time
// is simulated.

#include <chrono>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

// Stands in for the request.
asio::awaitable<std::vector<std::string>> links_on(std::string url) {
  static const std::map<std::string, std::vector<std::string>> web{
      {"a.example/", {"a.example/1", "a.example/2", "b.example/"}},
      {"a.example/1", {"a.example/", "b.example/1"}},
      {"b.example/", {"b.example/1", "c.example/"}},
  };
  co_await weir::sleep(100ms);
  co_return web.contains(url) ? web.at(url) : std::vector<std::string>{};
}

// One thread runs the io_context, so `seen_` needs no lock.
class crawler {
 public:
  crawler(asio::io_context& io, const weir::virtual_time& time)
      : time_(&time), queue_(io, {.limit = 8, .per_key_limit = 1, .per_key_rates = {{1, 1s}}}) {}

  void add(const std::string& url) {
    if (!seen_.insert(url).second) return;
    const std::string host = url.substr(0, url.find('/'));
    queue_.add([this, url] { return visit(url); }, {.key = host}).detach();
  }

  // Not `close()` first, which would refuse the pages that are yet to be found.
  asio::awaitable<void> finish() {
    co_await queue_.on_idle();
    std::cout << seen_.size() << " pages\n";
  }

 private:
  asio::awaitable<void> visit(std::string url) {
    std::cout << time_->elapsed() / 1ms << " ms: " << url << '\n';
    const std::vector<std::string> links = co_await links_on(url);
    for (const std::string& link : links) add(link);
  }

  const weir::virtual_time* time_;
  std::set<std::string> seen_;
  weir::task_queue queue_;
};

}  // namespace

int main() {
  asio::io_context io;
  weir::virtual_time time{io};
  crawler crawl{io, time};
  crawl.add("a.example/");
  auto done = asio::co_spawn(io, crawl.finish(), asio::use_future);
  time.run();
  done.get();
}
