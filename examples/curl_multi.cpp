// A callback API under a queue: libcurl's multi interface, three requests at a time, with retries and a
// timeout. Usage: curl_multi URL...

#include <chrono>
#include <functional>
#include <iostream>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <curl/curl.h>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

/// Makes requests on a thread of its own, and calls back from there. It knows nothing of weir.
class client {
 public:
  /// The status is 0 if no whole reply came.
  using callback = std::function<void(long status, std::string body)>;

  void get(const std::string& url, const std::stop_token& stop, callback then) {
    const std::scoped_lock lock{mutex_};
    transfer& added = transfers_.emplace_back(transfer{.stop = stop, .then = std::move(then)});
    curl_easy_setopt(added.easy.get(), CURLOPT_URL, url.c_str());
    curl_easy_setopt(added.easy.get(), CURLOPT_WRITEFUNCTION, append);
    curl_easy_setopt(added.easy.get(), CURLOPT_WRITEDATA, &added.body);
    curl_multi_wakeup(multi_.get());
  }

 private:
  struct transfer {
    std::stop_token stop;
    callback then;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
    std::string body{};
    bool has_begun = false;
  };

  static std::size_t append(char* data, std::size_t /*one*/, std::size_t size, void* body) {
    static_cast<std::string*>(body)->append(data, size);
    return size;
  }

  /// Moves the transfers on, and gives the callbacks that are due.
  std::vector<std::function<void()>> advance() {
    std::vector<std::function<void()>> due;
    const auto end = [&](transfer& ended, long status) {
      curl_multi_remove_handle(multi_.get(), ended.easy.get());
      due.emplace_back(std::bind_front(std::exchange(ended.then, nullptr), status, std::move(ended.body)));
    };
    const std::scoped_lock lock{mutex_};
    for (transfer& each : transfers_) {
      curl_easy_setopt(each.easy.get(), CURLOPT_PRIVATE, &each);
      if (!std::exchange(each.has_begun, true)) curl_multi_add_handle(multi_.get(), each.easy.get());
      if (each.stop.stop_requested()) end(each, 0);
    }
    int count = 0;
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* ended = curl_multi_info_read(multi_.get(), &count)) {
      transfer* which = nullptr;
      long status = 0;
      curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &which);
      if (ended->data.result == CURLE_OK) {
        curl_easy_getinfo(ended->easy_handle, CURLINFO_RESPONSE_CODE, &status);
      }
      end(*which, status);
    }
    transfers_.remove_if([](const transfer& each) { return !each.then; });
    return due;
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::mutex mutex_;  // Guards the transfers.
  std::list<transfer> transfers_;
  std::jthread thread_{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      for (const std::function<void()>& call : advance()) call();
      curl_multi_poll(multi_.get(), nullptr, 0, 50, nullptr);
    }
  }};
};

}  // namespace

int main(int argc, char** argv) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  client http;
  const auto fetch = weir::from_callback<std::string>(
      [&](const std::string& url, const weir::done<std::string>& done, const std::stop_token& stop) {
        http.get(url, stop, [done](long status, std::string body) {
          if (status == 200) return done(std::move(body));
          const std::string reason = status == 0 ? "no reply" : "HTTP " + std::to_string(status);
          done(status / 100 == 4 ? weir::fail_permanently(reason) : weir::fail(reason));
        });
      });

  weir::task_queue queue{{.limit = 3, .timeout = 3s, .retry = {.retries = 2, .delay = 100ms}}};
  const std::vector<std::string> urls(argv + 1, argv + argc);
  for (const weir::result<std::string>& page : queue.map(urls, fetch, weir::blocking)) {
    std::cout << (page ? *page : "failed: " + page.error().message()) << '\n';
  }
}
