// TLS, Sentinel, and servers that cannot serve yet or at all.

#include <gmock/gmock.h>

#include <deque>
#include <tuple>

#include "redis/link.hpp"
#include "shared/sharing.hpp"
#include "support/redis_hosted.hpp"

namespace {

using hosted = shared_test;

std::string what_linking_says(const std::string& url, const weir::redis_options& options = {}) {
  try {
    const weir::detail::redis::link made{{url, options}};
    return "linked";
  } catch (const std::exception& refused) {
    return refused.what();
  }
}

TEST(redis_tls, needs_a_trusted_certificate_for_that_host_and_names_what_is_wrong) {
  const weir::test::certificates ours;
  const weir::test::certificates others;
  const int port = weir::test::free_port();
  const weir::test::redis_server server{ours.server_arguments(port)};
  const std::string rest = ':' + std::to_string(port) + "?name=x";
  const std::string url = "rediss://127.0.0.1" + rest;
  const weir::redis_tls good = ours.files();
  const weir::redis_tls other = others.files();

  const std::vector<std::tuple<std::string, weir::redis_tls, std::string>> cases{
      {url, good, "linked"},
      {url, {}, "its certificate is not trusted"},
      {url, {other.cacert, good.cert, good.key}, "its certificate is not trusted"},
      {"rediss://localhost" + rest, good, "mismatch"},
      {url, {good.cacert}, "it needs a client certificate"},
      {url, {good.cacert, other.cert, other.key}, "it refused the client certificate"},
      {url, {good.cacert + ".gone"}, "ca.pem.gone: No such file"},
      {url, {good.key}, "cannot read a PEM certificate from " + good.key},
      {url, {good.cacert, good.cert}, "key, as PEM with no pass phrase, from " + good.cert},
      {url, {good.cacert, good.cert, other.key}, "key values mismatch"},
      {url, {good.cacert, "", good.key}, "needs its client certificate"},
      {"redis://127.0.0.1" + rest, {}, "rediss://"},
      {server.url(), good, "must begin with rediss"},
      {server.url().replace(0, 5, "rediss"), good, "TLS"},
  };
  for (const auto& [where, files, expected] : cases) {
    EXPECT_THAT(what_linking_says(where, {.lease = 10s, .tls = files}), HasSubstr(expected)) << where;
  }

  auto connection = weir::detail::redis::endpoint{url, {.tls = good}}.connect();
  const std::string large(3'000'000, 'x');
  EXPECT_TRUE(connection.call({"ECHO", large}).text == large);
}

TEST(redis_cluster, a_redirection_is_explained) {
  const weir::test::redis_server node{
      {"--cluster-enabled", "yes", "--cluster-port", std::to_string(weir::test::free_port())}};
  const weir::test::redis_server owner{
      {"--cluster-enabled", "yes", "--cluster-port", std::to_string(weir::test::free_port())}};
  owner.call({"CLUSTER", "ADDSLOTSRANGE", "0", "16383"});
  node.call({"CLUSTER", "MEET", "127.0.0.1", std::to_string(owner.port()),
             owner.call({"CONFIG", "GET", "cluster-port"}).elements.at(1).text});
  for (const weir::test::redis_server* each : {&node, &owner}) {
    eventually([&] { return each->call({"CLUSTER", "INFO"}).text.starts_with("cluster_state:ok"); });
  }
  const auto join_at = [](const std::string& url) {
    return weir::task_queue{{.shared = weir::redis_limit(url)}}.add([] { return 1; }).get();
  };
  EXPECT_THAT([&] { return join_at(node.url()); },
              testing::ThrowsMessage<weir::error>(HasSubstr(
                  "Redis Cluster, which keeps this name at 127.0.0.1:" + std::to_string(owner.port()))));
  EXPECT_EQ(join_at(owner.url()), 1);
}

TEST_F(hosted, a_server_that_is_loading_is_waited_for_at_the_start) {
  server.call({"EVAL", "for i = 1, 20000 do redis.call('SET', i, i) end", "0"});
  server.call({"SAVE"});
  const std::string folder = server.call({"CONFIG", "GET", "dir"}).elements.at(1).text;
  server.kill();
  const process slow{[&] {
    const char* program = weir::test::redis_program();
    execlp(program, program, "--bind", "127.0.0.1", "--port", std::to_string(server.port()).c_str(), "--dir",
           folder.c_str(), "--logfile", "log", "--key-load-delay", "5000",
           "--loading-process-events-interval-bytes", "1024", nullptr);
  }};
  eventually([&] {
    const weir::redis_options hasty{.give_up_after = 0s};
    return what_linking_says(server.url(), hasty).find("given up on after 0 s: LOADING") != std::string::npos;
  });
  const std::jthread hurries{[&] {
    await_notice("LOADING");
    server.call({"CONFIG", "SET", "key-load-delay", "0"});
  }};
  EXPECT_EQ(weir::task_queue{sharing({})}.add([] { return 1; }).get(), 1);
  EXPECT_THAT(notices(), HasSubstr("is back"));
}

TEST_F(hosted, a_distant_member_reuses_its_slot_only_while_nobody_else_waits) {
  const weir::test::delay_proxy far{server.port(), 100ms};
  const weir::shared_limit distant =
      weir::redis_limit("redis://127.0.0.1:" + std::to_string(far.port()) + "/0?name=test");
  for (const char* key : {"", "a key"}) {
    weir::task_queue queue{{.limit = 1, .paused = true, .shared = distant}};
    const std::int64_t before = count_of("evalsha");
    for (int i = 0; i < 50; ++i) queue.add([] {}, {.key = key}).detach();
    queue.resume();
    queue.on_idle(weir::blocking);
    EXPECT_LT(count_of("evalsha") - before, 50) << key;
  }

  weir::task_queue busy{{.limit = 1, .shared = distant}};
  weir::task_queue other{sharing({.limit = 1})};
  std::function<void()> again = [&] {
    seen.work(1, 50ms);
    if (seen.stage == 0) busy.add(again).detach();
  };
  busy.add(again).detach();
  eventually([&] { return seen.calls >= 3; });
  other.add([&] { seen.work(1, 50ms); }).get();
  seen.stage = 1;
  busy.on_idle(weir::blocking);
  EXPECT_EQ(seen.peak, 1);
}

TEST_F(hosted, a_policy_that_can_evict_our_keys_is_refused) {
  server.call({"CONFIG", "SET", "maxmemory-policy", "allkeys-lru"});
  EXPECT_NO_THROW(sharing({}));  // With no bound on memory, nothing is evicted.
  server.call({"CONFIG", "SET", "maxmemory", "1gb"});
  EXPECT_THAT(what_linking_says(server.url()), HasSubstr("allkeys-lru, may evict"));
  EXPECT_EQ(what_linking_says(server.url(), {.read_only = true}), "linked");

  server.call({"CONFIG", "SET", "maxmemory-policy", "volatile-lru"});
  EXPECT_EQ(what_linking_says(server.url()), "linked");  // A store's keys never expire.
  EXPECT_THAT([&] { sharing({}); }, testing::ThrowsMessage<weir::error>(HasSubstr("set that to noeviction")));
}

TEST_F(hosted, sentinels_are_asked_in_turn_and_what_is_wrong_is_named) {
  server.call({"CONFIG", "SET", "requirepass", "secret"});
  const weir::test::redis_server replica{{"--replicaof", "127.0.0.1", std::to_string(server.port())}};
  const weir::test::redis_server open{{"--sentinel"}};
  const weir::test::redis_server locked{{"--sentinel", "--requirepass", "secret"}};
  for (const weir::test::redis_server* each : {&open, &locked}) {
    each->call({"SENTINEL", "MONITOR", "main", "127.0.0.1", std::to_string(server.port()), "2"});
  }
  open.call({"SENTINEL", "MONITOR", "stale", "127.0.0.1", std::to_string(replica.port()), "2"});
  const auto at = [](const weir::test::redis_server& each) {
    return "127.0.0.1:" + std::to_string(each.port());
  };
  weir::test::redis_server gone;
  gone.kill();

  const std::vector<std::pair<std::string, std::string>> cases{
      {":secret@" + at(gone) + ',' + at(open) + "/main", "linked"},
      {":secret@" + at(locked) + "/main", "linked"},
      {at(locked) + "/main", "WEIR_REDIS_SENTINEL_PASSWORD"},
      {at(open) + "/main", "the primary at " + at(server) + ": it needs a password"},
      {at(open) + "/other", "knows no primary of that name"},
      {at(open) + "/stale", "given up on after 0 s: the primary at " + at(replica) + ": it is a replica"},
      {at(replica) + "/main", "it is no Sentinel"},
      {at(gone) + "/main", "cannot be used: the Sentinel at " + at(gone)},
  };
  for (const auto& [middle, expected] : cases) {
    EXPECT_THAT(what_linking_says("redis+sentinel://" + middle + "?name=x", {.give_up_after = 0s}),
                HasSubstr(expected));
  }
}

TEST_F(hosted, tasks_go_on_through_a_failover_and_pass_the_limit_by_no_more_than_stated) {
  weir::test::hosted_redis redis{10ms};
  const weir::redis_options how{
      .lease = 3s, .give_up_after = 5min, .on_notice = [](std::string_view) {}, .tls = redis.tls()};
  const weir::queue_options options{.limit = 3, .shared = weir::redis_limit(redis.url(), how)};
  std::deque<weir::task_queue> queues;
  for (int i = 0; i < 3; ++i) queues.emplace_back(options);
  std::vector<weir::job<void>> jobs;
  const auto add = [&](std::size_t tasks) {
    for (std::size_t i = 0; i < tasks; ++i) jobs.push_back(queues[i % 3].add([&] { seen.work(1, 20ms); }));
  };
  add(120);
  eventually([&] { return seen.calls >= 30; });
  EXPECT_LE(seen.peak, 3);
  redis.fail_over();
  add(30);
  for (weir::job<void>& each : jobs) EXPECT_TRUE(each.wait(weir::blocking));
  EXPECT_EQ(seen.calls, 150);
  EXPECT_LE(seen.peak, 2 * 3);
}

}  // namespace
