// The thread pool that everybody writes: a mutex, a condition variable and a deque of packaged tasks.

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "sample.hpp"

namespace bench {
namespace {

class mutex_pool {
 public:
  explicit mutex_pool(int threads) {
    for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { serve(); });
  }

  ~mutex_pool() {
    const std::scoped_lock lock{mutex_};
    is_closed_ = true;
    changed_.notify_all();
  }

  std::future<int> add(std::packaged_task<int()> work) {
    std::future<int> result = work.get_future();
    {
      const std::scoped_lock lock{mutex_};
      waiting_.push_back(std::move(work));
    }
    changed_.notify_one();
    return result;
  }

 private:
  void serve() {
    for (;;) {
      std::unique_lock lock{mutex_};
      changed_.wait(lock, [&] { return is_closed_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      std::packaged_task<int()> work = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      work();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<int()>> waiting_;
  bool is_closed_ = false;
  std::vector<std::jthread> threads_;
};

double with_mutex_pool(int adders, int count) {
  return nanoseconds_each(count, [&] {
    mutex_pool pool{plain_threads};
    add_and_get(adders, count, [&](auto work) { return pool.add(std::packaged_task<int()>{work}); });
  });
}

}  // namespace

contenders mutex_pool_peers() {
  return {{"mutex_pool/plain", std::bind_front(with_mutex_pool, 1)},
          {"mutex_pool/crowd", std::bind_front(with_mutex_pool, crowd)}};
}

}  // namespace bench
