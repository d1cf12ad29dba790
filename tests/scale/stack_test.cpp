// Built without optimisation, library included, so that no tail call hides a recursion.

#include <pthread.h>

#include <ranges>

#include "support/simulated.hpp"

namespace {

constexpr int million = 1'000'000;

class small_stack : public simulated {
 protected:
  /// Runs `body` on a stack of 256 KiB, and counts its results that read `expected`.
  std::int64_t count(const std::string& expected,
                     const std::function<asio::awaitable<std::vector<weir::result<void>>>()>& body) {
    std::int64_t matching = 0;
    std::function<void()> whole = [&] {
      run([&]() -> asio::awaitable<void> {
        const auto results = co_await body();
        const std::error_code first = results.front() ? std::error_code{} : results.front().error().code();
        EXPECT_EQ(outcome(results.front()), expected);
        for (const auto& each : results) {
          matching += (each ? std::error_code{} : each.error().code()) == first ? 1 : 0;
        }
      });
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT_EQ(pthread_attr_setstacksize(&attributes, std::size_t{256} << 10), 0);
    pthread_t thread{};
    const auto call = [](void* function) -> void* {
      (*static_cast<std::function<void()>*>(function))();
      return nullptr;
    };
    EXPECT_EQ(pthread_create(&thread, &attributes, call, &whole), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return matching;
  }

  jobs add_instant(int tasks) {
    jobs added;
    for (int i = 0; i < tasks; ++i) added.push_back(queue.add([]() -> asio::awaitable<void> { co_return; }));
    return added;
  }

  weir::task_queue queue{io, 1};
};

TEST_F(small_stack, a_million_instant_tasks) {
  EXPECT_EQ(count("ok", [&] { return weir::all_settled(add_instant(million)); }), million);
}

TEST_F(small_stack, a_million_cancelled_tasks) {
  const auto cancel_all = [&] {
    jobs added = add_instant(million);
    asio::post(io, [&] { queue.cancel(); });
    queue.pause();
    added.front().cancel();
    return weir::all_settled(std::move(added));
  };
  EXPECT_EQ(count("cancelled", cancel_all), million);
}

TEST_F(small_stack, many_inputs_that_fail_without_being_called) {
  const std::vector<std::function<void()>> empty(million / 10);
  EXPECT_EQ(count("invalid_task", [&] { return weir::run_with_limit(empty); }), million / 10);
}

TEST_F(small_stack, many_permits_that_nobody_keeps) {
  const auto pass_them_on = [&] {
    weir::result<weir::permit> first = queue.acquire(weir::blocking);
    for (int i = 0; i < million / 100; ++i) static_cast<void>(queue.acquire(asio::use_future));
    first->release();
    return weir::all_settled(add_instant(1));
  };
  EXPECT_EQ(count("ok", pass_them_on), 1);
  EXPECT_EQ(queue.stats().succeeded, (million / 100) + 2);
}

TEST_F(small_stack, many_children_that_would_deadlock) {
  const auto parent = [&] { return weir::all_settled(add_instant(million / 10)); };
  const auto run_parent = [&]() -> asio::awaitable<std::vector<weir::result<void>>> {
    co_return *co_await queue.run(parent);
  };
  EXPECT_EQ(count("would_deadlock", run_parent), million / 10);
}

}  // namespace
