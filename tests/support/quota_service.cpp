#include "support/quota_service.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <ranges>
#include <sstream>
#include <utility>
#include <vector>

#include "support/asio.hpp"
#include "support/draw.hpp"

namespace simulation {
namespace {

// Times are in seconds.
struct quota_rules {
  counting way = counting::fixed_window;
  double window = 1;
  double offset = 0;  // Of a fixed window's edges.
  int calls = 0;
  int tokens = 0;  // Or 0.
  double latency = 0;
  double transit = 0;
  bool measures_reset_on_arrival = false;  // Otherwise as it replies.
  int queue_limit = 0;
};

quota_rules draw_quota(counting way, setting of_run, std::mt19937& random) {
  quota_rules drawn{.way = way, .window = std::array{1.0, 10.0, 60.0}.at(random() % 3)};
  drawn.offset = between(random, 0, drawn.window);
  drawn.calls = whole(random, 20, 100);
  if (of_run >= setting::tokens_told) drawn.tokens = drawn.calls * whole(random, 35, 70);
  drawn.latency = drawn.window * between(random, 0.002, 0.03);
  drawn.transit = between(random, 0.001, 0.01);
  drawn.measures_reset_on_arrival = random() % 2 == 0;
  drawn.queue_limit = whole(random, 5, 20);
  return drawn;
}

// One quota, as the service counts it.
class counter {
 public:
  counter(const quota_rules& rules, double limit) : rules_(rules), limit_(limit) {}

  void advance(double now) {
    if (rules_.way == counting::bucket) {
      used_ = std::max(used_ - ((now - now_) * limit_ / rules_.window), 0.0);
    }
    now_ = now;
    for (; !spent_.empty() && spent_.front().first <= now + hair; spent_.pop_front()) {
      used_ -= spent_.front().second;
    }
  }

  [[nodiscard]] double wait_for(double cost) const {
    double lacking = used_ + cost - limit_;
    if (lacking <= hair) return 0;
    if (rules_.way == counting::bucket) return std::max(lacking * rules_.window / limit_, hair);
    return std::ranges::find_if(spent_, [&](const auto& each) { return (lacking -= each.second) <= hair; })
               ->first -
           now_;
  }

  void spend(double cost) {
    used_ += cost;
    if (rules_.way == counting::fixed_window) {
      spent_.emplace_back(next_edge(), cost);
    } else if (rules_.way != counting::bucket) {
      spent_.emplace_back(now_ + rules_.window, cost);
    }
  }

  /// As it reads `delay` later.
  [[nodiscard]] weir::quota state(bool of_cost, double delay) const {
    return {.remaining = static_cast<int>(limit_ - used_ + hair),
            .reset = seconds{std::max(reset() - delay, 0.0)},
            .limit = static_cast<int>(limit_),
            .refills = rules_.way == counting::bucket,
            .of_cost = of_cost};
  }

 private:
  [[nodiscard]] double next_edge() const {
    return ((std::floor((now_ + rules_.offset + hair) / rules_.window) + 1) * rules_.window) - rules_.offset;
  }

  [[nodiscard]] double reset() const {
    if (rules_.way == counting::bucket) return used_ * rules_.window / limit_;
    if (spent_.empty()) return 0;
    return (rules_.way == counting::sliding_window_by_oldest ? spent_.front() : spent_.back()).first - now_;
  }

  quota_rules rules_;
  double limit_;
  double used_ = 0;
  double now_ = -1000;
  std::deque<std::pair<double, double>> spent_;  // When each cost comes back.
};

struct quota_server {
  quota_server(const quota_rules& rules, double share)
      : calls(rules, std::floor(rules.calls * share)),
        tokens(rules, rules.tokens != 0 ? rules.tokens : 1e9) {}

  /// Takes the call and gives 0, or else gives how long it must wait.
  double take(double now, int cost) {
    calls.advance(now);
    tokens.advance(now);
    const double wait = std::max(calls.wait_for(1), tokens.wait_for(cost));
    if (wait > 0) return wait;
    calls.spend(1);
    tokens.spend(cost);
    return 0;
  }

  counter calls;
  counter tokens;
};

double ideal_seconds(const quota_rules& rules, double share, const std::vector<int>& costs) {
  quota_server server{rules, share};
  std::priority_queue<double, std::vector<double>, std::greater<>> slots_free_at;
  for (int slot = 0; slot < rules.queue_limit; ++slot) slots_free_at.push(0);
  const double round_trip = rules.latency + (2 * rules.transit);
  double now = 0;
  for (const int cost : costs) {
    now = std::max(now, slots_free_at.top());
    slots_free_at.pop();
    double wait = 0;
    while ((wait = server.take(now, cost)) > 0) now += wait;
    slots_free_at.push(now + round_trip);
  }
  return now + round_trip;
}

std::string describe(const quota_rules& rules, unsigned seed) {
  std::ostringstream text;
  text << name_of(rules.way) << ", seed " << seed << ": " << rules.calls << " calls and " << rules.tokens
       << " tokens in " << rules.window << " s, latency " << rules.latency << ", transit " << rules.transit
       << (rules.measures_reset_on_arrival ? ", reset from arrival" : "") << ", queue limit "
       << rules.queue_limit;
  return text.str();
}

class quota_run {
 public:
  quota_run(counting way, setting of_run, unsigned seed)
      : setting_(of_run), random_(seed), rules_(draw_quota(way, of_run, random_)) {
    seen_.service = describe(rules_, seed);
  }

