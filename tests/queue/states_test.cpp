// Every way of ending things, against a task in every state.

#include <array>
#include <tuple>

#include "support/simulated.hpp"

namespace {

constexpr std::array states{"waiting", "granted", "running", "backing_off", "done"};

/// What the task reads, and how often it was called, for each of `states`.
using expectations = std::array<std::string, states.size()>;

// One task, brought to a state on an io_context that the test may destroy.
class scene {
 public:
  scene(std::string state, std::optional<std::chrono::milliseconds> timeout) : state_(std::move(state)) {
    queue.emplace(*io,
                  weir::queue_options{
                      .limit = 1, .timeout = timeout, .retry = {.retries = state_ == "backing_off" ? 1 : 0}});
    if (state_ == "waiting") queue->add([] { return weir::sleep(20ms); }).detach();
  }

  void add() {
    job = queue->add([this, held = capture_] { return attempt(); });
    settle_into_state();
  }

  void stream() {
    items = queue->stream(std::vector{1}, [this, held = capture_](int /*input*/) { return attempt(); });
    items->next([this](const std::optional<weir::stream_item<void>>& next) {
      read_ = next ? outcome(next->result) : "end";
    });
    settle_into_state();
  }

  void destroy_context() {
    time.reset();
    io.reset();
  }

  std::string finish() {
    if (time) time->run();
    EXPECT_EQ(queue ? queue->running() + queue->pending() : 0, 0U);
    items.reset();
    EXPECT_EQ(capture_.use_count(), 1) << "the callable was not destroyed";
    return (job.ready() ? outcome(job) : read_) + " " + std::to_string(calls_);
  }

 private:
  asio::awaitable<weir::result<void>> attempt() {
    if (++calls_ == 1 && state_ == "backing_off") co_return weir::fail("first attempt");
    if (state_ != "done") co_await weir::sleep(100ms);
    co_return weir::result<void>{};
  }

  void settle_into_state() {
    if (state_ != "granted") io->poll();
    const std::size_t waiting = state_ == "waiting" || state_ == "backing_off" ? 1 : 0;
    const std::size_t running = state_ == "backing_off" || state_ == "done" ? 0 : 1;
    EXPECT_EQ(queue->pending(), waiting);
    EXPECT_EQ(queue->running(), running);
  }

  std::string state_;
  std::shared_ptr<int> capture_ = std::make_shared<int>();
  int calls_ = 0;
  std::string read_ = "unread";

 public:
  std::optional<asio::io_context> io{std::in_place};
  std::optional<weir::virtual_time> time{std::in_place, *io};
  std::optional<weir::task_queue> queue;
  weir::job<void> job;
  std::optional<weir::stream<void>> items;
};

void check(void (scene::*begin)(), const std::function<void(scene&)>& event, const expectations& expected,
           std::optional<std::chrono::milliseconds> timeout = {}) {
  for (std::size_t i = 0; i < states.size(); ++i) {
    SCOPED_TRACE(states.at(i));
    scene stage{states.at(i), timeout};
    (stage.*begin)();
    event(stage);
    EXPECT_EQ(stage.finish(), expected.at(i));
  }
}

expectations undisturbed() { return {"ok 1", "ok 1", "ok 1", "ok 2", "ok 1"}; }
expectations cancelled() { return {"cancelled 0", "cancelled 0", "cancelled 1", "cancelled 1", "ok 1"}; }
expectations stopped_stream() { return {"end 0", "end 0", "end 1", "end 1", "ok 1"}; }

TEST(in_every_state, cancelling_the_job) {
  check(&scene::add, [](scene& stage) { stage.job.cancel(); }, cancelled());
}

TEST(in_every_state, cancelling_the_queue) {
  for (const auto begin : {&scene::add, &scene::stream}) {
    check(begin, [](scene& stage) { stage.queue->cancel(); }, cancelled());
  }
}

TEST(in_every_state, clearing_the_queue) {
  for (const auto begin : {&scene::add, &scene::stream}) {
    check(begin, [](scene& stage) { stage.queue->clear(); },
          {"cancelled 0", "ok 1", "ok 1", "cancelled 1", "ok 1"});
  }
}

TEST(in_every_state, a_timeout_shorter_than_the_task) {
  for (const auto begin : {&scene::add, &scene::stream}) {
    check(
        begin, [](scene& /*stage*/) {}, {"timed_out 1", "timed_out 1", "timed_out 1", "timed_out 2", "ok 1"},
        50ms);
  }
}

TEST(in_every_state, a_timeout_longer_than_the_task_but_not_than_its_waiting) {
  check(&scene::add, [](scene& /*stage*/) {}, undisturbed(), 110ms);
}

TEST(in_every_state, closing_the_queue) {
  for (const auto begin : {&scene::add, &scene::stream}) {
    check(begin, [](scene& stage) { stage.queue->close(); }, undisturbed());
  }
}

TEST(in_every_state, destroying_the_paused_queue) {
  const auto destroy = [](scene& stage) {
    stage.queue->pause();
    stage.queue.reset();
  };
  for (const auto begin : {&scene::add, &scene::stream}) check(begin, destroy, undisturbed());
}

TEST(in_every_state, destroying_the_job) {
  check(&scene::add, [](scene& stage) { stage.job = {}; },
        {"unread 1", "unread 1", "unread 1", "unread 2", "unread 1"});
}

TEST(in_every_state, destroying_the_stream) {
  check(&scene::stream, [](scene& stage) { stage.items.reset(); }, stopped_stream());
}

TEST(in_every_state, stopping_the_stream) {
  check(&scene::stream, [](scene& stage) { stage.items->stop(asio::detached); }, stopped_stream());
}

TEST(in_every_state, destroying_the_io_context) {
  check(&scene::add, &scene::destroy_context, cancelled());
  check(&scene::stream, &scene::destroy_context, {"unread 0", "unread 0", "unread 1", "unread 1", "ok 1"});
}

}  // namespace
