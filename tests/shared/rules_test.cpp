// One table of cases for both implementations of a shared limit's rules: the local one, in C++, and
// limit.lua. Windows and pauses are an hour long, or over at once, so no case depends on the machine's speed.

#include <deque>
#include <optional>

#include "local/limit_state.hpp"
#include "redis/limit_protocol.hpp"
#include "shared/sharing.hpp"

namespace {

using weir::detail::limit_decision;
using weir::detail::limit_request;
using weir::detail::redis::limit_protocol;
using holding = limit_request::holding;

struct exchange_case {
  std::int64_t member;
  limit_request request;
  /// A letter for each want: `g`ranted, its `k`ey is held, or it is in `l`ine.
  std::string expected;
};

struct rules_case {
  std::string name;
  weir::queue_options limits;
  std::vector<exchange_case> exchanges;
};

exchange_case asks(std::int64_t member, std::vector<holding> holdings, std::vector<limit_request::want> wants,
                   std::string expected) {
  return {member, {std::move(holdings), std::move(wants)}, std::move(expected)};
}

std::vector<rules_case> rules_cases() {
  const holding none{};
  const holding of_a{.key = "a"};
  const holding of_b{.key = "b"};
  const limit_request::want one{0, 1};
  return {{"weights fill the limit, and nothing passes a task that waits",
           {.limit = 3},
           {asks(1, {none}, {{0, 2}, {0, 2}, one}, "gll"), asks(2, {none}, {one}, "l"),
            asks(1, {none}, {{0, 2}}, "g"), asks(2, {none}, {one, one}, "gl")}},
          {"members take turns",
           {.limit = 1},
           {asks(1, {none}, {one, one}, "gl"), asks(2, {none}, {one}, "l"), asks(1, {none}, {one, one}, "gl"),
            asks(1, {none}, {one}, "l"), asks(2, {none}, {one}, "g")}},
          {"a member that wants nothing leaves the line",
           {.limit = 1},
           {asks(1, {none}, {one}, "g"), asks(2, {none}, {one}, "l"), asks(2, {none}, {}, ""),
            asks(1, {none}, {one}, "g")}},
          {"grants and calls count against a rate, and a grant that is given back does not",
           {.limit = 9, .rates = {{3, 1h}}},
           {asks(1, {none}, {one, one}, "gg"), asks(2, {none}, {one, one}, "gl"),
            asks(1, {{.new_calls = 1}}, {}, ""), asks(2, {{.new_calls = 1}}, {one, one}, "gl")}},
          {"calls leave a window",
           {.limit = 9, .rates = {{1, 1ms}, {3, 1h}}, .cost_rates = {{5, 1ms}}},
           {asks(1, {{.new_calls = 1, .new_cost = 5}}, {}, ""), asks(2, {none}, {one, one}, "gl")}},
          {"a key's limit and rate let other keys pass",
           {.limit = 9, .per_key_limit = 1, .per_key_rates = {{2, 1h}}},
           {asks(1, {none, of_a}, {{1, 1}}, "g"), asks(2, {none, of_a, of_b}, {{1, 1}, {2, 1}, one}, "kgg"),
            asks(1, {none, {.key = "a", .new_calls = 2}}, {}, ""), asks(2, {none, of_a}, {{1, 1}}, "k")}},
          {"a task heavier than its key's limit runs alone",
           {.limit = 9, .per_key_limit = 2},
           {asks(1, {none, of_a}, {{1, 3}, {1, 1}}, "gk")}},
          {"a pause holds one key, or all",
           {.limit = 9},
           {asks(1, {none, {.key = "a", .pause = 1h}}, {}, ""),
            asks(2, {none, of_a, of_b}, {{1, 1}, {2, 1}}, "kg"), asks(1, {{.pause = 1h}}, {}, ""),
            asks(2, {none}, {one}, "l")}},
          {"costs count from their grants, and a dear task is not passed",
           {.limit = 9, .cost_rates = {{100, 1h}}},
           {asks(1, {none}, {{0, 1, 60}}, "g"), asks(2, {none}, {{0, 1, 50}}, "l"),
            asks(3, {none}, {{0, 1, 10}}, "l"), asks(1, {{.new_calls = 1, .new_cost = 60}}, {}, ""),
            asks(2, {none}, {{0, 1, 40}, one}, "gl")}},
          {"a refund frees what was not spent, and no more",
           {.limit = 9, .cost_rates = {{100, 1h}}},
           {asks(1, {{.new_calls = 1, .new_cost = 90}}, {}, ""),
            asks(1, {{.refund = 70, .refund_age = 1min}}, {}, ""), asks(2, {none}, {{0, 1, 80}, one}, "gl")}},
          {"each key has its own costs",
           {.limit = 9, .per_key_cost_rates = {{10, 1h}}},
           {asks(1, {none, {.key = "a", .new_calls = 1, .new_cost = 6}}, {}, ""),
            asks(2, {none, of_a, of_b}, {{1, 1, 5}, {2, 1, 10}}, "kg")}}};
}

std::string in_letters(const std::vector<limit_decision>& decisions) {
  std::string letters;
  for (const limit_decision each : decisions) {
    letters += std::string_view{"gkl"}.at(static_cast<std::size_t>(each));
  }
  return letters;
}

// Each exchange is decided by a new copy of the state, from the summary of the last.
TEST(shared_rules, hold_in_the_local_limit) {
  for (const rules_case& each : rules_cases()) {
    std::vector<weir::detail::local::limit_change> summary;
    weir::detail::instant now = 1h;
    for (const exchange_case& step : each.exchanges) {
      weir::detail::local::limit_state state{each.limits};
      for (const auto& change : summary) state.apply(change);
      now += 2ms;
      EXPECT_EQ(in_letters(state.decide(step.member, step.request, now).decisions), step.expected)
          << each.name;
      summary = state.summary(now);
    }
  }
}

class shared_script : public shared_test {
 protected:
  struct member {
    member(const weir::detail::redis::endpoint& where, const weir::queue_options& limits)
        : protocol(where, limits), requests(where.connect()), subscriber(where.connect()) {
      subscriber.call({"SUBSCRIBE", protocol.channel()});
      protocol.send(requests, protocol.make_request(limit_protocol::action::join, {{holding{}}, {}}));
    }

