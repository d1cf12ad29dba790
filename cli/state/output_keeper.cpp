#include "state/output_keeper.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "state/digest.hpp"

namespace cli {
namespace {

// With the attempt's start, so that a worker that has lost the item cannot touch its successor's.
std::string name_of_piece(const item& input, const outcome& ended, std::size_t index) {
  return fmt::format("weir.output/{}/{}/{}", digest_of(id_of(input)),
                     ended.started.time_since_epoch().count(), index);
}

std::string name_of_heir(const item& input, int generation) {
  return fmt::format("weir.heir/{}/{}", digest_of(id_of(input)), generation);
}

struct success_forgotten : std::runtime_error {
  success_forgotten() : runtime_error("Redis has gone back to older data; run the same line again") {}
};

}  // namespace

output_keeper::output_keeper(const weir::store& items, std::optional<clock::duration> patience)
    : store_(items), patience_(patience), own_name_(std::random_device{}()) {}

asio::awaitable<unprinted_output> output_keeper::keep(const item& input, const outcome& ended) {
  const attempt& last = ended.last;
  if (std::max(last.out.size(), last.err.size()) <= most_output_stored) {
    co_return unprinted_output{.keeper = own_name_};
  }
  const unprinted_output kept{last.out.pieces(), last.err.pieces(), own_name_};
  std::string scratch;
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    std::optional<std::string> piece{at < kept.out_pieces ? last.out.piece(at, scratch)
                                                          : last.err.piece(at - kept.out_pieces, scratch)};
    (co_await store_.put(name_of_piece(input, ended, at), std::move(piece))).value();
  }
  co_return kept;
}

asio::awaitable<std::optional<unprinted_output>> output_keeper::recover(const item& input, outcome& into,
                                                                        std::function<bool()> gives_up) {
  if (forgotten_.contains(id_of(input))) co_return std::nullopt;
  std::optional<stored_outcome> stored = co_await inherit(input, std::move(gives_up));
  if (!stored || !recovered_.insert(id_of(input)).second) co_return std::nullopt;
  into = std::move(stored->ended);
  const unprinted_output kept = *stored->unprinted;
  if (std::exchange(into.is_truncated, false)) {
    into.last.out = {};
    into.last.err = {};
  }
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    const auto piece = co_await store_.get(name_of_piece(input, into, at));
    if (!*piece) co_return std::nullopt;  // Its keeper was only slow.
    (at < kept.out_pieces ? into.last.out : into.last.err).append(**piece);
  }
  co_return kept;
}

asio::awaitable<bool> output_keeper::is_still_ours(const item& input, std::function<bool()> gives_up) try {
  if (!patience_) co_return true;
  const std::optional<stored_outcome> stored = co_await inherit(input, std::move(gives_up));
  co_return stored.has_value();
} catch (const success_forgotten&) {
  forgotten_.insert(id_of(input));
  co_return true;  // Ours is the only copy.
}

// All items before it have been printed, so a keeper that lives prints it at once. But one that is taken for
// dead may only be slow. So whoever would print it, the keeper too, first signs as its heir. Those who come
// later wait, and if the heir does not print it either, they sign for the next generation.
asio::awaitable<std::optional<stored_outcome>> output_keeper::inherit(const item& input,
                                                                      std::function<bool()> gives_up) {
  using namespace std::chrono_literals;
  wakeup timer{co_await asio::this_coro::executor};
  const std::optional<std::string> signature = "";
  bool is_heir = !patience_;
  int generations = 0;
  clock::time_point since = clock::now();
  for (auto pause = 1ms;; pause = std::min(2 * pause, 50ms)) {
    const auto found = co_await store_.find(id_of(input));
    if (!*found || (*found)->state != weir::item_state::succeeded) throw success_forgotten{};
    std::optional<stored_outcome> stored = decode((*found)->result);
    if (!stored || !stored->unprinted) break;
    if (is_heir) {
      if (patience_) generations_[id_of(input)] = generations;
      co_return stored;
    }

    const bool is_overdue = clock::now() - since > *patience_;
    const std::uint32_t keeper = stored->unprinted->keeper;
    if (generations == 0 && (is_overdue || (*found)->is_from_earlier_run)) dead_keepers_.insert(keeper);
    if (is_overdue || (generations == 0 && (keeper == own_name_ || dead_keepers_.contains(keeper)))) {
      is_heir = !(co_await store_.put(name_of_heir(input, generations), signature))->has_value();
      ++generations;
      since = clock::now();
      continue;  // An earlier heir may have come and gone.
    }
    if (gives_up()) break;
    co_await timer.wait(clock::now() + pause);
  }
  if (is_heir) co_await erase_heirs(input, generations);
  co_return std::nullopt;
}

asio::awaitable<void> output_keeper::erase_heirs(const item& input, int generations) {
  const std::optional<std::string> nothing;
  for (int each = 0; each < generations; ++each) {
    (co_await store_.put(name_of_heir(input, each), nothing)).value();
  }
}

asio::awaitable<void> output_keeper::note_printed(const item& input, const outcome& ended,
                                                  unprinted_output kept) {
  co_await store_.set_result(id_of(input), encode(ended, std::nullopt), weir::item_state::succeeded);
  recovered_.erase(id_of(input));
  if (const auto won = generations_.extract(id_of(input))) co_await erase_heirs(input, won.mapped());
  const std::optional<std::string> nothing;
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    (co_await store_.put(name_of_piece(input, ended, at), nothing)).value();
  }
}

}  // namespace cli
