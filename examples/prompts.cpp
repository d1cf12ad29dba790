// 300 prompts for a model that allows 100 calls and 30,000 tokens a minute. Time is simulated.

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

constexpr std::int64_t longest_answer = 200;  // In tokens.

struct answer {
  std::string text;
  std::int64_t tokens;
};

std::int64_t tokens_in(const std::string& prompt) { return std::ssize(prompt) / 4; }

// Stands in for the request.
asio::awaitable<answer> ask_model(const std::string& prompt) {
  co_await weir::sleep(2s);
  answer given{"a summary", tokens_in(prompt) + 50};
  co_return given;
}

asio::awaitable<answer> ask(const std::string& prompt, weir::attempt& now) {
  answer given = co_await ask_model(prompt);
  now.set_cost(given.tokens);  // The rest of the estimate is free for other prompts.
  co_return given;
}

weir::item_options estimate(const std::string& prompt) {
  return {.cost = tokens_in(prompt) + longest_answer};
}

asio::awaitable<void> summarise_all() {
  std::vector<std::string> prompts(300);
  for (std::size_t i = 0; i < prompts.size(); ++i) prompts[i].assign(400 * (1 + (i % 6)), 'x');

  const weir::queue_options limits{.limit = 16, .rates = {{100, 1min}}, .cost_rates = {{30'000, 1min}}};
  weir::task_queue queue{co_await asio::this_coro::executor, limits};
  const auto answers = co_await queue.map(prompts, weir::with_options(ask, estimate));

  std::int64_t tokens = 0;
  for (const weir::result<answer>& each : answers) tokens += each->tokens;
  std::cout << answers.size() << " answers, " << tokens << " tokens\n";
}

}  // namespace

int main() {
  asio::io_context io;
  weir::virtual_time time{io};
  auto done = asio::co_spawn(io, summarise_all(), asio::use_future);
  time.run();
  done.get();
  std::cout << "took " << std::chrono::floor<std::chrono::minutes>(time.elapsed()).count() << " minutes\n";
}
