#include <random>
#include <set>

#include "durable/stores.hpp"

namespace durable {
namespace {

TEST_P(any_store, dead_workers_item_reads_pending_and_is_taken_over) {
  worker_process worker = start_worker(1, {"hang"});
  ASSERT_TRUE(worker_prints("called hang"));
  const weir::store outside = open(true);
  EXPECT_EQ(counts_of(outside), (store_counts{.running = 1}));
  worker.kill();
  EXPECT_TRUE(eventually([&] { return counts_of(outside) == store_counts{.pending = 1}; }));
  EXPECT_EQ(record_of(outside, "hang"), (weir::record{.id = "hang", .payload = "hang", .crashes = 1}));
  EXPECT_THAT(ids_in(outside, item_state::pending), ElementsAre("hang"));
  EXPECT_THAT(ids_in(outside, item_state::running), IsEmpty());

  weir::task_queue queue;
  weir::durable_queue work{open(), queue};
  EXPECT_EQ(run(work, "hang").get()->record.crashes, 1);
  EXPECT_EQ(record_of(outside, "hang"), (weir::record{"hang", "hang", item_state::succeeded, "hang done"}));
}

TEST_P(any_store, item_that_keeps_killing_its_workers_fails) {
  for (int i = 0; i < 2; ++i) ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue, handler, {.max_crashes = 2}};
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), IsEmpty());
  EXPECT_EQ(record_of(items, "die").error, "its worker kept dying while it ran; times: 2");
  work.retry_failed(blocking);
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), ElementsAre("die"));
}

TEST_P(any_store, item_that_kills_its_workers_takes_no_other_with_it) {
  // `hang` never ends by itself, so these are under way together.
  for (int i = 0; i < 2; ++i) ASSERT_EQ(start_worker(2, {"hang", "die later"}).wait(), SIGKILL);
  const weir::store items = open();
  ASSERT_TRUE(eventually([&] { return record_of(items, "die later").crashes == 2; }));
  ASSERT_EQ(record_of(items, "hang").crashes, 2);

  weir::task_queue queue{8};
  const auto note_company = [&](const std::string& id) {
    std::this_thread::sleep_for(20ms);
    calls.note(id + " among " + std::to_string(queue.running() + queue.pending()));
  };
  {
    weir::durable_queue producer{items, queue};
    producer.add("urgent", "urgent", {.priority = 1}, blocking);
    producer.add("last", "last", blocking);
  }
  weir::durable_queue work{items, queue, note_company};
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(),
              ElementsAre("urgent among 1", "hang among 1", "die later among 1", "last among 1"));
}

TEST_P(any_store, progress_resets_the_crashes_and_lasts_until_the_item_succeeds) {
  ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  {
    const weir::store items = open();
    weir::task_queue queue;
    weir::durable_queue work{items, queue};
    const auto save_and_fail = [&] {
      EXPECT_EQ(record_of(items, "die").crashes, 1);
      work.save_progress("die", "page 2", blocking);
      EXPECT_EQ(record_of(items, "die").crashes, 0);
      return weir::fail(work.progress("die"));
    };
    EXPECT_EQ(work.run("die", "", save_and_fail, blocking)->record.error, "page 2");
    EXPECT_THAT(message_of(errc::invalid_task, [&] { work.save_progress("die", "late", blocking); }),
                HasSubstr("running here"));
  }
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  EXPECT_EQ(work.run("die", "", [&] { return work.progress("die"); }, blocking)->record.result, "page 2");
  EXPECT_EQ(record_of(items, "die").progress, "");
}

TEST_P(any_store, only_the_run_that_fails_an_item_for_its_crashes_is_told_of_them) {
  ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  weir::task_queue queue;
  weir::durable_queue work{open(), queue, {.max_crashes = 1}};
  for (const int crashes : {1, 0}) {
    const weir::record ended = run(work, "die").get()->record;
    EXPECT_EQ(ended.state, item_state::failed);
    EXPECT_EQ(ended.crashes, crashes);
  }
}

TEST_P(any_store, each_kill_loses_nothing_and_repeats_at_most_twice_the_limit) {
  constexpr int limit = 3;
  constexpr int kills = 12;
  const std::vector<std::string> ids = numbered(600);
  std::minstd_rand random{7};
  for (int i = 0; i < kills; ++i) {
    const worker_process worker = start_worker(limit, ids);
    // From early in the store's creation to the thick of the work.
    std::this_thread::sleep_for(
        std::chrono::microseconds{random() % (3000 * (1 + static_cast<std::size_t>(i)))});
  }
  ASSERT_EQ(start_worker(limit, ids).wait(), 0);

  std::multiset<std::string> called;
  std::ifstream output{folder / "output"};
  for (std::string word, id; output >> word >> id;) called.insert(id);
  for (const std::string& id : ids) EXPECT_TRUE(called.contains(id)) << id;
  EXPECT_LE(called.size(), ids.size() + (std::size_t{kills} * 2 * limit));
  EXPECT_EQ(counts_of(open()), (store_counts{.succeeded = ids.size()}));
}

}  // namespace
}  // namespace durable
