// A process for the tests to kill and freeze. It adds the ITEMS, and works off the backlog at LIMIT.
// It prints "called ID" for each call. The item `hang` runs until it is asked to stop, `die` kills it, and
// `die later` does so once `hang` has begun. `hang again` stays pending when it is stopped.
// Usage: worker PATH_OR_URL LIMIT [ITEM...]

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <span>
#include <string>
#include <thread>

#include <weir/redis.hpp>
#include <weir/sqlite.hpp>

using namespace std::chrono_literals;

namespace {

std::atomic<bool> is_hanging;

void print(const std::string& line) {
  if (write(STDOUT_FILENO, (line + '\n').c_str(), line.size() + 1) < 0) _exit(1);
}

std::string work_on(const weir::store& items, const std::string& id, const std::stop_token& stop) {
  print("called " + id);
  if (id == "die later") is_hanging.wait(false);
  if (id.starts_with("die")) static_cast<void>(std::raise(SIGKILL));
  if (id.starts_with("hang")) {
    is_hanging = true;
    is_hanging.notify_all();
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait(lock, stop, [] { return false; });
    items.set_result(id, "set by the worker", weir::blocking);
    print("stopped " + id);
    if (id == "hang again") throw weir::error(weir::errc::cancelled);
  }
  std::this_thread::sleep_for(200us);
  return "from the worker";
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  const std::string place = arguments[1];
  const weir::store items = place.starts_with("redis://")
                                ? weir::redis_store(place, {.lease = 1s, .on_notice = [](auto /*text*/) {}})
                                : weir::sqlite_store(place);
  weir::task_queue queue{std::stoi(arguments[2])};
  const auto handler = [&](const std::string& id, const std::stop_token& stop) {
    return work_on(items, id, stop);
  };
  weir::durable_queue work{items, queue, handler, {.max_crashes = 1000}};
  for (const char* id : arguments.subspan(3)) work.add(id, id, weir::blocking);
  work.on_idle(weir::blocking);
}
