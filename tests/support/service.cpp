#include "support/service.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <queue>
#include <random>
#include <ranges>
#include <set>
#include <sstream>

#include "support/asio.hpp"

namespace simulation {
namespace {

void draw_ordinary(service& drawn, std::mt19937& random) {
  drawn.queue_limit = whole(random, 5, 20);
  drawn.latency_spread = random() % 4 == 0 ? 0 : between(random, 0, 0.5);
  if (drawn.is.type == limiter::at_once) {
    drawn.allowed = whole(random, 2, drawn.queue_limit);  // A higher cap would never be met.
    drawn.latency = between(random, 0.02, 0.5);
  } else {
    drawn.allowed = whole(random, 10, 100);
    drawn.burst = random() % 2 == 0 ? drawn.allowed : whole(random, 1, drawn.allowed);
    drawn.offset = random() % 4 == 0 ? 0 : between(random, 0, 1);
    drawn.latency = between(random, 0.005, 0.25);
  }
}

void draw_mixed_windows(service& drawn, std::mt19937& random) {
  drawn.queue_limit = whole(random, 5, 16);
  drawn.latency_spread = between(random, 0, 0.5);
  if (drawn.is.type == limiter::at_once) {
    drawn.allowed = whole(random, 2, 10);
    drawn.latency = between(random, 0.1, 0.5);
    drawn.queue_limit += drawn.allowed / 2;
  } else {
    drawn.window = std::array{1.0, 1.0, 1.0, 2.0, 5.0, 10.0}.at(random() % 6);
    drawn.allowed = whole(random, 5, 50);
    drawn.burst = whole(random, 1, drawn.allowed);
    drawn.offset = between(random, 0, drawn.window);
    drawn.latency = between(random, 0.01, 0.25);
  }
}

class limits {
 public:
  explicit limits(const service& rules) : rules_(rules), tokens_(rules.burst), random_(rules.seed) {}

  /// How long a request would have to be put off to be accepted.
  double wait_at(double now) {
    while (!ends_.empty() && *ends_.begin() <= now + hair) ends_.erase(ends_.begin());
    const double wait =
        std::max({own_wait_at(now), wait_for_place(rules_.also_at_once, now), banned_until_ - now});
    return wait > hair ? wait : 0;
  }

  void punish(double now) {
    if (banned_until_ <= now + hair) banned_until_ = now + rules_.penalty;
  }

  /// Returns the latency.
  double accept(double now) {
    tokens_ = tokens_at(now) - 1;
    starts_.push_back(now);
    const double latency =
        rules_.latency * (1 + between(random_, -rules_.latency_spread, rules_.latency_spread));
    ends_.insert(now + latency);
    return latency;
  }

 private:
  [[nodiscard]] int allowed() const {
    if (starts_.size() < tasks / 2 || rules_.is.midway == change::none) return rules_.allowed;
    return rules_.is.midway == change::halves ? rules_.allowed / 2 : rules_.allowed * 2;
  }

  [[nodiscard]] double tokens_at(double now) const {
    if (starts_.empty()) return tokens_;
    return std::min<double>(rules_.burst, tokens_ + ((now - starts_.back()) * allowed() / rules_.window));
  }

  [[nodiscard]] double wait_for_place(int places, double now) const {
    if (places == 0 || std::ssize(ends_) < places) return 0;
    return *std::prev(ends_.end(), places) - now;
  }

  [[nodiscard]] double own_wait_at(double now) const {
    if (rules_.is.type == limiter::at_once) return wait_for_place(allowed(), now);
    if (rules_.is.type == limiter::token_bucket) return (1 - tokens_at(now)) * rules_.window / allowed();
    if (std::ssize(starts_) < allowed()) return 0;
    const double oldest = *(starts_.end() - allowed());
    if (rules_.is.type != limiter::fixed_window) return oldest + rules_.window - now;
    const double edge = (std::floor((oldest + rules_.offset + hair) / rules_.window) + 1) * rules_.window;
    return edge - rules_.offset - now;
  }

  service rules_;
  double tokens_;
  double banned_until_ = 0;
  std::vector<double> starts_;
  std::multiset<double> ends_;
  std::mt19937 random_;
};

double ideal_time(const service& rules) {
  limits other_side{rules};
  std::priority_queue<double, std::vector<double>, std::greater<>> slots_free_at;
  for (int slot = 0; slot < rules.queue_limit; ++slot) slots_free_at.push(0);
  double now = 0;
  double end = 0;
  for (int task = 0; task < tasks; ++task) {
    now = std::max(now, slots_free_at.top());
    slots_free_at.pop();
    while (other_side.wait_at(now) > 0) now += other_side.wait_at(now);
    const double done = now + other_side.accept(now) + (2 * rules.transit);
    slots_free_at.push(done);
    end = std::max(end, done);
  }
  return end;
}

// The usual baseline: halve the rate at each signal, and add one call a second in each second.
class aimd {
 public:
  explicit aimd(weir::task_queue& queue) : queue_(&queue) {}