    /// Sent twice, as after a cut connection. That must change nothing more, unless it has wants.
    std::string ask(const limit_request& request) {
      const auto made = protocol.make_request(limit_protocol::action::update, request);
      if (request.wants.empty()) protocol.send(requests, made);
      return in_letters(protocol.send(requests, made).decisions);
    }

    limit_protocol protocol;
    weir::detail::redis::connection requests;
    weir::detail::redis::connection subscriber;
  };

  /// Gives the decisions, unless the machine was so slow that a member may have lost its place.
  std::optional<std::vector<std::string>> play(const rules_case& played) {
    server.call({"FLUSHALL"});
    const weir::detail::redis::endpoint where{server.url(), {}};
    std::deque<member> members;
    for (int i = 0; i < 3; ++i) members.emplace_back(where, played.limits);
    const moment began = real_time();
    std::vector<std::string> decisions;
    for (const exchange_case& step : played.exchanges) {
      std::this_thread::sleep_for(2ms);
      decisions.push_back(members.at(static_cast<std::size_t>(step.member - 1)).ask(step.request));
    }
    return real_time() - began < 400ms ? std::optional{decisions} : std::nullopt;
  }

  // What weir 1.0.0 left after one call under these limits, with its times moved to the present.
  void write_version_1(bool is_member_alive) {
    const std::string script = R"(
      local now = redis.call('TIME')[1] * 1e6
      local expiry, roster = now + ARGV[1], 'weir:{test}:limit'
      redis.call('HSET', roster, 'version', '1', 'limits', 'limit 2, rates 2 per 3600 s', 'born', now - 1e6,
                 'lease', '15000000', 'kept', now + 3615e6, 'member:e84a38ddbb43e4011f58', cmsgpack.pack(expiry, 3))
      redis.call('SET', roster .. ':gate:',
                 cmsgpack.pack(0, {e84a38ddbb43e4011f58 = {expiry = expiry, reserved = 0, weight = 1}}, {}))
      redis.call('ZADD', roster .. ':starts:', now - 1e6, 'e84a38ddbb43e4011f58:3:1'))";
    server.call({"EVAL", script, "0", is_member_alive ? "3600000000" : "-1"});
  }
};

TEST_F(shared_script, keeps_the_same_rules) {
  for (const rules_case& each : rules_cases()) {
    std::optional<std::vector<std::string>> decisions;
    eventually([&] { return (decisions = play(each)).has_value(); });
    for (std::size_t step = 0; step < each.exchanges.size(); ++step) {
      EXPECT_EQ(decisions->at(step), each.exchanges[step].expected) << each.name << ", step " << step;
    }
  }
}

TEST_F(shared_script, takes_over_the_calls_of_version_1) {
  write_version_1(false);
  member ours{{server.url(), {}}, {.limit = 2, .rates = {{2, 1h}}}};
  EXPECT_EQ(ours.ask({{holding{}}, {{0, 2}}}), "g");
  EXPECT_EQ(ours.ask({{holding{.new_calls = 1}}, {{0, 1}}}), "l");
  EXPECT_EQ(server.call({"HGET", "weir:{test}:limit", "version"}).text, "2");
}

TEST_F(shared_script, refuses_to_share_with_a_live_member_of_version_1) {
  write_version_1(true);
  const auto join = [&] { const weir::task_queue queue{sharing({.limit = 2, .rates = {{2, 1h}}})}; };
  EXPECT_THAT(join, testing::ThrowsMessage<weir::error>(HasSubstr("in use by weir 1.0")));
  EXPECT_EQ(server.call({"HGET", "weir:{test}:limit", "version"}).text, "1");
}

}  // namespace
