#include "durable/stores.hpp"

namespace durable {
namespace {

TEST_P(any_store, starts_empty) {
  const weir::store items = open();
  EXPECT_EQ(counts_of(items), store_counts{});
  EXPECT_EQ(items.find("a", blocking).value(), std::nullopt);
  EXPECT_THAT(ids_in(items), IsEmpty());
}

TEST_P(any_store, keeps_any_bytes_and_the_first_payload_of_an_id) {
  const std::vector<std::string> ids{
      "",    {"a\0b", 3},          {"a\0c", 3},          "\xff'\"{}\r\n",          "1",
      "1.0", std::string(39, 'x'), std::string(40, 'x'), std::string(1 << 20, 'x')};
  {
    weir::task_queue queue;
    weir::durable_queue work{open(), queue};
    for (const std::string& id : ids) work.add(id, id.size() == 1 ? "" : id + '\0', blocking);
    add_all(work, ids);
  }
  const weir::store items = open(true);
  EXPECT_TRUE(ids_in(items) == ids);
  for (const std::string& id : ids) {
    EXPECT_TRUE((record_of(items, id) == weir::record{.id = id, .payload = id.size() == 1 ? "" : id + '\0'}));
  }
}

TEST_P(any_store, lists_by_state_in_order_of_first_add_across_pages) {
  const weir::store items = open();
  weir::task_queue queue{8};
  weir::durable_queue work{items, queue};
  const std::vector<std::string> ids = numbered(2100);
  add_all(work, ids);
  for (const char* id : {"2050", "7"}) ASSERT_TRUE(work.run(id, id, [] {}, blocking));
  for (const char* id : {"1500", "3"}) {
    ASSERT_TRUE(work.run(id, id, [] { return weir::fail("no"); }, blocking));
  }
  [[maybe_unused]] const ending slow = run(work, "slow");
  ASSERT_TRUE(calls.sees("slow"));

  EXPECT_EQ(items.list(blocking)->records.size(), 1000U);
  EXPECT_EQ(ids_in(items).size(), 2101U);
  EXPECT_EQ(ids_in(items, item_state::pending).size(), 2096U);
  EXPECT_THAT(ids_in(items, item_state::running), ElementsAre("slow"));
  EXPECT_THAT(ids_in(items, item_state::succeeded), ElementsAre("7", "2050"));
  EXPECT_THAT(ids_in(items, item_state::failed), ElementsAre("3", "1500"));
  EXPECT_EQ(counts_of(open(true)), (store_counts{2096, 1, 2, 2}));
  release = true;
}

TEST_P(any_store, bounds_a_page_in_bytes) {
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  for (const std::string& id : numbered(3)) work.add(id, std::string(2 << 20, 'x'), blocking);
  EXPECT_EQ(items.list(blocking)->records.size(), 2U);
  EXPECT_EQ(ids_in(items), numbered(3));
}

TEST_P(any_store, put_gives_the_former_value_in_order_of_calls) {
  {
    const weir::store items = open();
    auto first = items.put("name", "one", asio::use_future);
    auto second = items.put("name", "", asio::use_future);
    auto third = items.put("name", std::nullopt, asio::use_future);
    auto fourth = items.get("name", asio::use_future);
    EXPECT_EQ(*first.get(), std::nullopt);
    EXPECT_EQ(*second.get(), "one");
    EXPECT_EQ(*third.get(), "");
    EXPECT_EQ(*fourth.get(), std::nullopt);
    static_cast<void>(items.put("name", "flushed by the close", asio::use_future));
  }
  EXPECT_EQ(*open(true).get("name", blocking), "flushed by the close");
}

TEST_P(any_store, set_result_changes_no_state_and_outlasts_a_failure) {
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  const auto keeps_output_and_fails = [&] {
    items.set_result("a", "output", blocking);
    return weir::fail("no");
  };
  EXPECT_EQ(work.run("a", "a", keeps_output_and_fails, blocking)->record.result, "output");
  items.set_result("a", "replaced", blocking);
  EXPECT_EQ(record_of(items, "a").result, "replaced");
  items.set_result("a", "printed", item_state::failed, blocking);
  items.set_result("a", "stale", item_state::pending, blocking);
  items.set_result("unknown", "nothing", blocking);
  EXPECT_EQ(record_of(items, "a"), (weir::record{"a", "a", item_state::failed, "printed", "no"}));
  EXPECT_EQ(counts_of(items), (store_counts{.failed = 1}));
}

TEST_P(any_store, read_only_refuses_writes_and_goes_on_reading) {
  EXPECT_THAT(message_of(errc::unavailable, [&] { open(true); }),
              HasSubstr(server ? "holds no state" : "does not exist"));
  EXPECT_TRUE(server ? server->call({"DBSIZE"}).integer == 0 : fs::is_empty(folder));
  open();
  const weir::store items = open(true);
  EXPECT_THAT(items.put("a", "b", blocking).error().message(), HasSubstr("read-only"));
  weir::task_queue queue;
  EXPECT_THROW((weir::durable_queue{items, queue}), std::invalid_argument);
  EXPECT_EQ(counts_of(items), store_counts{});
}

TEST_P(any_store, refuses_an_id_past_the_limit_and_stays_usable) {
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  const std::string huge((16 << 20) + 1, 'x');
  EXPECT_THAT(message_of(errc::invalid_task, [&] { work.add(huge, "", blocking); }), HasSubstr("16 MiB"));
  EXPECT_EQ(work.run(huge, "", [] {}, blocking).error().code(), errc::invalid_task);
  EXPECT_EQ(counts_of(items), store_counts{});
}

INSTANTIATE_TEST_SUITE_P(durable, any_store, testing::Values("sqlite", "redis"),
                         [](const auto& kind) { return kind.param; });

TEST_P(any_store, forgets_ended_items_by_id_and_by_age) {
  const weir::store items = open();
  weir::task_queue queue{8};
  weir::durable_queue work{items, queue};
  const std::string long_id(100, 'x');
  for (const std::string& id : numbered(1100)) run(work, id);
  work.add("", "waits", blocking);
  run(work, "bad");
  run(work, long_id);
  work.on_idle(blocking);

  const std::vector<std::pair<std::string, std::uint64_t>> cases{
      {"5", 1}, {"5", 0}, {"", 0}, {"bad", 1}, {long_id, 1}};
  for (const auto& [id, removed] : cases) EXPECT_EQ(*items.forget(id, blocking), removed) << id;
  EXPECT_EQ(ids_in(items).size(), 1100U);
  EXPECT_THAT(ids_in(items, item_state::failed), IsEmpty());
  EXPECT_EQ(*items.forget_older_than(1h, blocking), 0U);
  EXPECT_EQ(*items.forget_older_than(0s, blocking), 1099U);
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 1}));
  EXPECT_TRUE(run(work, "5").get()->ran_here);
  items.sync(blocking);
  EXPECT_THAT(ids_in(open(true)), ElementsAre("", "5"));
  EXPECT_FALSE(open(true).forget("5", blocking));
  EXPECT_THROW(static_cast<void>(items.forget_older_than(-1s, blocking)), std::invalid_argument);
  if (!server) return;
  EXPECT_EQ(server->call({"LLEN", "weir:{test}:store:1:order"}).integer, 4);
}

}  // namespace
}  // namespace durable
