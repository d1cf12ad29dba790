// Compiles as it stands. Each macro swaps in one misuse, which must fail with one clear error.

#include <future>
#include <memory>
#include <string>
#include <vector>

#include <weir/weir.hpp>

#if defined(RETURNS_DEFERRED) && WEIR_ASIO_VERSION < 102400
#include <asio/experimental/deferred.hpp>
using asio::experimental::deferred;
#elif defined(RETURNS_DEFERRED)
using asio::deferred;
#endif

namespace {

[[maybe_unused]] asio::awaitable<int> fetch(int id) { co_return id; }

[[maybe_unused]] asio::awaitable<void> use(weir::task_queue& queue, std::string text) {
  const std::vector<int> ids{1};
  auto move_only = [owned = std::make_unique<int>()] { return *owned; };
  const auto named = [text] { return text.size(); };
#ifdef NOT_CALLABLE
  auto job = queue.add(42);
#elif defined(AWAITABLE)
  auto job = queue.add(fetch(1));
#elif defined(RANGE_OF_AWAITABLES)
  co_await weir::run_with_limit(std::vector<asio::awaitable<int> >{});
#elif defined(WRONG_ARGUMENT)
  co_await queue.map(ids, [](const std::string& name) { return name; });
#elif defined(ONE_PAIR_OF_BRACES)
  const weir::task_queue limited{{.rates = {20, std::chrono::seconds{1}}}};
#elif defined(TASK_OPTIONS_FOR_MAP)
  co_await queue.map(ids, fetch, weir::task_options{.key = text});
#elif defined(PRIORITY_FOR_MAP)
  co_await queue.map(ids, fetch, {.priority = 1});
#elif defined(RETURNS_DEFERRED)
  auto job = queue.add([] { return asio::post(asio::system_executor{}, deferred); });
#elif defined(RETURNS_SENDER)
  struct sender {
    using sender_concept = void;
  };
  auto job = queue.add([] { return sender{}; });
#elif defined(RETURNS_FUTURE)
  auto job = queue.add([] { return std::async([] { return 1; }); });
#elif defined(RETURNS_JOB)
  co_await queue.map(ids, [&](int /*id*/) { return queue.add(named); });
#elif defined(YIELDS_AWAITABLE)
  auto job = queue.add([]() -> asio::awaitable<asio::awaitable<int> > { co_return fetch(1); });
#elif defined(COPIES_MOVE_ONLY)
  auto job = queue.add(move_only);
#elif defined(UNNAMED_JOB)
  co_await queue.add(named).wait();
#elif defined(JOBS_NOT_MOVED)
  std::vector<weir::job<int> > jobs;
  auto results = co_await weir::all_settled(jobs);
#elif defined(DROPPED_JOB)
  queue.add(named);
#elif defined(DROPPED_WAIT)
  queue.on_idle();
#elif defined(GCC12_RUN)
  co_await queue.run([text] { return text.size(); });
#elif defined(GCC12_MAP)
  co_await weir::map_with_limit(ids, [text](int /*id*/) { return text.size(); });
#else
  (co_await queue.run(named, {})).value();
  (co_await queue.run(std::ref(move_only), {.priority = 1, .key = text})).value();
  (co_await queue.run([&text] { return text.size(); })).value();
  (co_await queue.run(std::function<std::size_t()>{named})).value();
  queue.run([text] { return text.size(); }, asio::detached);
#endif
}

}  // namespace