  quota_outcome run() {
    weir::queue_options options{.limit = rules_.queue_limit};
    if (setting_ == setting::tokens_told) {
      // A call may reach the service sooner after its start than the one before did.
      const seconds window{rules_.window + rules_.transit};
      options.rates = {{rules_.calls, window}};
      options.cost_rates = {{rules_.tokens, window}};
    }
    weir::task_queue queue{io_, options};
    std::vector<int> costs(tasks, 1);
    for (int& cost : costs) {
      if (rules_.tokens != 0) cost = whole(random_, 1, 100);
      const int stated = setting_ == setting::tokens_unknown ? 1 : cost;
      queue.add([this, cost](weir::attempt& now) { return request(now, cost); }, {.cost = stated}).detach();
    }
    time_.run();
    const double share = setting_ == setting::beside_another_client ? 2.0 / 3 : 1;
    seen_.times_ideal = now() / ideal_seconds(rules_, share, costs);
    return seen_;
  }

 private:
  [[nodiscard]] double now() const { return seconds{time_.elapsed()}.count(); }
  double varied(double mean) { return mean * between(random_, 0.5, 1.5); }

  void let_the_other_client_call() {
    while (setting_ == setting::beside_another_client && next_other_call_ <= now()) {
      server_.take(next_other_call_, 1);
      next_other_call_ += between(random_, 0, 2) * 3 * rules_.window / rules_.calls;
    }
  }

  asio::awaitable<weir::result<void>> request(weir::attempt& attempt, int cost) {
    const bool counts = has_replied_;
    co_await weir::sleep(seconds{varied(rules_.transit)});
    let_the_other_client_call();
    const double wait = server_.take(now(), cost);
    const double latency = wait > 0 ? 0 : varied(rules_.latency);
    const double delay = rules_.measures_reset_on_arrival ? 0 : latency;
    const weir::quota calls = server_.calls.state(false, delay);
    const weir::quota tokens = server_.tokens.state(true, delay);
    co_await weir::sleep(seconds{latency + varied(rules_.transit)});

    has_replied_ = true;
    if (setting_ != setting::tokens_told) attempt.report(calls);
    if (setting_ > setting::tokens_told) attempt.report(tokens);
    if (wait == 0) {
      ++seen_.succeeded;
      co_return weir::result<void>{};
    }
    if (counts) ++seen_.refused;
    co_return weir::throttled(seconds{wait});
  }

  setting setting_;
  std::mt19937 random_;
  quota_rules rules_;
  quota_server server_{rules_, 1};
  double next_other_call_ = -2 * rules_.window;
  bool has_replied_ = false;
  quota_outcome seen_;
  asio::io_context io_;
  weir::virtual_time time_{io_};
};

}  // namespace

std::string name_of(counting way) {
  constexpr std::array names{"fixed window", "sliding window", "sliding window, reset by its oldest call",
                             "bucket"};
  return names.at(static_cast<std::size_t>(way));
}

std::string name_of(setting of_run) {
  constexpr std::array names{"states its quota", "another client spends a third", "tokens, all told",
                             "tokens, costs told", "tokens, nothing told"};
  return names.at(static_cast<std::size_t>(of_run));
}

quota_outcome run_against_quota(counting way, setting of_run, unsigned seed) {
  return quota_run{way, of_run, seed}.run();
}

outage_outcome run_through_outage(unsigned seed) {
  std::mt19937 random{seed};
  const int limit = whole(random, 2, 20);
  const double latency = between(random, 0.05, 1);
  const double time_to_fail = between(random, 0.001, 3);
  const double leaves = between(random, 0, 2);
  const double returns = leaves + between(random, 55, 65);

  asio::io_context io;
  weir::virtual_time time{io};
  weir::task_queue queue{io, limit};
  outage_outcome seen{.failed = tasks, .probes = -limit};
  int served_at_once = 0;
  std::optional<double> recovered;
  const auto request = [&](int /*id*/) -> asio::awaitable<weir::result<void>> {
    const double now = seconds{time.elapsed()}.count();
    if (now >= leaves && now < returns) {
      ++seen.probes;
      co_await weir::sleep(seconds{time_to_fail});
      co_return weir::outage("no route");
    }
    if (++served_at_once == limit && now >= returns && !recovered) recovered = now;
    co_await weir::sleep(seconds{latency * between(random, 0.5, 1.5)});
    --served_at_once;
    --seen.failed;
    co_return weir::result<void>{};
  };
  queue.map(std::views::iota(0, tasks), request, asio::detached);
  time.run();
  seen.seconds_to_recover = recovered.value_or(seconds{time.elapsed()}.count()) - returns;
  return seen;
}

}  // namespace simulation
