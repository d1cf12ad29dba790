#include "state/waiting_output.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>
#include <asio/detached.hpp>

#include "state/digest.hpp"

namespace cli {
namespace {

// The attempt's start is in the name, so that a worker that has lost the item cannot touch the next one's.
std::string name_of_piece(const item& input, const outcome& ended, std::size_t index) {
  return fmt::format("weir.output/{}/{}/{}", digest_of(id_of(input)),
                     ended.started.time_since_epoch().count(), index);
}

std::string name_of_lock(const item& input, int number) {
  return fmt::format("weir.heir/{}/{}", digest_of(id_of(input)), number);
}

std::string name_of_dispute(std::uint32_t owner) { return fmt::format("weir.dispute/{}", owner); }

struct success_forgotten : std::runtime_error {
  success_forgotten() : runtime_error("Redis has gone back to older data; run the same line again") {}
};

}  // namespace

waiting_output::waiting_output(const weir::store& items, std::optional<clock::duration> lease,
                               std::int64_t most_unmarked)
    : store_(items), lease_(lease), most_unmarked_(most_unmarked), own_name_(std::random_device{}()) {}

asio::awaitable<unprinted_output> waiting_output::store(const item& input, const outcome& ended) {
  const attempt& last = ended.last;
  if (std::max(last.out.size(), last.err.size()) <= most_output_stored) {
    co_return unprinted_output{.owner = own_name_};
  }
  const unprinted_output stored{last.out.pieces(), last.err.pieces(), own_name_};
  std::string scratch;
  for (std::size_t at = 0; at < stored.out_pieces + stored.err_pieces; ++at) {
    std::optional<std::string> piece{at < stored.out_pieces
                                         ? last.out.piece(at, scratch)
                                         : last.err.piece(at - stored.out_pieces, scratch)};
    (co_await store_.put(name_of_piece(input, ended, at), std::move(piece))).value();
  }
  co_return stored;
}

asio::awaitable<bool> waiting_output::is_undisputed() {
  const auto is_known = [&] {
    return clock::now() < undisputed_until_ && std::chrono::system_clock::now() < undisputed_until_by_wall_;
  };
  if (!is_disputed_ && !is_known()) {
    // Briefly, since another worker's lease may be shorter than ours.
    const auto validity = std::min<std::chrono::nanoseconds>(*lease_ / 2, std::chrono::milliseconds{500});
    undisputed_until_ = clock::now() + validity;
    undisputed_until_by_wall_ =
        std::chrono::system_clock::now() + std::chrono::floor<std::chrono::microseconds>(validity);
    const auto dispute = co_await store_.get(name_of_dispute(own_name_));
    is_disputed_ = dispute->has_value();
  }
  co_return !is_disputed_ && is_known();
}

asio::awaitable<bool> waiting_output::lock_own(const item& input, give_up_check gives_up) try {
  if (!lease_) co_return true;
  const bool needs_no_lock = co_await is_undisputed();
  if (needs_no_lock) co_return true;
  const std::optional<stored_outcome> found = co_await lock(input, std::move(gives_up));
  co_return found.has_value();
} catch (const success_forgotten&) {
  co_return true;  // Ours is the only copy.
}

asio::awaitable<std::optional<unprinted_output>> waiting_output::take_over(const item& input, outcome& into,
                                                                           give_up_check gives_up) {
  std::optional<stored_outcome> found = co_await lock(input, std::move(gives_up));
  if (!found) co_return std::nullopt;
  into = std::move(found->ended);
  const unprinted_output stored = *found->notes.unprinted;
  if (std::exchange(into.is_truncated, false)) {
    into.last.out = {};
    into.last.err = {};
  }
  for (std::size_t at = 0; at < stored.out_pieces + stored.err_pieces; ++at) {
    const auto piece = co_await store_.get(name_of_piece(input, into, at));
    if (!*piece) co_return std::nullopt;  // Its owner was only slow, and has printed it.
    (at < stored.out_pieces ? into.last.out : into.last.err).append(**piece);
  }
  co_return stored;
}

// Gives the record once we hold the lock, or nothing if another has printed the output.
asio::awaitable<std::optional<stored_outcome>> waiting_output::lock(const item& input,
                                                                    give_up_check gives_up) {
  using namespace std::chrono_literals;
  wakeup timer{co_await asio::this_coro::executor};
  const std::optional<std::string> taken = "";
  bool has_lock = !lease_;
  bool has_disputed = false;
  int locks = 0;
  clock::time_point since = clock::now();
  for (auto pause = 1ms;; pause = std::min(2 * pause, 50ms)) {
    const auto found = co_await store_.find(id_of(input));
    if (!*found || (*found)->state != weir::item_state::succeeded) throw success_forgotten{};
    std::optional<stored_outcome> stored = decode((*found)->result);
    if (!stored || !stored->notes.unprinted) break;
    if (has_lock) {
      if (lease_) locks_[id_of(input)] = locks;
      co_return stored;
    }

    const std::uint32_t owner = stored->notes.unprinted->owner;
    const bool is_owners_turn = locks == 0;
    if (is_owners_turn && !has_disputed && clock::now() - since > *lease_ / 2) {
      (co_await store_.put(name_of_dispute(owner), taken)).value();
      has_disputed = true;
      since = clock::now() - *lease_ / 2;
    }
    const bool is_overdue = clock::now() - since > *lease_ && (has_disputed || !is_owners_turn);
    const bool is_free = is_owners_turn && may_lock_first(owner, is_overdue || (*found)->is_from_earlier_run);
    if (is_overdue || is_free) {
      has_lock = !(co_await store_.put(name_of_lock(input, locks), taken))->has_value();
      ++locks;
      since = clock::now();
      continue;  // Read the record again: another may have taken this lock, printed, and erased it.
    }
    if (gives_up()) break;
    co_await timer.wait(clock::now() + pause);
  }
  if (has_lock) co_await erase_locks(input, locks);
  co_return std::nullopt;
}

bool waiting_output::may_lock_first(std::uint32_t owner, bool is_dead) {
  if (is_dead) dead_owners_.insert(owner);
  return owner == own_name_ || dead_owners_.contains(owner);
}

asio::awaitable<void> waiting_output::erase_locks(const item& input, int locks) {
  const std::optional<std::string> nothing;
  for (int each = 0; each < locks; ++each) (co_await store_.put(name_of_lock(input, each), nothing)).value();
}

asio::awaitable<void> waiting_output::note_printed(const item& input, const outcome& ended,
                                                   unprinted_output stored, std::string record) {
  // The store keeps the order of writes, so a wait for one is a wait for all before it.
  if (lease_ && ++unmarked_ < most_unmarked_) {
    store_.set_result(id_of(input), std::move(record), weir::item_state::succeeded, asio::detached);
  } else {
    co_await store_.set_result(id_of(input), std::move(record), weir::item_state::succeeded);
    unmarked_ = 0;
  }
  if (const auto held = locks_.extract(id_of(input))) co_await erase_locks(input, held.mapped());
  const std::optional<std::string> nothing;
  for (std::size_t at = 0; at < stored.out_pieces + stored.err_pieces; ++at) {
    (co_await store_.put(name_of_piece(input, ended, at), nothing)).value();
  }
}

}  // namespace cli