  void note_success() {
    ++successes_;
    if (rate_ > 0) set_rate(rate_ + (1 / std::max(rate_, 1.0)));
  }

  void note_refusal(double called_at, double now) {
    if (called_at < last_cut_) return;
    last_cut_ = now + hair;
    set_rate(std::max((rate_ > 0 ? rate_ : successes_ / std::max(now, 1.0)) / 2, 0.1));
  }

 private:
  void set_rate(double rate) {
    rate_ = rate;
    queue_->set_rates({{1, seconds{1 / rate}}});
  }

  weir::task_queue* queue_;
  double rate_ = 0;
  double successes_ = 0;
  double last_cut_ = 0;
};

weir::failure refusal(const service& rules, double wait) {
  if (rules.only_wait > 0) return weir::throttled(seconds{rules.only_wait});
  if (rules.wait == stated_wait::none) return weir::throttled();
  return weir::throttled(seconds{rules.wait == stated_wait::exact ? wait : std::ceil(wait - hair)});
}

}  // namespace

std::string kind::name() const {
  constexpr std::array types{"sliding window", "fixed window", "token bucket", "cap at once",
                             "penalty period"};
  constexpr std::array changes{"", " that halves", " that doubles"};
  return std::string{types.at(static_cast<std::size_t>(type))} + changes.at(static_cast<std::size_t>(midway));
}

std::string name_of(stated_wait wait) {
  return std::array{"exact", "whole seconds", "none"}.at(static_cast<std::size_t>(wait));
}

std::string name_of(spread range) {
  constexpr std::array names{"ordinary",    "mixed windows", "minute windows", "two limits",
                             "large queue", "network",       "one wait"};
  return names.at(static_cast<std::size_t>(range));
}

std::string service::describe() const {
  std::ostringstream text;
  text << is.name() << ", wait " << name_of(wait) << ", seed " << seed << ": " << allowed << " per " << window
       << " s, burst " << burst << ", penalty " << penalty << ", latency " << latency << " (refusal "
       << refusal_latency << "), queue limit " << queue_limit;
  if (also_at_once != 0) text << ", and " << also_at_once << " at once";
  if (transit > 0) text << ", transit " << transit;
  if (only_wait > 0) text << ", always stating " << only_wait;
  return text.str();
}

service draw_service(spread range, kind is, stated_wait wait, unsigned seed) {
  std::mt19937 random{seed};
  service drawn{.is = is, .wait = wait, .seed = seed};
  if (range == spread::mixed_windows) {
    draw_mixed_windows(drawn, random);
  } else {
    draw_ordinary(drawn, random);
  }
  if (range == spread::minute_windows) {
    drawn.window = 60;
    drawn.allowed *= 3;
    drawn.offset *= 60;
  }
  if (range == spread::two_limits) drawn.also_at_once = whole(random, 2, 10);
  if (range == spread::large_queue) drawn.queue_limit = 50;
  if (range == spread::network) drawn.transit = between(random, 0.001, 0.03);
  if (range == spread::one_wait) drawn.only_wait = std::array{0.05, 0.1, 0.25, 0.5, 1.0}.at(random() % 5);
  if (is.type == limiter::penalty) drawn.penalty = drawn.window * between(random, 1, 3);
  drawn.refusal_latency = drawn.latency * (random() % 2 == 0 ? 1 : 0.1);
  return drawn;
}

outcome run_against(const service& other_side, client kind_of_client) {
  asio::io_context io;
  weir::virtual_time time{io};
  weir::queue_options options{.limit = other_side.queue_limit};
  options.throttle.adaptive = kind_of_client != client::aimd;
  weir::task_queue queue{io, options};

  limits server{other_side};
  outcome seen;
  aimd baseline{queue};
  std::mt19937 random{other_side.seed};
  const auto transit = [&] { return other_side.transit * between(random, 0.5, 1.5); };
  const auto request = [&](int /*id*/) -> asio::awaitable<weir::result<void>> {
    if (other_side.transit > 0) co_await weir::sleep(seconds{transit()});
    const double now = seconds{time.elapsed()}.count();
    if (server.wait_at(now) == 0) {
      co_await weir::sleep(seconds{server.accept(now) + transit()});
      ++seen.succeeded;
      if (kind_of_client == client::aimd) baseline.note_success();
      co_return weir::result<void>{};
    }
    ++seen.refused;
    server.punish(now);
    const double wait = server.wait_at(now);
    co_await weir::sleep(seconds{other_side.refusal_latency + transit()});
    if (kind_of_client == client::aimd) baseline.note_refusal(now, seconds{time.elapsed()}.count());
    co_return refusal(other_side, wait);
  };
  queue.map(std::views::iota(0, tasks), request, asio::detached);
  time.run();
  seen.ideal_seconds = ideal_time(other_side);
  seen.times_ideal = seconds{time.elapsed()}.count() / seen.ideal_seconds;
  return seen;
}

}  // namespace simulation
